//! The space that a part of a surface, or a volume, takes in global coordinates.

use navray_core::algebra::{Vector3, dot, norm, perp, perp_squared};

use crate::host::model::{Detector, Enclosure};
use crate::kernel::flat::search::{pseudo_angle, pseudo_turn};
use crate::kernel::shape::Hull;
use crate::kernel::transform::Transform;

/// Ranges that hold a region. They may be wider than it, never narrower.
#[derive(Clone, Copy, Debug)]
pub struct Extent {
    /// Of x, y and z.
    pub components: [[f64; 2]; 3],
    /// Of the distance from the z axis.
    pub radii: [f64; 2],
    /// Of the pseudo-angle, which may run on past the ends of its period.
    pub angles: [f64; 2],
}

const NOWHERE: [f64; 2] = [f64::INFINITY, -f64::INFINITY];
const FULL_TURN: [f64; 2] = [-1.0, 3.0];

/// The least and the greatest of `values`.
pub fn range(values: impl IntoIterator<Item = f64>) -> [f64; 2] {
    values.into_iter().fold(NOWHERE, |[low, high], value| [low.min(value), high.max(value)])
}

impl Extent {
    pub const EMPTY: Self = Self { components: [NOWHERE; 3], radii: NOWHERE, angles: FULL_TURN };

    pub fn of_tube(radii: [f64; 2], z: [f64; 2]) -> Self {
        let across = [-radii[1], radii[1]];
        Self { components: [across, across, z], radii, angles: FULL_TURN }
    }

    pub fn of_hull(hull: &Hull<f64>, transform: &Transform) -> Self {
        let vertices = hull.vertices().map(|vertex| transform.to_global(vertex));
        let first = pseudo_angle(vertices[0]);
        let angles = range(vertices.map(|vertex| first + pseudo_turn(first, pseudo_angle(vertex))));
        let off_axis =
            vertices.iter().all(|&vertex| perp(vertex) > 0.0) && angles[1] - angles[0] < 1.999;

        let edges = (0..8).flat_map(|i| (0..i).map(move |j| (vertices[i], vertices[j])));
        let nearest =
            if off_axis { range(edges.map(|(a, b)| distance_from_axis(a, b)))[0] } else { 0.0 };
        let farthest = range(vertices.map(perp))[1];
        // The hull's own radii say more if its axis is near the global one.
        let axis_offset = range(hull.z.map(|z| perp(transform.to_global(Vector3::z() * z))))[1];
        let radii = [
            nearest.max(hull.radii[0] * transform.z_axis.z.abs() - axis_offset),
            farthest.min(hull.radii[1] + axis_offset),
        ];
        let components = [0, 1, 2].map(|i| range(vertices.map(|vertex| vertex[i])));
        Self { components, radii, angles: if off_axis { angles } else { FULL_TURN } }
    }

    pub fn z(&self) -> [f64; 2] {
        self.components[2]
    }

    pub fn union(self, other: &Self) -> Self {
        let both = |a: [f64; 2], b: [f64; 2]| [a[0].min(b[0]), a[1].max(b[1])];
        let components = [0, 1, 2].map(|i| both(self.components[i], other.components[i]));
        Self { components, radii: both(self.radii, other.radii), angles: FULL_TURN }
    }

    /// The diagonal of the box.
    pub fn size(&self) -> f64 {
        norm(Vector3::from(self.components.map(|[low, high]| high - low)))
    }

    /// Whether this part of a surface reaches into `volume`. To touch it is enough only for a
    /// surface that lies in its boundary.
    pub fn enters(&self, volume: &Self) -> bool {
        const SLIVER: f64 = 1e-4;
        let overlap = |own: [f64; 2], other: [f64; 2]| {
            let depth = if own[1] - own[0] < SLIVER { -SLIVER } else { SLIVER };
            own[1] > other[0] + depth && own[0] < other[1] - depth
        };
        overlap(self.radii, volume.radii)
            && (0..3).all(|i| overlap(self.components[i], volume.components[i]))
    }
}

/// The extent of each volume.
pub fn of_volumes(detector: &Detector) -> Vec<Extent> {
    let volumes = detector.volumes().iter().zip(detector.enclosures()).enumerate();
    let extents = volumes.map(|(index, (volume, enclosure))| match enclosure {
        Enclosure::Tube { radii, z, .. } => Extent::of_tube(*radii, *z),
        Enclosure::Walled { .. } => {
            let masks = volume.portals().flat_map(|(place, portal)| {
                let parts = detector.crossable(index, place).into_iter();
                parts.map(|(_, shape)| Extent::of_hull(&shape.hull(), &portal.transform))
            });
            // A closed boundary that stays off the z axis keeps the volume off it too.
            masks.fold(Extent::EMPTY, |all, mask| all.union(&mask))
        }
    });
    extents.collect()
}

/// The space that a whole detector takes, in mm.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct WorldExtent {
    /// The ends in x, y and z.
    pub components: [[f64; 2]; 3],
    /// The least and the greatest distance from the z axis.
    pub radii: [f64; 2],
}

impl WorldExtent {
    /// That of a box with these ends in x, y and z.
    pub fn of_box(components: [[f64; 2]; 3]) -> Self {
        let [x, y, _] = components;
        let nearest = |[low, high]: [f64; 2]| low.max(-high).max(0.0);
        let farthest = |[low, high]: [f64; 2]| high.max(-low);
        let radii = [nearest(x).hypot(nearest(y)), farthest(x).hypot(farthest(y))];
        Self { components, radii }
    }
}

impl Detector {
    /// Ranges that hold all the volumes.
    pub fn extent(&self) -> WorldExtent {
        let Extent { components, radii, .. } =
            of_volumes(self).iter().fold(Extent::EMPTY, Extent::union);
        WorldExtent { components, radii }
    }
}

/// How near the straight line from `a` to `b` comes to the z axis.
fn distance_from_axis(a: Vector3<f64>, b: Vector3<f64>) -> f64 {
    let along = (b - a).xy().push(0.0);
    let fraction =
        if perp_squared(along) > 0.0 { -dot(a, along) / perp_squared(along) } else { 0.0 };
    perp(a + along * fraction.clamp(0.0, 1.0))
}

/// The extents of a hull's slices along its axis. A long stereo wire fills little of its own extent,
/// but most of each slice's.
pub fn slices(hull: Hull<f64>, transform: &Transform) -> impl Iterator<Item = Extent> {
    let width = perp((hull.corners[0] - hull.corners[2]).push(0.0));
    let length = hull.z[1] - hull.z[0];
    let sideways =
        length * transform.z_axis.abs().iter().sum::<f64>() - length * transform.z_axis.amax();
    let count = (8.0 * sideways / width.max(1e-3)).ceil().clamp(1.0, 32.0) as u32;
    let edge = move |i: u32| hull.z[0] + length * f64::from(i) / f64::from(count);
    (0..count).map(move |i| Extent::of_hull(&hull.extruded(edge(i), edge(i + 1)), transform))
}
