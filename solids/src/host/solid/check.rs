//! Refuses solids that make no sense.

use std::collections::HashMap;
use std::f64::consts::{FRAC_PI_2, PI};

use navray_core::algebra::{Vector3, cross};

use super::outline::Point;
use super::round::{tangent, whole_if_unset};
use super::{Angles, Part, Radii, Section, Solid};
use crate::host::bvh::forest::MAX_ITEMS;

/// No length is greater, in mm, so that fourth powers of lengths stay near the range of `f32`.
const LARGEST: f64 = 1e15;
/// A shared part counts once for each use, since each has its own ops.
const MOST_FACES: usize = 1_000_000;
/// How often the operation may change on the way down to a part.
const MOST_LEVELS: usize = 500;

/// What is wrong with a solid.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{kind}: {cause}")]
#[non_exhaustive]
pub struct SolidError {
    /// The [`kind_name`](Solid::kind_name) of the solid or part at fault.
    pub kind: &'static str,
    /// The value that was found, and what is accepted.
    pub cause: String,
}

impl SolidError {
    pub(crate) fn new(solid: &Solid, cause: impl Into<String>) -> Self {
        Self { kind: solid.kind_name(), cause: cause.into() }
    }
}

type Checked = Result<(), String>;

/// How much work a solid is.
#[derive(Clone, Copy)]
struct Extent {
    faces: usize,
    /// The changes of operation under it, as a member of an intersection and of a union.
    levels: [usize; 2],
}

impl Solid {
    /// Checks this solid and all its parts.
    pub fn check(&self) -> Result<(), SolidError> {
        let extent = self.fold(|solid, parts: Vec<Result<Extent, SolidError>>| {
            let parts = parts.into_iter().collect::<Result<Vec<_>, _>>()?;
            solid
                .check_alone()
                .and_then(|()| solid.extent(&parts))
                .map_err(|cause| SolidError::new(solid, cause))
        });
        extent.map(|_| ())
    }

    fn extent(&self, parts: &[Extent]) -> Result<Extent, String> {
        let deepest = |role: usize| parts.iter().map(|part| part.levels[role]).max().unwrap_or(0);
        let levels = match self {
            Self::Union(_) => [deepest(1) + 1, deepest(1)],
            Self::Intersection(_) => [deepest(0), deepest(0) + 1],
            Self::Subtraction(_) => {
                [0, 1].map(|more| parts[0].levels[0].max(parts[1].levels[1]) + more)
            }
            _ => [deepest(0), deepest(1)],
        };
        let faces = match self {
            Self::Polycone { outline, .. } => outline.len(),
            Self::Polyhedra { outline, sides, .. } => outline.len() * *sides as usize,
            Self::Extrusion { polygon, sections } => polygon.len() * sections.len(),
            _ => parts.iter().map(|part| part.faces).sum::<usize>().max(1),
        };
        require(faces <= MOST_FACES, || {
            format!("it has {faces} parts and faces, but may have {MOST_FACES}")
        })?;
        require(levels[0] <= MOST_LEVELS, || {
            format!("unions and other booleans take turns more than {MOST_LEVELS} deep")
        })?;
        if matches!(
            self,
            Self::Polycone { .. }
                | Self::Polyhedra { .. }
                | Self::Extrusion { .. }
                | Self::Hexahedron { .. }
                | Self::TwistedPrism { .. }
        ) {
            self.region()?;
        }
        Ok(Extent { faces, levels })
    }

    fn check_alone(&self) -> Checked {
        match *self {
            Self::Box { half } => positive("a half length", half.as_slice()),
            Self::Tube { radii, half_length, phi } => tube(radii, half_length, phi),
            Self::CutTube { radii, half_length, phi, low, high } => {
                tube(radii, half_length, phi)?;
                finite("a normal's component", low.iter().chain(&high))?;
                require(low.z < 0.0 && high.z > 0.0, || {
                    let (low, high) = (low.z, high.z);
                    format!(
                        "its ends' normals have z = {low} and {high}, but must point down and up"
                    )
                })
            }
            Self::Cone { low, high, half_length, phi } => {
                ordered(low).and(ordered(high))?;
                tube(Radii { inner: 0.0, outer: low.outer.max(high.outer) }, half_length, phi)
            }
            Self::Sphere { radii, phi, theta } => {
                body(radii).and(angles("phi", phi)).and(angles("theta", theta))?;
                require((0.0..PI).contains(&theta.start), || {
                    format!("theta starts at {}, but must start from 0 to below pi", theta.start)
                })
            }
            Self::Ellipsoid { semi_axes, low_z, high_z } => {
                positive("a semi-axis", semi_axes.as_slice())?;
                require(low_z < high_z && low_z < semi_axes.z && high_z > -semi_axes.z, || {
                    let end = semi_axes.z;
                    format!("its cuts at z = {low_z} and {high_z} leave nothing of -{end} to {end}")
                })
            }
            Self::EllipticalTube { semi_axes, half_length } => {
                positive("a semi-axis", semi_axes.as_slice()).and(long(half_length))
            }
            Self::EllipticalCone { slopes, apex, half_length } => {
                positive("a slope", slopes.as_slice()).and(long(half_length))?;
                positive("the apex's height", &[apex])
            }
            Self::Paraboloid { low_radius, high_radius, half_length } => {
                not_negative("a radius", &[low_radius, high_radius]).and(long(half_length))?;
                positive("the greater radius", &[low_radius.max(high_radius)])
            }
            Self::Hyperboloid { radii, inner_stereo, outer_stereo, half_length } => {
                body(radii).and(long(half_length))?;
                [inner_stereo, outer_stereo].into_iter().try_for_each(|stereo| {
                    require(stereo.abs() < FRAC_PI_2 && tangent(stereo).is_finite(), || {
                        format!("a stereo angle is {stereo}, but must be between -pi/2 and pi/2")
                    })
                })
            }
            Self::Torus { radii, swept_radius, phi } => {
                body(radii)
                    .and(angles("phi", phi))
                    .and(positive("the swept radius", &[swept_radius]))?;
                require(radii.outer <= swept_radius, || {
                    let outer = radii.outer;
                    format!(
                        "the outer radius is {outer}, but may be at most the swept one, {swept_radius}"
                    )
                })
            }
            Self::Hexahedron { low, high, half_length } => {
                finite("a coordinate", low.iter().chain(&high).flatten()).and(long(half_length))
            }
            Self::TwistedPrism { low, high, half_length, twist, drift } => {
                finite("a coordinate", low.iter().chain(&high).flatten()).and(long(half_length))?;
                finite("its drift", &drift)?;
                require(twist.abs() <= FRAC_PI_2, || {
                    format!("its twist is {twist}, but must be from -pi/2 to pi/2")
                })
            }
            Self::TwistedTube { radii, low_z, high_z, width, kappa } => {
                finite("an end's height", &[low_z, high_z]).and(finite("its twist", &[kappa]))?;
                tube(radii, (high_z - low_z) / 2.0, Angles { start: 0.0, width })?;
                finite("an end's radius", &[low_z, high_z].map(|z| radii.outer * kappa * z))
            }
            Self::Tetrahedron { corners: [a, b, c, d] } => {
                finite("a coordinate", [a, b, c, d].iter().flatten())?;
                require(cross(b - a, c - a).dot(&(d - a)) != 0.0, || {
                    "its corners lie in a plane".into()
                })
            }
            Self::Polycone { ref outline, phi } => profile(outline, phi),
            Self::Polyhedra { ref outline, sides, phi } => {
                profile(outline, phi)?;
                let width = whole_if_unset(phi).width;
                require(width < (PI - 1e-9) * f64::from(sides), || {
                    format!(
                        "it has {sides} sides over {width} rad, but each must span less than pi"
                    )
                })
            }
            Self::Extrusion { ref polygon, ref sections } => extrusion(polygon, sections),
            Self::Tessellated { ref vertices, ref triangles } => mesh(vertices, triangles),
            Self::Scaled { factors, .. } => positive("a factor's size", factors.abs().as_slice()),
            Self::Union(ref parts) => {
                require(!parts.is_empty(), || "it has no parts, but needs one or more".into())?;
                parts.iter().try_for_each(rigid)
            }
            Self::Intersection(ref parts) | Self::Subtraction(ref parts) => {
                parts.iter().try_for_each(rigid)
            }
        }
    }
}

fn require(holds: bool, cause: impl FnOnce() -> String) -> Checked {
    if holds { Ok(()) } else { Err(cause()) }
}

fn finite<'a>(name: &str, values: impl IntoIterator<Item = &'a f64>) -> Checked {
    values.into_iter().try_for_each(|value| {
        require(value.abs() <= LARGEST, || {
            format!("{name} is {value:e}, but must be within ±{LARGEST:e}")
        })
    })
}

fn positive(name: &str, values: &[f64]) -> Checked {
    finite(name, values)?;
    (values.iter()).try_for_each(|&value| {
        require(value > 0.0, || format!("{name} is {value}, but must be positive"))
    })
}

fn not_negative(name: &str, values: &[f64]) -> Checked {
    finite(name, values)?;
    (values.iter()).try_for_each(|&value| {
        require(value >= 0.0, || format!("{name} is {value}, but must be 0 or more"))
    })
}

fn long(half_length: f64) -> Checked {
    positive("the half length", &[half_length])
}

fn ordered(Radii { inner, outer }: Radii) -> Checked {
    not_negative("a radius", &[inner, outer])?;
    require(inner <= outer, || {
        format!("the inner radius is {inner}, but may be at most the outer one, {outer}")
    })
}

fn body(radii: Radii) -> Checked {
    positive("the outer radius", &[radii.outer]).and(ordered(radii))
}

fn angles(name: &str, angles: Angles) -> Checked {
    finite(&format!("the start of {name}"), [&angles.start])?;
    positive(&format!("the width of {name}"), &[angles.width])
}

fn tube(radii: Radii, half_length: f64, phi: Angles) -> Checked {
    body(radii).and(long(half_length)).and(angles("phi", phi))
}

fn rigid(part: &Part) -> Checked {
    finite("a part's position", &part.frame.origin)?;
    require(part.frame.is_rigid(), || "a part's axes are not orthonormal".into())
}

fn profile(outline: &[Point], phi: Angles) -> Checked {
    finite("a coordinate", outline.iter().flatten())?;
    outline.iter().try_for_each(|point| not_negative("a radius", &[point.x]))?;
    angles("phi", whole_if_unset(phi))
}

fn extrusion(polygon: &[Point], sections: &[Section]) -> Checked {
    finite("a coordinate", polygon.iter().flatten())?;
    let count = sections.len();
    require(count >= 2, || format!("it has {count} sections, but needs 2 or more"))?;
    for section in sections {
        finite("a section's position", &section.offset.push(section.z))?;
        positive("a section's scale", &[section.scale])?;
    }
    sections.windows(2).try_for_each(|pair| {
        let (below, above) = (pair[0].z, pair[1].z);
        require(below < above, || {
            format!("a section at z = {above} follows one at {below}, but z must rise")
        })
    })
}

fn mesh(vertices: &[Vector3<f64>], triangles: &[[u32; 3]]) -> Checked {
    finite("a coordinate", vertices.iter().flatten())?;
    require((4..=MAX_ITEMS).contains(&triangles.len()), || {
        format!("it has {} triangles, but needs 4 to {MAX_ITEMS}", triangles.len())
    })?;
    if let Some(index) = triangles.iter().flatten().find(|&&index| index as usize >= vertices.len())
    {
        return Err(format!(
            "a triangle has vertex {index}, but there are only {}",
            vertices.len()
        ));
    }
    // Vertices go by position, since files often repeat them.
    let key = |index: u32| vertices[index as usize].data.0[0].map(|value| (value + 0.0).to_bits());
    let edges = || triangles.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]);
    let mut uses = HashMap::<_, u32>::new();
    edges().for_each(|(from, to)| *uses.entry((key(from), key(to))).or_default() += 1);
    edges().try_for_each(|(from, to)| {
        require(uses.get(&(key(from), key(to))) == uses.get(&(key(to), key(from))), || {
            let [from, to] = [from, to].map(|index| vertices[index as usize].data.0[0]);
            format!("it is not closed: no facet goes back along the edge from {from:?} to {to:?}")
        })
    })
}
