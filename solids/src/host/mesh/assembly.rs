//! Meshes with their materials and placements.

use std::collections::BTreeSet;

use navray_core::algebra::Vector3;

use super::affine::Affine;
use super::shape::{MAX_COORDINATE, Mesh, MeshError};
use crate::kernel::bounds::Bounds;
use crate::kernel::mesh::records::Sides;

/// A photon's record has 15 bits for the number of its boundary.
const MAX_KINDS: usize = 1 << 15;
/// The most triangles that are stored, and the most placements.
const MAX_ITEMS: usize = 1 << 26;
/// Beyond this ratio of stretches, `f32` says nothing about where a ray is in a mesh's frame.
const MAX_DISTORTION: f64 = 1e5;

/// A mesh, what lies around its triangles, and where its copies are.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Part {
    /// For messages, and for its sensors.
    pub name: String,
    /// Its shape.
    pub mesh: Mesh,
    /// One for each triangle, or one for all.
    pub sides: Vec<Sides>,
    /// One for each copy. A mirrored copy keeps its inside and its outside.
    pub placements: Vec<Affine>,
    /// Whether each copy is a sensor. Sensors are numbered from 0, part after part.
    pub sensor: bool,
}

impl Part {
    /// One copy at the origin, with the same sides everywhere, that is no sensor.
    pub fn new(name: impl Into<String>, mesh: Mesh, sides: Sides) -> Self {
        let placements = vec![Affine::at(Vector3::zeros())];
        Self { name: name.into(), mesh, sides: vec![sides], placements, sensor: false }
    }

    /// The same part with its own sides for each triangle.
    pub fn with_sides(self, sides: impl IntoIterator<Item = Sides>) -> Self {
        Self { sides: sides.into_iter().collect(), ..self }
    }

    /// The same part with these copies in place of its own.
    pub fn placed(self, placements: impl IntoIterator<Item = impl Into<Affine>>) -> Self {
        Self { placements: placements.into_iter().map(Into::into).collect(), ..self }
    }

    /// The same part as a sensor.
    pub fn as_sensor(self) -> Self {
        Self { sensor: true, ..self }
    }

    pub(crate) fn sides_of(&self, triangle: usize) -> Sides {
        *self.sides.get(triangle).unwrap_or(&self.sides[0])
    }

    fn check(&self) -> Result<(), MeshError> {
        let (given, triangles) = (self.sides.len(), self.mesh.triangles().len());
        if given != 1 && given != triangles {
            let cause = format!(
                "there are {given} for {triangles} triangles; give one each or one for all"
            );
            return Err(MeshError::new("codes", cause));
        }
        let reach = self.mesh.bounds().reach();
        for (index, placement) in self.placements.iter().enumerate() {
            let stretch = placement.matrix.amax();
            let cause = if !placement
                .matrix
                .iter()
                .chain(&placement.origin)
                .all(|value| value.is_finite())
            {
                "a number is not finite".to_owned()
            } else if !(placement.distortion() <= MAX_DISTORTION) {
                format!(
                    "it flattens the mesh; its stretches may differ by a factor of {MAX_DISTORTION:e}"
                )
            } else if !(1e-6..=1e6).contains(&stretch) {
                format!("it scales by {stretch:e}, which is not between 1e-6 and 1e6")
            } else if placement.scale(reach) > MAX_COORDINATE {
                format!("it puts the mesh beyond ±{MAX_COORDINATE:e} mm")
            } else {
                continue;
            };
            return Err(MeshError::new(format!("placements[{index}]"), cause));
        }
        Ok(())
    }
}

/// Parts that have been checked. Each copy of a part is an instance, numbered part after part.
#[derive(Clone, Debug, PartialEq)]
pub struct Assembly {
    parts: Vec<Part>,
    /// The distinct sides, in order.
    kinds: Vec<Sides>,
}

impl Assembly {
    /// Fails if a part's sides do not match its triangles, a placement has no inverse, or there
    /// are more than 2^26 triangles or placements or 2^15 distinct sides.
    pub fn new(parts: Vec<Part>) -> Result<Self, MeshError> {
        for (index, part) in parts.iter().enumerate() {
            part.check().map_err(|error| {
                MeshError::new(format!("meshes[{index}].{}", error.place), error.cause)
            })?;
        }
        let kinds: BTreeSet<Sides> =
            parts.iter().flat_map(|part| part.sides.iter().copied()).collect();
        let total = |count: fn(&Part) -> usize| parts.iter().map(count).sum();
        for (count, what, most) in [
            (total(|part| part.mesh.triangles().len()), "triangles", MAX_ITEMS),
            (total(|part| part.placements.len()), "placements", MAX_ITEMS),
            (kinds.len(), "combinations of materials and surface", MAX_KINDS),
        ] {
            if count > most {
                return Err(MeshError::new(
                    "meshes",
                    format!("there are {count} {what}; the limit is {most}"),
                ));
            }
        }
        Ok(Self { parts, kinds: kinds.into_iter().collect() })
    }

    /// Its parts.
    pub fn parts(&self) -> &[Part] {
        &self.parts
    }

    /// The distinct sides, by [`Face::kind`](crate::mesh::Face::kind).
    pub fn kinds(&self) -> &[Sides] {
        &self.kinds
    }

    /// Each instance's part, and its index among that part's placements.
    pub fn instances(&self) -> impl Iterator<Item = (&Part, usize)> {
        self.parts.iter().flat_map(|part| (0..part.placements.len()).map(move |copy| (part, copy)))
    }

    /// A box that holds everything.
    pub fn bounds(&self) -> Bounds {
        let boxes = self.parts.iter().flat_map(|part| {
            let bounds = part.mesh.bounds();
            part.placements.iter().map(move |placement| placement.enclose(bounds))
        });
        boxes.fold(Bounds::EMPTY, Bounds::union)
    }

    /// A line for each [`Flaw`](crate::mesh::Flaw) that leaves a material in doubt. A sheet with one
    /// material on both sides, such as a mirror, may be open and wound anyhow.
    pub fn warnings(&self) -> Vec<String> {
        let lines = self.parts.iter().flat_map(|part| {
            let divides = |triangle| part.sides_of(triangle).inner != part.sides_of(triangle).outer;
            let matters = part.sides.iter().any(|sides| sides.inner != sides.outer);
            let flaws = if matters { part.mesh.flaws_among(divides) } else { Vec::new() };
            flaws.into_iter().map(|flaw| format!("mesh {}: {flaw}", part.name))
        });
        lines.collect()
    }
}
