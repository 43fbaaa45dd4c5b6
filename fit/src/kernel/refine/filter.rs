//! The filter back to the first site, and the smoother out from it.

use navray_core::algebra::norm;
use navray_core::lanes::{Lanewise, Mask, Number};
use navray_core::{Real, out_of_line};

use super::{Lanes, Pass, apart, for_lanes, is_node, is_target};
use crate::kernel::bound::Bound;
use crate::kernel::for_five;
use crate::kernel::information::{
    Information, NEGLIGIBLE, combine, dot5, errors_of, forget, packed, shift, solve,
};
use crate::kernel::job::Job;
use crate::kernel::links::{Arrival, Gains, Gap, Later, Link, Reading};
use crate::kernel::records::{Estimate, Node, Point};

/// The weights of a belief that the first node need not move, in 1/mm, 1/rad and GeV/e. It holds
/// what the measurements leave free. It biases nothing, since that node ends by not moving.
const ROUGH_DAMPING: [f64; 5] = [1e-3, 1e-3, 0.5, 0.5, 0.02];
const DAMPING: [f64; 5] = [1e-6, 1e-6, 1e-2, 1e-2, 1e-4];
/// That for a q/p which is given.
const HELD: f64 = 1e7;
/// A parameter with a larger error is not measured. For q/p, half of its value comes on top.
const LOOSEST: [f64; 5] = [1e4, 1e4, 1.0, 1.0, 3.0];

/// The second-order terms that a pass may leave out: in mm for a rough one, and else in sigmas.
const ROUGH_ERROR: f64 = 0.2;
const ERROR: f64 = 0.03;
/// The share by which q/p may change in the last pass. Scattering has been scaled by the old value.
const ROUGH_QOP_CHANGE: f64 = 0.1;
const QOP_CHANGE: f64 = 0.015;
/// A larger shift in mm, turn in radians, or share of q/p calls for another survey.
const SURVEYED: [f64; 3] = [1.0, 0.02, 0.05];
/// Beyond this momentum, in GeV, it hardly matters to material.
const STIFF: f64 = 50.0;

impl<R: Real, N: Number<Scalar = R>, L: Lanes<N>> Pass<'_, R, N, L> {
    /// The damping at the first site.
    #[inline(always)]
    pub(super) fn damping(&self) -> [N; 5] {
        let mut damping = [N::ZERO; 5];
        for_five!(
            i,
            damping[i] = if self.is_rough { N::of(ROUGH_DAMPING[i]) } else { N::of(DAMPING[i]) }
        );
        // With no field, a prior says how well the momentum is known.
        let is_given = self.job.given_qop != <R as Real>::ZERO;
        let holds = N::Mask::splat(self.job.holds_qop) & (!self.has_prior | Mask::splat(is_given));
        damping[4] = N::select(holds, N::of(HELD), damping[4]);
        damping
    }

    /// Adds the priors of the lanes that are at the target, and returns what they add to χ².
    #[inline(always)]
    pub(super) fn add_priors(&self, known: &mut Information<N>, node: N) -> N {
        let (job, wanted) = (self.job, self.has_prior & is_target(node));
        if !wanted.any() {
            return N::ZERO;
        }
        let mut rows = [[N::ZERO; 6]; 5];
        for_lanes!(lane in wanted, {
            rows.insert(lane, &prior_rows(job, self.track(lane)));
        });
        let (both, chi2) = apart!(combine::<N, 5, 10>(known, &rows, &[N::of(NEGLIGIBLE); 5]));
        *known = N::select(wanted, both, *known);
        N::select(wanted, chi2, N::ZERO)
    }

    /// Returns the deviation at the first site.
    #[inline(always)]
    pub(super) fn filter(&mut self) -> [N; 5] {
        let mut known = [[N::ZERO; 6]; 5];
        for place in (0..self.lanes.common_sites(self.most_sites)).rev() {
            if !L::keep_step(place < self.most_sites) {
                continue;
            }
            let Arrival { transfer, sigmas: [angle, straggling], node } =
                Link::load(self.lanes, place);
            let (at_node, mut defect) = (is_node(node), [N::ZERO; 5]);
            if at_node.any() {
                if self.two_filters.any() {
                    Later { known, spare: [N::ZERO; 2] }.save(self.lanes, place);
                }
                let gap = Gap::load(self.lanes, place);
                let rows = Reading::load(self.lanes, place).rows(gap.counts);
                let damping = if place == 0 { self.damping() } else { [N::of(NEGLIGIBLE); 5] };
                let (both, chi2) = combine::<N, 2, 7>(&known, &rows, &damping);
                (known, defect) = (N::select(at_node, both, known), gap.defect);
                self.found.chi2 = self.found.chi2 + N::select(at_node, chi2, N::ZERO);
                let of_prior = self.add_priors(&mut known, node);
                // At the first site, χ² is complete without the prior.
                if place == 0 {
                    break;
                }
                self.found.chi2 = self.found.chi2 + of_prior;
            }
            let rows = [
                forget(&mut known, 2, angle),
                forget(&mut known, 3, angle),
                forget(&mut known, 4, straggling),
            ];
            Gains { rows, spare: [N::ZERO; 2] }.save(self.lanes, place);
            shift(&mut known, &defect, N::ONE);
            transfer.pull_back(&mut known);
            known = N::select(self.reaching(place), known, [[N::ZERO; 6]; 5]);
        }

        let Point { direction, qop, .. } = Point::load(self.lanes, 0);
        for_five!(i, {
            let (mut factors, more) =
                ([N::ZERO; 5], if i == 4 { N::HALF * qop.abs() } else { N::ZERO });
            factors[i] = (N::of(LOOSEST[i]) + more).moderate_recip();
            let errors = errors_of(&known, factors);
            self.found.looseness = self.found.looseness.max(dot5(&errors, &errors));
        });
        if !self.is_rough {
            let (root, none) = (packed(&known), [N::ZERO; 2]);
            let estimate = Estimate {
                root,
                direction,
                chi2: N::ZERO,
                residuals: none,
                variances: none,
                spare: N::ZERO,
            };
            for_lanes!(lane in self.reaching(0), {
                self.job.estimates.set(self.track(lane), estimate.extract(lane));
            });
        }
        solve(&known)
    }

    /// Carries the `deviation` at the first site along the track, and moves each node by it.
    #[inline(always)]
    pub(super) fn smooth(&mut self, mut deviation: [N; 5]) {
        let mut last_turn = N::ZERO;
        for place in 0..self.most_sites {
            let Arrival { transfer, node, .. } = Link::load(self.lanes, place);
            let at_node = is_node(node);
            let mut gap =
                Gap { defect: [N::ZERO; 5], length: N::ZERO, counts: N::ZERO, sharpness: N::ZERO };
            if at_node.any() {
                gap = Gap::load(self.lanes, place);
            }
            if place > 0 {
                deviation = transfer.apply(&deviation);
                for_five!(i, deviation[i] = deviation[i] + gap.defect[i]);
                let [first, second, third] = Gains::load(self.lanes, place).rows;
                deviation[4] = deviation[4] + (third[5] - dot5(&third, &deviation));
                deviation[3] = deviation[3] + (second[5] - dot5(&second, &deviation));
                deviation[2] = deviation[2] + (first[5] - dot5(&first, &deviation));
            }
            if at_node.any() {
                let mut step = deviation;
                for_five!(i, step[i] = step[i] * self.stride);
                let point = Point::load(self.lanes, place).moved(&step);
                let turn = self.judge(&deviation, &gap, point.qop, last_turn, at_node);
                let bending = norm(point.curvature).mul_add(gap.length.abs(), self.found.bending);
                self.found.bending = N::select(at_node, bending, self.found.bending);
                last_turn = N::select(at_node, turn, last_turn);
                for_lanes!(lane in at_node, {
                    let index = self.node_index(node, lane);
                    self.job.nodes.set(index, Node { point: point.extract(lane), ..self.job.nodes.at(index) });
                });
            }
        }
    }

    /// Notes how much a node's move matters, and returns by how much it turned.
    #[inline(always)]
    fn judge(
        &mut self,
        deviation: &[N; 5],
        gap: &Gap<N>,
        qop: N,
        last_turn: N,
        wanted: N::Mask,
    ) -> N {
        let [a, b, c, d, change] = *deviation;
        let (shift, turn) = (a.abs() + b.abs(), c.abs() + d.abs());
        let share = change.abs() * (qop.abs() + N::of(1.0 / STIFF)).moderate_recip();
        let widest = turn.max(last_turn);
        let error = widest * (N::HALF * widest).mul_add(gap.length.abs(), shift);
        let nonlinearity = if self.is_rough {
            (error * N::of(1.0 / ROUGH_ERROR)).max(share * N::of(1.0 / ROUGH_QOP_CHANGE))
        } else {
            (error * gap.sharpness * N::of(1.0 / ERROR)).max(share * N::of(1.0 / QOP_CHANGE))
        };
        let movement = (shift * N::of(1.0 / SURVEYED[0]))
            .max(turn * N::of(1.0 / SURVEYED[1]))
            .max(share * N::of(1.0 / SURVEYED[2]));
        let found = &mut self.found;
        found.nonlinearity =
            N::select(wanted, found.nonlinearity.max(nonlinearity), found.nonlinearity);
        found.movement = N::select(wanted, found.movement.max(movement), found.movement);
        self.failed |= wanted & !(shift + turn + change.abs()).below(N::of(1e9));
        turn
    }
}

/// What a track's prior says about the deviation at its target.
#[inline(always)]
fn prior_rows<R: Real>(job: &Job<'_, R>, track: u32) -> Information<R> {
    out_of_line!({
        let (point, target) = (job.nodes.at(track).point, job.target.surface_frame());
        let bound = Bound::of(&point, point.direction, &target, job.particles.at_or_last(track));
        bound.constrained(&job.priors.at(track), &target)
    })
}
