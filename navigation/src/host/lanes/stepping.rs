//! The limits on a step, its curve, and the move along it.

use navray_core::Real;
use navray_core::lanes::{Integer, LanesIn, Lanewise, Wide};
use navray_geometry::flat::VolumeId;

use super::apart;
use super::bundle::Bundle;
use super::field::WideField;
use crate::kernel::actor::{MomentumLimit, PathLimit};
use crate::kernel::field::{ConstantOrMap, StepStart};
use crate::kernel::navigator::exit::is_lost;
use crate::kernel::status::Status;
use crate::kernel::stepper::departure;
use crate::kernel::stepper::trial::{MAX_TRIES, Trial};
use crate::kernel::stepper::variational::Grading;

impl<R: Real, W: Wide<Scalar = R>> Bundle<'_, R, W> {
    /// Gives each lane a curve. One whose trial fails sits out this step and tries a shorter one
    /// in the next, so that the others need not wait.
    #[inline(always)]
    pub fn try_step(&mut self) {
        let length = apart!(self.longest_step());
        match &self.kernel.stepper.field {
            ConstantOrMap::Constant(field) => apart!(self.try_in(field, length)),
            ConstantOrMap::Map(field) => apart!(self.try_in(field, length)),
        }
    }

    /// Ends the tracks that have reached a limit.
    #[inline(always)]
    fn longest_step(&mut self) -> W {
        let (detector, job) = (&self.kernel.detector, &self.kernel.job);
        self.stops.volumes = detector.volumes_in_lanes(&self.volume);
        for lane in LanesIn(self.alive & W::bits(self.stops.volumes.walled)) {
            let volume = detector.volume(VolumeId::new(self.volume.lane(lane) as u32));
            self.stop(
                u32::from(is_lost(&volume, self.state.position.extract(lane))) << lane,
                Status::Lost,
            );
        }
        let useful = std::mem::replace(&mut self.limit, W::INFINITY).min(self.stops.volumes.reach);
        let (left, is_far) = PathLimit(W::splat(job.path_limit)).check(&self.state);
        let (longest, has_looped) = self.loop_limit.check(&self.state, self.steps);
        let is_slow = MomentumLimit(W::splat(job.momentum_limit)).is_reached(&self.state);
        let is_late = !self.steps.below(Integer::splat(job.step_limit as i32));
        if W::bits(is_far | has_looped | is_slow | is_late) & self.alive != 0 {
            self.stop(W::bits(is_far | has_looped), Status::PathLimit);
            self.stop(W::bits(is_slow), Status::MomentumLimit);
            self.stop(W::bits(is_late), Status::StepLimit);
        }
        longest.min(left.min(useful))
    }

    #[inline(always)]
    fn try_in<F: WideField<R>>(&mut self, field: &F, length: W) {
        let (tolerance, int) = (W::splat(self.kernel.stepper.tolerance), W::Integer::splat);
        let StepStart { tesla, max_step, outside } =
            field.begin_steps(&departure(&self.state, W::ONE, tolerance));
        if !F::UNIFORM {
            for lane in LanesIn(self.alive & (W::bits(outside) ^ self.outside_field)) {
                self.cross_jump(lane, tesla.extract(lane));
            }
        }
        let most = if F::UNIFORM { length.abs() } else { length.abs().min(max_step) };
        let trial = Trial::new(&self.state, tesla, most);
        let terms = trial.terms(
            &self.state,
            length,
            #[inline(always)]
            |at| field.sample(at, outside).0,
        );
        let fails = trial.judge(&terms, tolerance, &mut self.state.trial_step, W::mask(self.alive));
        self.curve = trial.curve(&self.state, length, terms);
        self.tries = Integer::select(fails, self.tries + int(1), int(0));
        self.stop(W::bits(self.tries.equals(int(MAX_TRIES))), Status::StepFailed);
        self.stepping = self.alive & !W::bits(fails);
    }

    #[inline(always)]
    fn cross_jump(&mut self, lane: usize, tesla: navray_core::algebra::Vector3<R>) {
        apart!({
            self.update_track(lane);
            let track = &mut self.lanes[lane].track;
            track.transport.variations = self.transport.variations.extract(lane);
            self.kernel.stepper.cross_jump(track, tesla);
            self.transport.variations.insert(lane, &track.transport.variations);
            self.outside_field ^= 1 << lane;
        });
    }

    #[inline(always)]
    pub fn go_to_stops(&mut self) {
        if self.has_covariance {
            match &self.kernel.stepper.field {
                ConstantOrMap::Constant(field) => apart!(self.carry_in(field)),
                ConstantOrMap::Map(field) => apart!(self.carry_in(field)),
            }
        }
        apart!({
            let (stepping, int) = (W::mask(self.stepping), W::Integer::splat);
            let distance =
                self.state.go_along(&self.curve, self.stops.fraction.min(W::ONE), stepping);
            self.transport.variations.go_on(&self.state, distance, stepping);
            self.steps = Integer::select(stepping, self.steps + int(1), self.steps);
            self.loop_limit.count(&self.state, self.steps, distance, stepping);
            let moved = stepping & !distance.equals(W::ZERO);
            self.recent.go_on(self.state.position, distance, moved);
            self.recent.remember(self.stops.surface, moved, W::mask(self.stops.hits));
        });
    }

    #[inline(always)]
    fn carry_in<F: WideField<R>>(&mut self, field: &F) {
        let (fraction, outside) = (self.stops.fraction.min(W::ONE), W::mask(self.outside_field));
        let mut wanted = W::mask(self.stepping);
        if !F::UNIFORM {
            wanted &= !fraction.equals(W::ZERO);
        }
        self.transport.variations.carry(
            &self.state,
            &self.curve,
            fraction,
            #[inline(always)]
            |at| field.sample(at, outside),
            Grading { uniform: F::UNIFORM, gradient: self.kernel.stepper.field_gradient },
            wanted,
        );
    }
}
