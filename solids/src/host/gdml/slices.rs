//! Cuts a mother into the slices of a replica or a division, in the frames that Geant4 gives them.

use std::sync::Arc;

use navray_core::algebra::{Vector2, Vector3};
use navray_geometry::Transform;

use super::frames::turned;
use super::limits::Budget;
use crate::host::solid::{Angles, Part, Radii, Solid};

type Result<T> = std::result::Result<T, String>;
type Outline = [Vector2<f64>];

/// By how much slices may overrun their mother, as a share of its extent.
const SLACK: f64 = 1e-9;
/// Each replica that is an intersection repeats its mother's whole solid on the device.
const MOST_INTERSECTIONS: usize = 10_000;
/// About what a slice of its own shape takes, with the logical volume that it becomes.
const BYTES_OF_A_NEW_SHAPE: usize = 1024;

#[derive(Clone, Copy, PartialEq)]
pub enum Axis {
    /// x, y or z.
    Along(usize),
    Rho,
    Phi,
}

/// In a division, a `number` or a `width` of 0 follows from the other.
#[derive(Clone, Copy)]
pub struct Slicing {
    pub is_replica: bool,
    pub axis: Axis,
    pub number: usize,
    pub width: f64,
    pub offset: f64,
}

/// One of the copies of a volume.
#[derive(Clone)]
pub struct Cell {
    pub frame: Transform,
    /// What takes the place of the volume's own solid.
    pub solid: Option<Arc<Solid>>,
}

impl Slicing {
    /// The slices of `mother`, for a daughter whose solid is given as `own`.
    pub fn cells(self, mother: &Arc<Solid>, own: &Solid, budget: &mut Budget) -> Result<Vec<Cell>> {
        let slicing = if self.is_replica { self } else { self.fitted(mother)? };
        budget.placements.spend(slicing.number)?;
        let mut cells = Vec::<Cell>::new();
        for copy in 0..slicing.number {
            let (frame, solid) = match self.is_replica {
                true => slicing.replica(mother, copy as f64)?,
                false => slicing.division(mother, self.width > 0.0, copy).ok_or(UNSUPPORTED)?,
            };
            if let Solid::Polycone { outline, .. } | Solid::Polyhedra { outline, .. } = &solid {
                budget.copied_bytes.spend(size_of_val(&outline[..]))?;
            }
            let solid = Some(solid).filter(|solid| solid != own);
            solid
                .iter()
                .try_for_each(Solid::check)
                .map_err(|error| format!("slice {copy}: {error}"))?;
            let last = cells.last().and_then(|cell| cell.solid.clone());
            if solid.is_some() && solid.as_ref() != last.as_deref() {
                budget.copied_bytes.spend(BYTES_OF_A_NEW_SHAPE)?;
            }
            let shared =
                |solid| last.filter(|last| **last == solid).unwrap_or_else(|| Arc::new(solid));
            cells.push(Cell { frame, solid: solid.map(shared) });
        }
        Ok(cells)
    }

    /// Geant4 bounds a replica by its mother and its two cuts, whatever its own solid. Where that
    /// is no simple solid, it is the mother's intersection with a slab, a wedge or a ring.
    fn replica(self, mother: &Arc<Solid>, copy: f64) -> Result<(Transform, Solid)> {
        let Self { width, offset, .. } = self;
        let cut = |cutter: &dyn Fn(f64) -> Solid, mother_frame| {
            if self.number > MOST_INTERSECTIONS {
                return Err(format!(
                    "each of its {} replicas has its own shape in this {}, and \
                     {MOST_INTERSECTIONS} such are the most",
                    self.number,
                    mother.kind_name()
                ));
            }
            let beyond = 2.0 * mother.bounds().reach();
            Ok(Solid::Intersection([
                Part { solid: cutter(beyond).into(), frame: Transform::identity() },
                Part { solid: mother.clone(), frame: mother_frame },
            ]))
        };
        Ok(match self.axis {
            Axis::Along(axis) => {
                let middle = width * (copy - (self.number - 1) as f64 / 2.0);
                let slab = |beyond| Solid::Box {
                    half: Vector3::from_fn(|row, _| if row == axis { width / 2.0 } else { beyond }),
                };
                let simple = prism(mother, axis, width);
                (moved(axis, middle), simple.map_or_else(|| cut(&slab, moved(axis, -middle)), Ok)?)
            }
            Axis::Phi => {
                let middle = offset + width * (copy + 0.5);
                let phi = Angles { start: -width / 2.0, width };
                let sector = |beyond| {
                    let radii = Radii { inner: 0.0, outer: beyond };
                    Solid::Tube { radii, half_length: beyond, phi }
                };
                let simple = wedge(mother, phi).filter(|_| may_begin_at(mother, offset));
                (turned(middle), simple.map_or_else(|| cut(&sector, turned(-middle)), Ok)?)
            }
            Axis::Rho => {
                let radii =
                    Radii { inner: offset + width * copy, outer: offset + width * (copy + 1.0) };
                let ring = |half_length| Solid::Tube { radii, half_length, phi: Angles::ALL_PHI };
                let solid = match **mother {
                    Solid::Tube { half_length, phi, .. } => Solid::Tube { radii, half_length, phi },
                    _ => cut(&ring, Transform::identity())?,
                };
                (Transform::identity(), solid)
            }
        })
    }

    /// This division with both its number and its width.
    fn fitted(self, mother: &Solid) -> Result<Self> {
        let extent = extent(mother, self.axis).ok_or(UNSUPPORTED)?;
        let available = extent - self.offset;
        let (number, width) = match (mother, self.axis, self.number, self.width) {
            // These are cut at their own corners or planes.
            (Solid::Polyhedra { sides, .. }, Axis::Phi, number, _) => {
                if ![0, *sides as usize].contains(&number) || self.offset != 0.0 {
                    return Err(format!(
                        "a polyhedra divides into its {sides} sides, with no offset"
                    ));
                }
                (*sides as usize, extent / f64::from(*sides))
            }
            (.., 0, width) => ((available / width + SLACK) as usize, width),
            (.., number, 0.0) => (number, available / number as f64),
            (.., number, width) => (number, width),
        };
        if !(available > 0.0 && number > 0 && number as f64 * width <= available + SLACK * extent) {
            return Err(format!(
                "{number} slices of {width} after an offset of {} do not fit into {extent}",
                self.offset
            ));
        }
        Ok(Self { number, width, ..self })
    }

    fn division(self, mother: &Solid, by_width: bool, copy: usize) -> Option<(Transform, Solid)> {
        let extent = extent(mother, self.axis)?;
        let [from, to] = [copy, copy + 1].map(|cut| self.offset + self.width * cut as f64);
        let (shares, middle) = ([from / extent, to / extent], (from + to - extent) / 2.0);
        let half_length = self.width / 2.0;
        // Where the wall's thickness varies, each end or plane has its own width.
        let ring = |radii: Radii, width: Option<f64>| {
            let width =
                width.unwrap_or((radii.outer - radii.inner - self.offset) / self.number as f64);
            let [inner, outer] =
                [copy, copy + 1].map(|cut| radii.inner + self.offset + width * cut as f64);
            Radii { inner, outer }
        };
        Some(match (mother, self.axis) {
            (_, Axis::Phi) => {
                let phi = Angles { start: azimuths(mother)?.start, width: self.width };
                let mut solid = wedge(mother, phi)?;
                if let Solid::Polyhedra { sides, .. } = &mut solid {
                    *sides = 1;
                }
                (turned(from), solid)
            }
            (&Solid::Tube { radii, half_length, phi }, Axis::Rho) => {
                let radii = ring(radii, Some(self.width));
                (Transform::identity(), Solid::Tube { radii, half_length, phi })
            }
            (&Solid::Cone { low, high, half_length, phi }, Axis::Rho) => {
                let (low, high) =
                    (ring(low, Some(self.width).filter(|_| by_width)), ring(high, None));
                (Transform::identity(), Solid::Cone { low, high, half_length, phi })
            }
            (&Solid::Cone { low, high, phi, .. }, Axis::Along(_)) => {
                let [low, high] = shares.map(|share| between(low, high, share));
                (moved(2, middle), Solid::Cone { low, high, half_length, phi })
            }
            (Solid::Hexahedron { low, high, half_length }, Axis::Along(axis)) => {
                hexahedral_cell([low, high], *half_length, axis, shares)
            }
            (Solid::Polycone { outline, .. } | Solid::Polyhedra { outline, .. }, axis) => {
                let planes = planes(outline)?;
                let (z, planes) = match axis {
                    Axis::Rho => {
                        (0.0, planes.iter().map(|&(z, radii)| (z, ring(radii, None))).collect())
                    }
                    _ if by_width => layer(&planes, from, to)?,
                    _ => {
                        let (&(low_z, low), &(high_z, high)) =
                            (planes.get(copy)?, planes.get(copy + 1)?);
                        let half = (high_z - low_z) / 2.0;
                        (low_z + half, vec![(-half, low), (half, high)])
                    }
                };
                (moved(2, z), with_planes(mother, &planes))
            }
            (_, Axis::Along(axis)) => (moved(axis, middle), prism(mother, axis, self.width)?),
            _ => return None,
        })
    }
}

const UNSUPPORTED: &str = "the mother cannot be divided so: a box, trd or para takes x, y or z, and \
    a tube, cone, polycone or polyhedra rho, phi or z; along z, the last two take one slice for \
    each section, or slices that cross no plane";

fn moved(axis: usize, distance: f64) -> Transform {
    Transform::at(Vector3::from_fn(|row, _| if row == axis { distance } else { 0.0 }))
}

fn between(low: Radii, high: Radii, share: f64) -> Radii {
    Radii {
        inner: low.inner + share * (high.inner - low.inner),
        outer: low.outer + share * (high.outer - low.outer),
    }
}

/// What a division has to share out.
fn extent(solid: &Solid, axis: Axis) -> Option<f64> {
    use Solid::{Cone, Hexahedron, Polycone, Polyhedra, Tube};
    Some(match (solid, axis) {
        (_, Axis::Phi) => azimuths(solid)?.width,
        (Solid::Box { half }, Axis::Along(axis)) => 2.0 * half[axis],
        (
            Tube { half_length, .. } | Cone { half_length, .. } | Hexahedron { half_length, .. },
            Axis::Along(2),
        ) => 2.0 * half_length,
        (Hexahedron { low, high, .. }, Axis::Along(axis)) => {
            let far = [3, 1][axis];
            (low[far] - low[0] + high[far] - high[0])[axis] / 2.0
        }
        (Tube { radii, .. }, Axis::Rho) => radii.outer - radii.inner,
        (Cone { low, high, .. }, Axis::Rho) => {
            let end = if low.outer > low.inner { low } else { high };
            end.outer - end.inner
        }
        (Polycone { outline, .. } | Polyhedra { outline, .. }, Axis::Rho | Axis::Along(2)) => {
            let planes = planes(outline)?;
            let ((first_z, first), (last_z, _)) = (planes.first()?, planes.last()?);
            if axis == Axis::Rho { first.outer - first.inner } else { (last_z - first_z).abs() }
        }
        _ => return None,
    })
}

/// A slice of this length, if the solid's section is the same all along the axis.
fn prism(solid: &Solid, axis: usize, length: f64) -> Option<Solid> {
    let mut slice = solid.clone();
    match (&mut slice, axis) {
        (Solid::Box { half }, _) => half[axis] = length / 2.0,
        (Solid::Tube { half_length, .. } | Solid::EllipticalTube { half_length, .. }, 2) => {
            *half_length = length / 2.0;
        }
        _ => return None,
    }
    Some(slice)
}

fn azimuths(solid: &Solid) -> Option<Angles> {
    match *solid {
        // Geant4 forgets where a whole turn began, unless a corner marks it.
        Solid::Tube { phi, .. } | Solid::Cone { phi, .. } | Solid::Polycone { phi, .. } => {
            Some(if phi.width >= Angles::ALL_PHI.width { Angles::ALL_PHI } else { phi })
        }
        Solid::Polyhedra { phi, .. } => Some(phi),
        _ => None,
    }
}

/// Whether a [`wedge`] that begins at this azimuth fits the solid: a polyhedra's begins at a corner.
fn may_begin_at(solid: &Solid, azimuth: f64) -> bool {
    let Solid::Polyhedra { sides, phi, .. } = solid else { return true };
    let corner = f64::from(*sides) * (azimuth - phi.start) / phi.width;
    (corner - corner.round()).abs() <= 1e-6
}

/// The solid with another range of azimuths.
fn wedge(solid: &Solid, range: Angles) -> Option<Solid> {
    let mut slice = solid.clone();
    match &mut slice {
        Solid::Polyhedra { sides, phi, .. } => {
            let kept = f64::from(*sides) * range.width / phi.width;
            if (kept - kept.round()).abs() > 1e-6 || kept < 0.5 {
                return None;
            }
            (*sides, *phi) = (kept.round() as u32, range);
        }
        Solid::Tube { phi, .. }
        | Solid::Cone { phi, .. }
        | Solid::Sphere { phi, .. }
        | Solid::Torus { phi, .. }
        | Solid::Polycone { phi, .. } => *phi = range,
        _ => return None,
    }
    Some(slice)
}

/// The part of a trd or a para between two shares of an axis, about its own middle.
fn hexahedral_cell(
    ends: [&[Vector2<f64>; 4]; 2],
    half_length: f64,
    axis: usize,
    shares: [f64; 2],
) -> (Transform, Solid) {
    let mut ranges = [[0.0, 1.0]; 3];
    ranges[axis] = shares;
    let point = |x: f64, y: f64, z: f64| {
        let [low, high] = ends.map(|end| end[0].lerp(&end[3], x).lerp(&end[1].lerp(&end[2], x), y));
        low.lerp(&high, z)
    };
    let [x, y, z] = ranges;
    let [mid_x, mid_y, mid_z] = ranges.map(|[from, to]| (from + to) / 2.0);
    let middle = point(mid_x, mid_y, mid_z);
    let corners = [(0, 0), (0, 1), (1, 1), (1, 0)];
    let [low, high] = z.map(|z| corners.map(|(i, j)| point(x[i], y[j], z) - middle));
    let frame = Transform::at(middle.push(half_length * (2.0 * mid_z - 1.0)));
    (frame, Solid::Hexahedron { low, high, half_length: half_length * (z[1] - z[0]) })
}

/// The height and the radii of each `<zplane>`, if the outline was made of such.
fn planes(outline: &Outline) -> Option<Vec<(f64, Radii)>> {
    let (outer, inner) = outline.split_at(outline.len() / 2);
    let plane = |(outer, inner): (&Vector2<f64>, &Vector2<f64>)| {
        (outer.y == inner.y).then_some((outer.y, Radii { inner: inner.x, outer: outer.x }))
    };
    (outer.len() == inner.len())
        .then(|| outer.iter().zip(inner.iter().rev()).map(plane).collect())?
}

fn with_planes(solid: &Solid, planes: &[(f64, Radii)]) -> Solid {
    let mut slice = solid.clone();
    if let Solid::Polycone { outline, .. } | Solid::Polyhedra { outline, .. } = &mut slice {
        let outer = planes.iter().map(|&(z, radii)| Vector2::new(radii.outer, z));
        let inner = planes.iter().rev().map(|&(z, radii)| Vector2::new(radii.inner, z));
        *outline = outer.chain(inner).collect();
    }
    slice
}

/// The middle and the planes of the layer between two distances from the first plane, if it lies
/// within one section.
fn layer(planes: &[(f64, Radii)], from: f64, to: f64) -> Option<(f64, Vec<(f64, Radii)>)> {
    let (first, last) = (planes.first()?.0, planes.last()?.0);
    let ends = [from, to].map(|distance| first + distance.copysign(last - first));
    let middle = (ends[0] + ends[1]) / 2.0;
    planes.windows(2).find_map(|pair| {
        let shares = ends.map(|z| (z - pair[0].0) / (pair[1].0 - pair[0].0));
        let plane = |end: usize| (ends[end] - middle, between(pair[0].1, pair[1].1, shares[end]));
        let inside = shares.iter().all(|share| (-SLACK..=1.0 + SLACK).contains(share));
        inside.then(|| (middle, vec![plane(0), plane(1)]))
    })
}
