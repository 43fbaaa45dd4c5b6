//! Actors that end a track.

use navray_core::Real;

use crate::{Actor, Crossing, Passage, Status, Track};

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

/// Ends a track when it crosses the surface with this index, with [`Status::ReachedTarget`]. Its
/// start does not count. A portal is seen only if an actor [wants portals](Actor::wants_portals).
#[derive(Clone, Copy, Debug)]
pub struct StopAt(pub u32);

impl<R: Real> Actor<R> for StopAt {
    #[inline(always)]
    fn at_surface(&mut self, track: &mut Track<R>, crossing: &Crossing<R>) {
        if crossing.facet.surface() == self.0
            && track.steps() > 0
            && crossing.passage != Passage::NearMiss
            && matches!(track.status(), Status::Alive | Status::LeftWorld)
        {
            track.overrule(Status::ReachedTarget);
        }
    }
}
