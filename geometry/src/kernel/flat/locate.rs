//! Which volume holds a point.

use navray_core::Real;
use navray_core::algebra::{Vector3, add_scaled, dot, norm_l1, perp};
use navray_core::grid::Bounds;

use super::{DetectorView, Layout, VolumeId};

impl<R: Real, L: Layout> DetectorView<'_, R, L> {
    /// The volume that holds `point`, or else the nearest one within `slack` mm.
    #[inline(always)]
    pub fn locate(&self, point: Vector3<R>, slack: R) -> Option<VolumeId> {
        if !norm_l1(point).is_finite() {
            return None;
        }
        let (radius, mut grid) = (perp(point), self.locator.grid(0));
        grid.axes =
            [grid.axes[0].as_regular(Bounds::Closed), grid.axes[1].as_regular(Bounds::Closed)];
        let listed = self.locator_bins.row(grid.bin([radius, point.z]));
        let (mut nearest, mut least) = (VolumeId::NONE, slack);
        for index in 0..listed.len() {
            let volume = listed.at(index);
            let record = self.volume(volume);
            let mut excess = record.tube_excess(point);
            if excess <= least && !self.is_tube(&record) {
                excess = self.beyond_walls(volume, point);
            }
            if excess < R::ZERO {
                return Some(volume);
            }
            if excess <= least {
                (nearest, least) = (volume, excess);
            }
        }
        nearest.is_some().then_some(nearest)
    }

    /// Negative within the volume, and otherwise at most the distance to it.
    #[inline(always)]
    fn beyond_walls(&self, volume: VolumeId, point: Vector3<R>) -> R {
        // Askew to every wall that people are likely to draw.
        let ray = Vector3::new(R::of(0.471_9), R::of(0.629_3), R::of(0.617_493));
        let walls = self.walls(volume);
        let (mut excess, mut convex) = (-R::INFINITY, true);
        let (mut first_met, mut meets_from_inside, mut nearest) = (R::INFINITY, false, R::INFINITY);
        for index in 0..walls.len() {
            let wall = walls.at(index);
            let (facet, outward) = (self.facet_at(wall.facet), R::of_i32(wall.outward));
            let height = facet.height(point);
            if wall.supporting == 1 {
                excess = excess.max(outward * height);
            }
            convex &= wall.supporting == 1;
            nearest = nearest.min(height.abs().max(self.excess(&facet, point)));

            let mut distances = [-height / dot(ray, facet.transform.z_axis), R::NAN];
            if !facet.frame().is_plane() {
                let (offset, heading) =
                    (facet.across(point - facet.transform.origin), facet.across(ray));
                let (a, half_b) = (dot(heading, heading), dot(offset, heading));
                let root =
                    (half_b * half_b - a * height * (height + R::TWO * facet.radius())).sqrt();
                distances = [(-half_b - root) / a, (root - half_b) / a];
            }
            for distance in distances {
                let met = add_scaled(point, distance, ray);
                if distance >= R::ZERO && distance < first_met && self.contains(&facet, met) {
                    (first_met, meets_from_inside) =
                        (distance, outward * dot(facet.normal(met), ray) > R::ZERO);
                }
            }
        }
        if convex || meets_from_inside { excess.max(-nearest) } else { nearest }
    }
}
