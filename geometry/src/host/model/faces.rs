//! Cuts portals down to the part that bounds their volume.

use navray_core::algebra::{Vector2, Vector3, dot, perp};

use super::cell::{SEAM, height};
use super::{Detector, Enclosure, Surface, Volume};
use crate::host::shape::AnyShape;
use crate::kernel::kind::SurfaceKind;
use crate::kernel::shape::{
    ConcentricCylinder, Cylinder, Quadrilateral, Rectangle, Ring, Trapezoid,
};

impl Detector {
    /// What a track in `volume` can cross of the surface at `place` there: shapes in the surface's
    /// frame, each with the place of its mask.
    ///
    /// These are the masks themselves, except for a portal that is larger than its face of a tube
    /// or of a convex polyhedron. That is cut down to the face.
    ///
    /// # Panics
    /// If there is no such surface.
    pub fn crossable(&self, volume: usize, place: usize) -> Vec<(usize, AnyShape)> {
        let (own, enclosure) = (&self.volumes()[volume], &self.enclosures()[volume]);
        let surface = &own.surfaces[place];
        let masks = surface.masks.iter().map(|mask| mask.shape).enumerate();
        if surface.kind != SurfaceKind::Portal {
            return masks.collect();
        }
        let limits = Limits::of(own, enclosure, surface);
        let cut = |(mask, shape)| limits.cut(shape).into_iter().map(move |part| (mask, part));
        masks.flat_map(cut).collect()
    }
}

/// Where a volume ends, in the frame of one of its portals.
struct Limits {
    radii: [f64; 2],
    z: [f64; 2],
    /// On a plane, the volume is where slope · (x, y) + offset is not positive, for each of these.
    edges: Vec<(Vector2<f64>, f64)>,
}

impl Limits {
    fn of(volume: &Volume, enclosure: &Enclosure, portal: &Surface) -> Self {
        let endless = [-f64::INFINITY, f64::INFINITY];
        let mut limits = Self { radii: endless, z: endless, edges: Vec::new() };
        match enclosure {
            &Enclosure::Tube { radii, z, .. } => (limits.radii, limits.z) = (radii, z),
            Enclosure::Walled { outward, is_cell: true } => {
                for ((_, wall), &side) in volume.portals().zip(outward) {
                    limits.add(portal, wall, side.into());
                }
            }
            Enclosure::Walled { .. } => {}
        }
        limits
    }

    /// A cell's cylinders share an axis, to which its planes are then square.
    fn add(&mut self, portal: &Surface, wall: &Surface, outward: f64) {
        let frame = portal.transform.squared_up();
        if let Some(radius) = wall.masks[0].shape.radius() {
            if portal.frame().is_plane() && perp(frame.to_local(wall.transform.origin)) <= SEAM {
                self.radii[usize::from(outward > 0.0)] = radius;
            }
            return;
        }
        let normal = frame.vector_to_local(wall.transform.squared_up().z_axis) * outward;
        let offset = outward * height(wall, frame.origin);
        if portal.frame().is_cylinder() {
            self.z[usize::from(normal.z > 0.0)] = -offset / dot(normal, Vector3::z());
        } else if perp(normal) > 1e-6 {
            self.edges.push((normal.xy() / perp(normal), offset / perp(normal)));
        }
    }

    /// A shape that does not reach past the limits, or that no stock shape can stand for, stays.
    fn cut(&self, shape: AnyShape) -> Vec<AnyShape> {
        if let Some(ConcentricCylinder { radius, min_z, max_z }) = shape.get() {
            let part =
                |[min_z, max_z]: [f64; 2]| ConcentricCylinder { radius, min_z, max_z }.into();
            return within([min_z, max_z], self.z).map(part).into_iter().collect();
        }
        if let Some(Cylinder { radius, min_z, max_z }) = shape.get() {
            let part = |[min_z, max_z]: [f64; 2]| Cylinder { radius, min_z, max_z }.into();
            return within([min_z, max_z], self.z).map(part).into_iter().collect();
        }
        if let Some(Ring { inner_radius, outer_radius }) = shape.get() {
            let part = |[inner_radius, outer_radius]: [f64; 2]| Ring { inner_radius, outer_radius };
            let part = within([inner_radius, outer_radius], self.radii).map(part);
            return part.map(AnyShape::from).into_iter().collect();
        }
        let is_polygon = shape.get::<Rectangle>().is_some()
            || shape.get::<Trapezoid>().is_some()
            || shape.get::<Quadrilateral>().is_some();
        let corners = shape.hull().corners.to_vec();
        let polygon = self.edges.iter().fold(corners.clone(), clipped);
        if !is_polygon || polygon == corners {
            return vec![shape];
        }
        let polygon: Vec<[f64; 2]> = polygon.into_iter().map(Into::into).collect();
        Quadrilateral::covering(&polygon).into_iter().map(AnyShape::from).collect()
    }
}

/// The part of `span` within `limits`, unless all that it has there is a seam.
fn within([low, high]: [f64; 2], limits: [f64; 2]) -> Option<[f64; 2]> {
    let part = [
        if low < limits[0] - SEAM { limits[0] } else { low },
        if high > limits[1] + SEAM { limits[1] } else { high },
    ];
    (part == [low, high] || part[1] - part[0] > SEAM).then_some(part)
}

/// The part of a convex polygon on the inner side of an edge (Sutherland and Hodgman).
fn clipped(
    polygon: Vec<Vector2<f64>>,
    &(slope, offset): &(Vector2<f64>, f64),
) -> Vec<Vector2<f64>> {
    let beyond = |corner: &Vector2<f64>| slope.dot(corner) + offset;
    let mut part = Vec::new();
    for (from, to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
        let (first, last) = (beyond(from), beyond(to));
        if first <= SEAM {
            part.push(*from);
        }
        if first.min(last) < -SEAM && first.max(last) > SEAM {
            part.push(from.lerp(to, first / (first - last)));
        }
    }
    part
}
