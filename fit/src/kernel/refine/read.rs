//! The sweep that compares each node with its measurement.

use navray_core::algebra::add_scaled;
use navray_core::lanes::{Integer, Lanewise, Mask, Number};
use navray_core::{Real, Zeroable};
use navray_geometry::flat::SurfaceFrame;
use navray_navigation::internals::Kinematics;

use super::{Lanes, Pass, for_lanes, is_node};
use crate::kernel::bound::{difference, distance_to, periods};
use crate::kernel::flight::{axes, variations};
use crate::kernel::links::{Gap, Link, Reading};
use crate::kernel::matter::PASSIVE;
use crate::kernel::records::Point;

impl<R: Real, N: Number<Scalar = R>, L: Lanes<N>> Pass<'_, R, N, L> {
    /// Saves each node's [`Point`] and [`Reading`], and begins its [`Gap`].
    #[inline(always)]
    pub fn read(&mut self) {
        for place in 0..self.most_sites {
            let mut nodes = N::of(PASSIVE);
            for_lanes!(lane in self.reaching(place), {
                nodes.set_lane(lane, self.site(place, lane).node);
            });
            if !is_node(nodes).any() {
                continue;
            }
            let mut point: Point<N> = Lanewise::everywhere(&Point::<R>::zeroed());
            let zeros = [N::ZERO; 2];
            let mut reading =
                Reading { slopes: [[N::ZERO; 4]; 2], residuals: zeros, weights: zeros };
            let (mut values, mut counts, mut surfaces, mut any) =
                (zeros, N::ZERO, N::Integer::splat(0), 0);
            for_lanes!(lane in is_node(nodes), {
                let node = self.job.nodes.at(self.node_index(nodes, lane));
                point.insert(lane, &node.point);
                values.insert(lane, &node.values);
                reading.weights.insert(lane, &node.weights);
                counts.set_lane(lane, R::of_i32(1 - node.outlier as i32));
                surfaces.set_lane(lane, node.surface as i32);
                any = any.max(node.surface as i32);
            });
            let measured = nodes.at_least(N::ZERO);
            if measured.any() {
                // The other lanes then take no branch for a kind of surface that none of these has.
                let surfaces =
                    self.lanes.surfaces(Integer::select(measured, surfaces, Integer::splat(any)));
                self.measure(&surfaces, measured, &mut point, values, &mut reading);
            }
            let [[a, b, ..], [c, d, ..]] = reading.rows(counts);
            let sharpness = (a.abs() + b.abs()).max(c.abs() + d.abs());
            Gap { defect: [N::ZERO; 5], length: N::ZERO, counts, sharpness }
                .save(self.lanes, place);
            reading.save(self.lanes, place);
            point.save(self.lanes, place);
        }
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
