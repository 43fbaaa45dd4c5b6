//! One mesh of triangles.

use std::collections::HashMap;
use std::f64::consts::PI;

use navray_core::algebra::{Vector3, direction};

use crate::kernel::bounds::Bounds;

/// No coordinate is larger, in mm, so that the search's `f32` products stay finite.
pub(crate) const MAX_COORDINATE: f64 = 1e15;

/// A fault in a mesh or an assembly. It prints as `place: cause`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{place}: {cause}")]
#[non_exhaustive]
pub struct MeshError {
    /// Such as `triangles[17]`.
    pub place: String,
    /// What was found, and what would have been accepted.
    pub cause: String,
}

impl MeshError {
    /// A fault at a place.
    pub fn new(place: impl ToString, cause: impl ToString) -> Self {
        Self { place: place.to_string(), cause: cause.to_string() }
    }
}

/// Triangles whose corners run anticlockwise when seen from the outer side.
#[derive(Clone, Debug, PartialEq)]
pub struct Mesh {
    vertices: Vec<Vector3<f64>>,
    triangles: Vec<[u32; 3]>,
}

impl Mesh {
    /// A mesh from vertices in mm and indices into them. Equal vertices become one and unused ones
    /// go; triangles keep their order. Fails on no triangles, a bad index or a bad coordinate.
    pub fn new(vertices: &[[f64; 3]], triangles: &[[u32; 3]]) -> Result<Self, MeshError> {
        if triangles.is_empty() {
            return Err(MeshError::new("triangles", "there are none"));
        }
        let mut mesh = Self { vertices: Vec::new(), triangles: triangles.to_vec() };
        let mut known = HashMap::with_capacity(vertices.len());
        for (number, triangle) in mesh.triangles.iter_mut().enumerate() {
            for index in triangle {
                let vertex = *vertices.get(*index as usize).ok_or_else(|| {
                    let cause = format!("vertex {index} is not among the {}", vertices.len());
                    MeshError::new(format!("triangles[{number}]"), cause)
                })?;
                if !vertex.iter().all(|value| value.abs() <= MAX_COORDINATE) {
                    let cause = format!("{vertex:?} is not within ±{MAX_COORDINATE:e} mm");
                    return Err(MeshError::new(format!("vertices[{index}]"), cause));
                }
                // Adding zero makes -0 the same as 0.
                *index = *known.entry(vertex.map(|value| (value + 0.0).to_bits())).or_insert_with(
                    || {
                        mesh.vertices.push(vertex.into());
                        mesh.vertices.len() as u32 - 1
                    },
                );
            }
        }
        Ok(mesh)
    }

    /// A box about the origin, with these half lengths in mm.
    pub fn cuboid(half_lengths: [f64; 3]) -> Result<Self, MeshError> {
        let corners: [[f64; 3]; 8] = std::array::from_fn(|corner| {
            [0, 1, 2].map(|axis| [-1.0, 1.0][corner >> axis & 1] * half_lengths[axis].abs())
        });
        let faces =
            [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
        Self::new(&corners, faces.map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).as_flattened())
    }

    /// A ball about the origin, cut into `bands` (2 to 4,096) from pole to pole and twice as many
    /// around the z axis.
    pub fn sphere(radius: f64, bands: u32) -> Result<Self, MeshError> {
        let (radius, bands) = (radius.abs(), bands.clamp(2, 4096));
        let (around, step) = (2 * bands, PI / f64::from(bands));
        let mut vertices = vec![[0.0, 0.0, radius], [0.0, 0.0, -radius]];
        let mut triangles = Vec::new();
        let index = |ring, turn| match ring {
            0 => 0,
            _ if ring == bands => 1,
            _ => 2 + (ring - 1) * around + turn % around,
        };
        for ring in 1..bands {
            for turn in 0..around {
                let outward = direction(f64::from(turn) * step, f64::from(ring) * step);
                vertices.push((outward * radius).into());
                let (here, next) = (index(ring, turn), index(ring, turn + 1));
                triangles.push([here, next, index(ring - 1, turn)]);
                triangles.push([next, here, index(ring + 1, turn + 1)]);
            }
        }
        Self::new(&vertices, &triangles)
    }

    /// The same mesh with every coordinate multiplied by `factor`, which must be positive.
    pub fn scaled(mut self, factor: f64) -> Result<Self, MeshError> {
        let most = MAX_COORDINATE / self.bounds().reach();
        if !(factor > 0.0 && factor <= most) {
            let cause = format!("{factor} is not above 0 and at most {most:.1e}");
            return Err(MeshError::new("scale", cause));
        }
        self.vertices.iter_mut().for_each(|vertex| *vertex *= factor);
        Ok(self)
    }

    /// In mm.
    pub fn vertices(&self) -> &[Vector3<f64>] {
        &self.vertices
    }

    /// Indices into the vertices.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    /// The corners of one triangle.
    pub fn corners(&self, triangle: usize) -> [Vector3<f64>; 3] {
        self.triangles[triangle].map(|index| self.vertices[index as usize])
    }

    /// The least box that holds it.
    pub fn bounds(&self) -> Bounds {
        Bounds::around(self.vertices.iter().copied())
    }
}
