//! Volumes that are just the points on the inner side of every portal's unbounded surface: boxes
//! and other convex polyhedra, and tubes along any axis.
//!
//! Their form does not depend on how far the portals reach. So a portal may be larger than its
//! face, as one is that a row of volumes shares.

use navray_core::algebra::{Vector3, cross, dot, norm, perp, unit};

use super::{Surface, Volume};

/// Surfaces nearer than this are one, in mm.
pub(super) const SEAM: f64 = 1e-4;
/// Each choice of the planes' sides is tried.
const MAX_PLANES: usize = 10;

type Point = Vector3<f64>;

/// [`Enclosure::Walled`](super::Enclosure::Walled)'s `outward`, if the volume is such a cell.
pub(super) fn outward(volume: &Volume) -> Option<Vec<i32>> {
    let portals: Vec<&Surface> = volume.portals().map(|(_, portal)| portal).collect();
    let inside = match portals.iter().find(|portal| portal.frame().is_cylinder()) {
        Some(cylinder) => within_tube(&portals, cylinder)?,
        None => within_polyhedron(&portals)?,
    };
    Some(portals.iter().map(|portal| if height(portal, inside) < 0.0 { 1 } else { -1 }).collect())
}

/// How far a global point is above a portal's plane, or outside its cylinder, in mm.
pub(super) fn height(portal: &Surface, point: Point) -> f64 {
    let local = portal.transform.squared_up().to_local(point);
    portal.masks[0].shape.radius().map_or(local.z, |radius| perp(local) - radius)
}

/// Whether a mask of any of the portals holds a global point.
fn is_covered(portals: &[&Surface], point: Point) -> bool {
    portals.iter().any(|portal| {
        let local = portal.transform.to_local(point);
        height(portal, point).abs() <= SEAM
            && portal.masks.iter().any(|mask| mask.shape.excess(local) <= SEAM)
    })
}

/// The one or two values that there are, rising.
fn at_most_two(values: impl Iterator<Item = f64>) -> Option<Vec<f64>> {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values.dedup_by(|next, kept| *next - *kept <= SEAM);
    (values.len() <= 2).then_some(values)
}

/// A point in the middle of the wall of a tube around this cylinder's axis, if the portals make one.
fn within_tube(portals: &[&Surface], cylinder: &Surface) -> Option<Point> {
    let frame = cylinder.transform.squared_up();
    let is_coaxial = |portal: &&Surface| {
        let centre = frame.to_local(portal.transform.origin);
        norm(cross(portal.transform.z_axis, frame.z_axis)) < 1e-7
            && (portal.frame().is_plane() || perp(centre) <= SEAM)
    };
    if !portals.iter().all(is_coaxial) {
        return None;
    }
    let radii = at_most_two(portals.iter().filter_map(|portal| portal.masks[0].shape.radius()))?;
    let planes = portals.iter().filter(|portal| portal.frame().is_plane());
    let ends = at_most_two(planes.map(|portal| frame.to_local(portal.transform.origin).z))?;
    let &[low, high] = &ends[..] else { return None };
    let (radius, z) = (radii.iter().sum::<f64>() / 2.0, low.midpoint(high));
    let at = |radius: f64, z: f64| frame.to_global(Point::new(radius, 0.0, z));
    let faces =
        radii.iter().map(|&radius| at(radius, z)).chain([at(radius, low), at(radius, high)]);
    faces.into_iter().all(|middle| is_covered(portals, middle)).then(|| at(radius, z))
}

/// The points x with `normal` · x = `offset`.
#[derive(Clone, Copy)]
struct Plane {
    normal: Point,
    offset: f64,
}

/// Where three planes meet, with a bit for each plane that it is above, and for each that it is below.
struct Vertex {
    at: Point,
    above: u32,
    below: u32,
}

/// A point within the bounded cell that has a face on each portal's plane, if portals cover the
/// middle of every such face.
fn within_polyhedron(portals: &[&Surface]) -> Option<Point> {
    let planes = distinct_planes(portals)?;
    let vertices = vertices(&planes);
    let mean = |points: &[Point]| points.iter().sum::<Point>() / points.len() as f64;
    // A choice has a bit for each plane that the cell is above.
    (0..1_u32 << planes.len()).find_map(|choice| {
        let own = vertices.iter().filter(|it| it.above & !choice == 0 && it.below & choice == 0);
        let mut faces = (0..planes.len()).map(|plane| {
            let on_plane = own.clone().filter(|it| (it.above | it.below) & 1 << plane == 0);
            on_plane.map(|vertex| vertex.at).collect::<Vec<_>>()
        });
        let is_cell = faces.all(|face| face.len() >= 3 && is_covered(portals, mean(&face)))
            && is_bounded(&planes, choice);
        is_cell.then(|| mean(&own.map(|vertex| vertex.at).collect::<Vec<_>>()))
    })
}

fn distinct_planes(portals: &[&Surface]) -> Option<Vec<Plane>> {
    let mut planes: Vec<Plane> = Vec::new();
    for portal in portals {
        let (normal, origin) = (unit(portal.transform.z_axis), portal.transform.origin);
        let is_same = |known: &Plane| {
            norm(cross(known.normal, normal)) < 1e-7
                && (dot(known.normal, origin) - known.offset).abs() <= SEAM
        };
        if !planes.iter().any(is_same) {
            planes.push(Plane { normal, offset: dot(normal, origin) });
        }
        if planes.len() > MAX_PLANES {
            return None;
        }
    }
    (planes.len() >= 4).then_some(planes)
}

fn vertices(planes: &[Plane]) -> Vec<Vertex> {
    let mut vertices: Vec<Vertex> = Vec::new();
    for (i, a) in planes.iter().enumerate() {
        for (j, b) in planes[..i].iter().enumerate() {
            for c in &planes[..j] {
                // Cramer's rule.
                let determinant = dot(a.normal, cross(b.normal, c.normal));
                let at = (cross(b.normal, c.normal) * a.offset
                    + cross(c.normal, a.normal) * b.offset
                    + cross(a.normal, b.normal) * c.offset)
                    / determinant;
                if determinant.abs() < 1e-6 || vertices.iter().any(|it| norm(it.at - at) <= SEAM) {
                    continue;
                }
                let side = |sign: f64| {
                    let beyond =
                        |plane: &Plane| sign * (dot(plane.normal, at) - plane.offset) > SEAM;
                    planes.iter().rfold(0, |bits, plane| bits << 1 | u32::from(beyond(plane)))
                };
                vertices.push(Vertex { at, above: side(1.0), below: side(-1.0) });
            }
        }
    }
    vertices
}

/// A cell that has vertices and no end goes on for ever along a line where two planes meet.
fn is_bounded(planes: &[Plane], choice: u32) -> bool {
    let is_stopped = |ray: Point| {
        planes.iter().enumerate().any(|(index, plane)| {
            dot(plane.normal, ray) * (if choice & 1 << index == 0 { 1.0 } else { -1.0 }) > 1e-6
        })
    };
    let lines = planes.iter().flat_map(|a| planes.iter().map(|b| cross(a.normal, b.normal)));
    lines.filter(|&line| norm(line) > 1e-6).all(|line| is_stopped(unit(line)))
}
