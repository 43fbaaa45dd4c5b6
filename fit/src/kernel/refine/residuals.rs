//! The outward filter. With the inward one it gives what all other measurements say about a node,
//! and so an unbiased residual that is no difference of nearly equal numbers.

use navray_core::Real;
use navray_core::lanes::{Lanewise, Mask, Number};

use super::{Lanes, Pass, apart, for_lanes, is_node};
use crate::kernel::for_five;
use crate::kernel::information::{
    Information, NEGLIGIBLE, combine, dot5, errors_of, forget, packed, shift, solve,
};
use crate::kernel::links::{Arrival, Gap, Later, Link, Reading};
use crate::kernel::records::{Estimate, Point};

impl<R: Real, N: Number<Scalar = R>, L: Lanes<N>> Pass<'_, R, N, L> {
    #[inline(always)]
    pub(super) fn find_residuals(&mut self) {
        let (mut known, damping) = ([[N::ZERO; 6]; 5], self.damping());
        for_five!(i, known[i][i] = damping[i]);
        for place in 0..self.most_sites {
            let Arrival { transfer, sigmas: [angle, straggling], node } =
                Link::load(self.lanes, place);
            if place > 0 {
                transfer.inverse().pull_back(&mut known);
                forget(&mut known, 2, angle);
                forget(&mut known, 3, angle);
                forget(&mut known, 4, straggling);
            }
            let at_node = is_node(node);
            if !at_node.any() {
                continue;
            }
            let (gap, reading) = (Gap::load(self.lanes, place), Reading::load(self.lanes, place));
            if place > 0 {
                shift(&mut known, &gap.defect, -N::ONE);
            }
            self.add_priors(&mut known, node);
            let estimate = apart!(self.estimate(&known, &reading, gap.counts, place));
            known = N::select(at_node, Self::with_reading(&known, &reading, gap.counts).0, known);

            let found = &mut self.found;
            let is_worst = at_node & (estimate.chi2 * gap.counts).above(found.worst_chi2);
            [found.worst_chi2, found.worst_node] =
                N::select(is_worst, [estimate.chi2, node], [found.worst_chi2, found.worst_node]);
            for_lanes!(lane in at_node & self.two_filters, {
                // The inward filter has all there is to say about a target at the first site.
                let index = self.node_index(node, lane);
                if index < self.job.estimates.len() && (place > 0 || index >= self.job.progress.len()) {
                    self.job.estimates.set(index, estimate.extract(lane));
                }
            });
        }
    }

    #[inline(always)]
    fn with_reading(
        known: &Information<N>,
        reading: &Reading<N>,
        factor: N,
    ) -> (Information<N>, N) {
        apart!(combine::<N, 2, 7>(known, &reading.rows(factor), &[N::of(NEGLIGIBLE); 5]))
    }

    /// The estimate at a node, from what is `known` before it and what the inward filter has noted.
    #[inline(always)]
    fn estimate(
        &self,
        known: &Information<N>,
        reading: &Reading<N>,
        counts: N,
        place: u32,
    ) -> Estimate<N> {
        let later = Later::load(self.lanes, place).known;
        let (others, _) = combine::<N, 5, 10>(known, &later, &[N::of(NEGLIGIBLE); 5]);
        let (deviation, mut residuals, mut variances) =
            (solve(&others), [N::ZERO; 2], [N::ZERO; 2]);
        for i in 0..2 {
            let [a, b, c, d] = reading.slopes[i];
            let slopes = [a, b, c, d, N::ZERO];
            let errors = errors_of(&others, slopes);
            residuals[i] = reading.residuals[i] - dot5(&slopes, &deviation);
            variances[i] = dot5(&errors, &errors);
        }
        let (all, chi2) = Self::with_reading(&others, reading, N::ONE);
        let root = N::select(counts.above(N::ZERO), packed(&all), packed(&others));
        let direction = Point::load(self.lanes, place).direction;
        Estimate { root, direction, chi2, residuals, variances, spare: N::ZERO }
    }
}
