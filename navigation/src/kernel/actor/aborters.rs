//! Actors that end a track.

use core::hint::cold_path;

use navray_core::Real;
use navray_core::algebra::dot;
use navray_core::units::M;
use navray_geometry::flat::SurfaceId;

use crate::kernel::actor::Actor;
use crate::kernel::navigator::{Crossing, Passage};
use crate::kernel::status::Status;
use crate::kernel::track::Track;

/// Ends a track after exactly this many mm, with [`Status::PathLimit`].
#[derive(Clone, Copy, Debug)]
pub struct PathLimit<R>(pub R);

impl<R: Real> Actor<R> for PathLimit<R> {
    #[inline(always)]
    fn before_step(&mut self, track: &mut Track<R>) {
        let gone = track.path().abs();
        if self.0 - gone > R::TWO * R::EPSILON * (gone + R::ONE) {
            track.limit_step(self.0 - gone);
        } else {
            track.stop(Status::PathLimit);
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

impl<R: Real> LoopLimit<R> {
    const STRETCH: f64 = 10.0 * M;
    const MOST_STEPS: u32 = 50_000;

    /// One that ends no track unless it is `wanted`.
    #[inline(always)]
    pub(crate) fn new(wanted: bool) -> Self {
        Self { turned: if wanted { R::ZERO } else { -R::INFINITY } }
    }

    /// The path in mm at which it ends a helix of this curvature, unless that takes too many steps.
    pub fn on_helix(curvature: f64) -> f64 {
        let stretches = core::f64::consts::TAU / (curvature * Self::STRETCH) + 0.5;
        -Real::floor(-stretches) * Self::STRETCH
    }

    /// Most tracks never get this far, and so pay for no more than this test.
    #[inline(always)]
    fn counts(track: &Track<R>) -> bool {
        (track.path().abs() > R::of(0.5 * Self::STRETCH)) | (track.steps() > Self::MOST_STEPS / 2)
    }
}

impl<R: Real> Actor<R> for LoopLimit<R> {
    #[inline(always)]
    fn before_step(&mut self, track: &mut Track<R>) {
        // A step from before the count begins must not pass the first multiple.
        track.limit_step(R::of(0.5 * Self::STRETCH));
        if !Self::counts(track) || self.turned < R::ZERO {
            return;
        }
        cold_path();
        let (gone, stretch) = (track.path().abs(), R::of(Self::STRETCH));
        let slack = R::of(4.0) * R::EPSILON * gone;
        let passed = ((gone + slack) * R::of(1.0 / Self::STRETCH)).floor() * stretch;
        let is_due = gone - passed <= slack || track.steps() >= Self::MOST_STEPS;
        if is_due && self.turned >= R::TWO * R::PI {
            track.stop(Status::PathLimit);
        }
        track.limit_step((passed + stretch - gone).max(slack));
    }

    #[inline(always)]
    fn after_step(&mut self, track: &mut Track<R>, distance: R) {
        if Self::counts(track) {
            cold_path();
            let past_start = (track.path().abs() - R::of(0.5 * Self::STRETCH)).abs();
            let curvature = dot(track.curvature(), track.curvature()).moderate_sqrt();
            self.turned = curvature.mul_add(past_start.min(distance.abs()), self.turned);
        }
    }
}

/// Ends a track whose momentum is below this many GeV, with [`Status::MomentumLimit`].
#[derive(Clone, Copy, Debug)]
pub struct MomentumLimit<R>(pub R);

impl<R: Real> Actor<R> for MomentumLimit<R> {
    #[inline(always)]
    fn before_step(&mut self, track: &mut Track<R>) {
        if self.0 * track.particle().inverse_momentum(track.qop()) > R::ONE {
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
