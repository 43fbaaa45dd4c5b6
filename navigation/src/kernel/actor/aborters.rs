//! Actors that end a track.

use core::hint::cold_path;

use navray_core::Real;
use navray_core::algebra::dot;
use navray_core::lanes::{Integer, Mask, Number};
use navray_core::units::M;
use navray_geometry::flat::SurfaceId;

use crate::kernel::actor::Actor;
use crate::kernel::kinematics::Kinematics;
use crate::kernel::navigator::{Crossing, Passage};
use crate::kernel::status::Status;
use crate::kernel::track::Track;

/// Ends a track after exactly this many mm, with [`Status::PathLimit`].
#[derive(Clone, Copy, Debug)]
pub struct PathLimit<R>(pub R);

impl<N: Number> PathLimit<N> {
    /// The mm that are left, and whether they are none.
    #[inline(always)]
    pub(crate) fn check(&self, state: &Kinematics<N>) -> (N, N::Mask) {
        let gone = state.path.abs();
        (self.0 - gone, !(self.0 - gone).above(N::TWO * N::EPSILON * (gone + N::ONE)))
    }
}

impl<R: Real> Actor<R> for PathLimit<R> {
    #[inline(always)]
    fn before_step(&mut self, track: &mut Track<R>) {
        match self.check(&track.state) {
            (left, false) => track.limit_step(left),
            _ => track.stop(Status::PathLimit),
        }
    }
}

/// Ends a track that has plainly looped, with [`Status::PathLimit`]: at the first whole multiple of
/// 10 m by which it has turned through a full circle, not counting its first 5 m. A spiral so tight
/// that it would run out of steps first ends after 50,000 of them.
#[derive(Clone, Copy, Debug, Default)]
pub struct LoopLimit<R> {
    /// In radians.
    turned: R,
}

navray_core::lanewise!(LoopLimit { turned });

const STRETCH: f64 = 10.0 * M;
const MOST_STEPS: i32 = 50_000;

impl<R: Real> LoopLimit<R> {
    /// One that ends no track unless it is `wanted`.
    #[inline(always)]
    pub(crate) fn new(wanted: bool) -> Self {
        Self { turned: if wanted { R::ZERO } else { -R::INFINITY } }
    }

    /// The path in mm at which it ends a helix of this curvature, unless that takes too many steps.
    pub fn on_helix(curvature: f64) -> f64 {
        let stretches = core::f64::consts::TAU / (curvature * STRETCH) + 0.5;
        -Real::floor(-stretches) * STRETCH
    }
}

impl<N: Number> LoopLimit<N> {
    /// Most tracks never get this far, and so pay for no more than this test.
    #[inline(always)]
    fn counts(state: &Kinematics<N>, steps: N::Integer) -> N::Mask {
        state.path.abs().above(N::of(0.5 * STRETCH))
            | N::Integer::splat(MOST_STEPS / 2).below(steps)
    }

    /// The longest next step in mm, and whether the track has looped.
    #[inline(always)]
    pub(crate) fn check(&self, state: &Kinematics<N>, steps: N::Integer) -> (N, N::Mask) {
        // A step from before the count begins must not pass the first multiple.
        let longest = N::of(0.5 * STRETCH);
        let counts = Self::counts(state, steps) & !self.turned.below(N::ZERO);
        if !counts.any() {
            return (longest, Mask::NONE);
        }
        cold_path();
        let (gone, stretch) = (state.path.abs(), N::of(STRETCH));
        let slack = N::of(4.0) * N::EPSILON * gone;
        let passed = ((gone + slack) * N::of(1.0 / STRETCH)).floor() * stretch;
        let is_due = (gone - passed).at_most(slack) | !steps.below(Integer::splat(MOST_STEPS));
        let to_next = (passed + stretch - gone).max(slack).min(longest);
        let has_looped = self.turned.at_least(N::of(core::f64::consts::TAU));
        (N::select(counts, to_next, longest), counts & is_due & has_looped)
    }

    /// The lanes that are `wanted` have gone `distance` mm.
    #[inline(always)]
    pub(crate) fn count(
        &mut self,
        state: &Kinematics<N>,
        steps: N::Integer,
        distance: N,
        wanted: N::Mask,
    ) {
        let counts = wanted & Self::counts(state, steps);
        if counts.any() {
            cold_path();
            let past_start = (state.path.abs() - N::of(0.5 * STRETCH)).abs();
            let curvature = dot(state.curvature, state.curvature).moderate_sqrt();
            let turned = curvature.mul_add(past_start.min(distance.abs()), self.turned);
            self.turned = N::select(counts, turned, self.turned);
        }
    }
}

impl<R: Real> Actor<R> for LoopLimit<R> {
    #[inline(always)]
    fn before_step(&mut self, track: &mut Track<R>) {
        let (longest, has_looped) = self.check(&track.state, track.steps() as i32);
        track.limit_step(longest);
        if has_looped {
            track.stop(Status::PathLimit);
        }
    }

    #[inline(always)]
    fn after_step(&mut self, track: &mut Track<R>, distance: R) {
        self.count(&track.state, track.steps() as i32, distance, true);
    }
}

/// Ends a track whose momentum is below this many GeV, with [`Status::MomentumLimit`].
#[derive(Clone, Copy, Debug)]
pub struct MomentumLimit<R>(pub R);

impl<N: Number> MomentumLimit<N> {
    #[inline(always)]
    pub(crate) fn is_reached(&self, state: &Kinematics<N>) -> N::Mask {
        (self.0 * state.particle.inverse_momentum(state.qop)).above(N::ONE)
    }
}

impl<R: Real> Actor<R> for MomentumLimit<R> {
    #[inline(always)]
    fn before_step(&mut self, track: &mut Track<R>) {
        if self.is_reached(&track.state) {
            track.stop(Status::MomentumLimit);
        }
    }
}

/// Ends a track after this many steps, with [`Status::StepLimit`].
#[derive(Clone, Copy, Debug)]
pub struct StepLimit(pub u32);

impl<R: Real> Actor<R> for StepLimit {
    #[inline(always)]
    fn before_step(&mut self, track: &mut Track<R>) {
        if track.steps() >= self.0 {
            track.stop(Status::StepLimit);
        }
    }
}

/// Ends a track when it crosses this surface, with [`Status::ReachedTarget`]. Its
/// start does not count. A portal is seen only if an actor [wants portals](Actor::wants_portals).
#[derive(Clone, Copy, Debug)]
pub struct StopAt(pub SurfaceId);

impl<R: Real> Actor<R> for StopAt {
    #[inline(always)]
    fn at_surface(&mut self, track: &mut Track<R>, crossing: &Crossing<R>) {
        if crossing.facet.surface_id() == self.0
            && track.steps() > 0
            && !matches!(crossing.passage, Passage::NearMiss | Passage::Unlisted)
            && matches!(track.status(), Status::Alive | Status::LeftWorld)
        {
            track.overrule(Status::ReachedTarget);
        }
    }
}
