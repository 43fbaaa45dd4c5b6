//! Ends a track on a surface that belongs to no detector.

use navray_core::Real;
use navray_geometry::flat::Facet;

use super::roots::{FacetLevel, Start};
use super::{Crossing, Navigator, Passage, rounding_band};
use crate::{Curve, Status, Track};

/// Navigates as another navigator does until the track meets an [unbounded](Facet::unbounded)
/// target, and ends it there with [`Status::ReachedTarget`]. A wire's frame gives the perigee.
#[derive(Clone, Debug)]
pub struct Toward<'a, R: Real, N> {
    navigator: N,
    target: Option<&'a Facet<R>>,
    band: R,
}

impl<'a, R: Real, N: Navigator<R>> Toward<'a, R, N> {
    /// With no target it changes nothing.
    #[inline(always)]
    pub fn new(target: Option<&'a Facet<R>>, navigator: N) -> Self {
        Self { navigator, target, band: R::ZERO }
    }
}

impl<R: Real, N: Navigator<R>> Navigator<R> for Toward<'_, R, N> {
    /// `None` for the target.
    type Goal = Option<N::Goal>;

    #[inline(always)]
    fn start(&mut self, track: &mut Track<R>, portals: bool) -> Option<Crossing<R>> {
        self.band = rounding_band(track.position(), R::ZERO);
        self.navigator.start(track, portals)
    }

    #[inline(always)]
    fn prepare(&mut self, track: &mut Track<R>) -> R {
        self.navigator.prepare(track)
    }

    #[inline(always)]
    fn next_stop(&self, curve: &Curve<R>) -> Option<(R, Self::Goal)> {
        let stop = self.navigator.next_stop(curve).map(|(fraction, goal)| (fraction, Some(goal)));
        let Some(target) = self.target else { return stop };
        let end = if let Some((fraction, _)) = stop { fraction } else { R::ONE };
        // Past the stop too, or a target in the world's boundary could be lost to rounding.
        let last = curve.sample((end + curve.fraction_of(R::of(4.0) * self.band)).min(R::ONE));
        match FacetLevel::new(target, curve, true).first_crossing(
            curve,
            &last,
            Start::ahead(self.band),
            |_| true,
        ) {
            Some(fraction) => Some((fraction, None)),
            None => stop,
        }
    }

    #[inline(always)]
    fn arrive(
        &mut self,
        track: &mut Track<R>,
        distance: R,
        goal: Option<Self::Goal>,
    ) -> Option<Crossing<R>> {
        self.band = self.band.max(rounding_band(track.position(), distance));
        if let (Some(None), Some(&target)) = (goal, self.target) {
            track.stop(Status::ReachedTarget);
            return Some(Crossing::new(target, Passage::Target));
        }
        self.navigator.arrive(track, distance, goal.flatten())
    }

    #[inline(always)]
    fn confirm(&self, track: &Track<R>, crossing: &Crossing<R>) -> bool {
        self.navigator.confirm(track, crossing)
    }
}
