//! The sweep that follows the trajectory, and notes how deviations from it behave.

use navray_core::algebra::{Componentwise, dot};
use navray_core::lanes::{Lanewise, Mask, Number};
use navray_core::{Real, Zeroable};

use super::{Lanes, Pass, for_lanes, is_node};
use crate::kernel::flight::{Flight, Goal, LEAST_COSINE, axes, variations};
use crate::kernel::links::{Arrival, Gap, Link, Mishaps};
use crate::kernel::matter::Site;
use crate::kernel::records::Point;

/// The rough fit's steps may be this much less accurate.
const ROUGH_TOLERANCE: f64 = 10.0;

impl<R: Real, N: Number<Scalar = R>, L: Lanes<N>> Pass<'_, R, N, L> {
    /// Saves each site's [`Arrival`], and completes each node's [`Gap`] and [`Point`]. `fly` is
    /// [`Flight::go_to`] in the detector's field.
    #[inline(always)]
    pub fn follow(&mut self, fly: impl Fn(&mut Flight<N>, &Goal<N>, N, N::Mask)) {
        let looser = N::of(if self.is_rough { ROUGH_TOLERANCE } else { 1.0 });
        let tolerance = looser * N::splat(self.job.tolerance);
        let blank: Point<N> = Lanewise::everywhere(&Point::<R>::zeroed());
        let (mut flight, mut stops) = (Flight::new(self.particle, &blank), N::Mask::NONE);
        // The last node's path: as it was, which the next one's was measured from, and as it is now.
        let (mut old_path, mut new_path) = (N::ZERO, N::ZERO);
        for place in 0..self.most_sites {
            let wanted = self.reaching(place);
            let mut site: Site<N> = Lanewise::everywhere(&Site::<R>::empty());
            for_lanes!(lane in wanted, {
                site.insert(lane, &self.site(place, lane));
            });
            let at_node = is_node(site.node);
            let mut point = if at_node.any() { Point::load(self.lanes, place) } else { blank };
            if place == 0 {
                point.time = N::ZERO;
                flight = Flight::new(self.particle, &point);
            }
            let length = N::select(at_node, point.path - old_path, site.offset) - flight.state.path;
            let goal = Goal { length, is_node: at_node, point };
            let flies = wanted & !flight.failed & Mask::splat(place > 0);
            fly(&mut flight, &goal, tolerance, flies);

            let passed = site.pass(&self.particle, flight.state.qop);
            let direction = N::select(at_node, point.direction, flight.state.direction);
            let [u, v] = axes(direction);
            let transfer = flight.transfer(direction, [u, v], passed.growth);
            Arrival { transfer, sigmas: passed.sigmas, node: site.node }.save(self.lanes, place);
            stops |= wanted & passed.stops & Mask::splat(place > 0);

            let state = &mut flight.state;
            if at_node.any() {
                let (miss, cosine) =
                    (state.position.minus(point.position), dot(state.direction, direction));
                let slope = state.direction.times(cosine.moderate_recip());
                let defect = [
                    dot(miss, u),
                    dot(miss, v),
                    dot(slope, u),
                    dot(slope, v),
                    passed.qop - point.qop,
                ];
                let defect = N::select(at_node, defect, [N::ZERO; 5]);
                Gap { defect, length: state.path, ..Gap::load(self.lanes, place) }
                    .save(self.lanes, place);
                flight.failed |= at_node & !cosine.above(N::of(LEAST_COSINE));

                [old_path, new_path] =
                    N::select(at_node, [point.path, new_path + state.path], [old_path, new_path]);
                Point { path: new_path, curvature: state.curvature, time: state.time, ..point }
                    .save(self.lanes, place);
                state.position = N::select(at_node, point.position, state.position);
                state.path = N::select(at_node, N::ZERO, state.path);
            }
            state.direction = direction;
            state.set_qop(N::select(at_node, point.qop, passed.qop));
            flight.variations = variations([u, v]);
        }
        let [failed, stops] =
            [N::select(flight.failed, N::ONE, N::ZERO), N::select(stops, N::ONE, N::ZERO)];
        Mishaps { failed, stops, spare: [N::ZERO; 2] }.save(self.lanes, 0);
    }
}
