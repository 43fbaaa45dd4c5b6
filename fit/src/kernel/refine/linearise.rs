//! The sweep that follows the trajectory, and notes how deviations from it behave.

use navray_core::algebra::{Componentwise, add_scaled, dot};
use navray_core::lanes::{Integer, Lanewise, Mask, Number};
use navray_core::{Real, Zeroable};
use navray_geometry::flat::SurfaceFrame;
use navray_navigation::internals::Kinematics;

use super::{Lanes, Pass, apart, for_lanes, is_node};
use crate::kernel::bound::{difference, distance_to, periods};
use crate::kernel::flight::{Flight, Goal, LEAST_COSINE, axes, variations};
use crate::kernel::links::{Arrival, Gap, Link, Reading};
use crate::kernel::matter::Site;
use crate::kernel::records::Point;

/// The rough fit's steps may be this much less accurate.
const ROUGH_TOLERANCE: f64 = 10.0;

/// A site with its node, if it has one.
struct Stop<N: Number> {
    site: Site<N>,
    point: Point<N>,
    values: [N; 2],
    weights: [N; 2],
    counts: N,
    surfaces: N::Integer,
}

impl<R: Real, N: Number<Scalar = R>, L: Lanes<N>> Pass<'_, R, N, L> {
    #[inline(always)]
    pub(super) fn linearise(&mut self) {
        let looser = N::of(if self.is_rough { ROUGH_TOLERANCE } else { 1.0 });
        let tolerance = looser * N::splat(self.job.tolerance);
        let blank = Lanewise::everywhere(&Point::<R>::zeroed());
        let mut flight = Flight::new(self.particle, &blank);
        // The last node's path: as it was, which the next one's was measured from, and as it is now.
        let (mut old_path, mut new_path) = (N::ZERO, N::ZERO);
        for place in 0..self.most_sites {
            let wanted = self.reaching(place);
            let Stop { site, mut point, values, weights, counts, surfaces } =
                self.stop(place, wanted);
            let (at_node, measured) = (is_node(site.node), site.node.at_least(N::ZERO));
            let mut reading =
                Reading { slopes: [[N::ZERO; 4]; 2], residuals: [N::ZERO; 2], weights };
            if measured.any() {
                apart!({
                    let surfaces = self.lanes.surfaces(surfaces);
                    self.measure(&surfaces, measured, &mut point, values, &mut reading);
                });
            }
            if at_node.any() {
                reading.save(self.lanes, place);
            }
            let [[a, b, ..], [c, d, ..]] = reading.rows(counts);
            let sharpness = (a.abs() + b.abs()).max(c.abs() + d.abs());

            if place == 0 {
                point.time = N::ZERO;
                flight = Flight::new(self.particle, &point);
            }
            let length = N::select(at_node, point.path - old_path, site.offset) - flight.state.path;
            let goal = Goal { length, is_node: at_node, point };
            let flies = wanted & !flight.failed & Mask::splat(place > 0);
            self.lanes.fly(&mut flight, &goal, tolerance, flies);

            let passed = site.pass(&self.particle, flight.state.qop);
            let direction = N::select(at_node, point.direction, flight.state.direction);
            let [u, v] = axes(direction);
            let transfer = flight.transfer(direction, [u, v], passed.growth);
            Arrival { transfer, sigmas: passed.sigmas, node: site.node }.save(self.lanes, place);
            self.stops |= wanted & passed.stops & Mask::splat(place > 0);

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
                Gap { defect, length: state.path, counts, sharpness }.save(self.lanes, place);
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
        self.failed = flight.failed;
    }

    /// Lanes that are not `wanted` get a site with nothing in it.
    #[inline(always)]
    fn stop(&self, place: u32, wanted: N::Mask) -> Stop<N> {
        let mut stop = Stop::<N> {
            site: Lanewise::everywhere(&Site::<R>::empty()),
            point: Lanewise::everywhere(&Point::<R>::zeroed()),
            values: [N::ZERO; 2],
            weights: [N::ZERO; 2],
            counts: N::ZERO,
            surfaces: Integer::splat(0),
        };
        for_lanes!(lane in wanted, {
            stop.site.insert(lane, &self.job.sites.at(self.job.first_site(self.track(lane)) + place));
        });
        let mut surface = 0;
        for_lanes!(lane in is_node(stop.site.node), {
            let node = self.job.nodes.at(self.node_index(stop.site.node, lane));
            stop.point.insert(lane, &node.point);
            stop.values.insert(lane, &node.values);
            stop.weights.insert(lane, &node.weights);
            stop.counts.set_lane(lane, R::of_i32(1 - node.outlier as i32));
            stop.surfaces.set_lane(lane, node.surface as i32);
            surface = surface.max(node.surface as i32);
        });
        // The others then take no branch for a kind of surface that none of these has.
        let measured = stop.site.node.at_least(N::ZERO);
        stop.surfaces = Integer::select(measured, stop.surfaces, Integer::splat(surface));
        stop
    }

    /// Slides the nodes that are `measured` onto their surfaces, and compares them with the `values`.
    #[inline(always)]
    fn measure(
        &self,
        surfaces: &SurfaceFrame<N>,
        measured: N::Mask,
        point: &mut Point<N>,
        values: [N; 2],
        reading: &mut Reading<N>,
    ) {
        let Point { position, direction, qop, path, curvature, time } = *point;
        let distance = distance_to(surfaces, position, direction);
        let position = add_scaled(position, distance, direction);
        point.position = N::select(measured, position, point.position);
        point.path = N::select(measured, path + distance, path);

        let mut state = Kinematics::new(self.particle, position, direction, qop, time);
        state.curvature = curvature;
        let columns = variations(axes(direction)).onto(surfaces, &state);
        let (own, periods) = (surfaces.coordinates(position, direction), periods(surfaces));
        for i in 0..2 {
            let slopes = [columns[0][i], columns[1][i], columns[2][i], columns[3][i]];
            reading.slopes[i] = N::select(measured, slopes, reading.slopes[i]);
            reading.residuals[i] =
                N::select(measured, difference(values[i], own[i], periods[i]), N::ZERO);
        }
    }
}
