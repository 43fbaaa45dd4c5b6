//! Ends a track on a surface that belongs to no detector.

use navray_core::Real;
use navray_geometry::flat::Facet;

use super::roots::{FacetLevel, Start};
use super::{Crossing, Navigator, Passage, rounding_band};
use crate::kernel::curve::Curve;
use crate::kernel::status::Status;
use crate::kernel::track::Track;

/// Navigates as another navigator does until the track meets an [unbounded](Facet::unbounded)
/// target, and ends it there with [`Status::ReachedTarget`]. A wire's frame gives the perigee.
#[derive(Clone, Debug)]
pub struct TargetNavigator<'a, R: Real, N> {
    navigator: N,
    target: Option<&'a Facet<R>>,
    band: R,
    /// Whether the next stop is the target.
    at_target: bool,
}

impl<'a, R: Real, N: Navigator<R>> TargetNavigator<'a, R, N> {
    /// With no target it changes nothing.
    #[inline(always)]
    pub fn new(target: Option<&'a Facet<R>>, navigator: N) -> Self {
        Self { navigator, target, band: R::ZERO, at_target: false }
    }
}

impl<R: Real, N: Navigator<R>> Navigator<R> for TargetNavigator<'_, R, N> {
    #[inline(always)]
    fn start(&mut self, track: &mut Track<R>, portals: bool) -> Option<Passage> {
        self.band = rounding_band(track.position(), R::ZERO);
        self.navigator.start(track, portals)
    }

    #[inline(always)]
    fn prepare(&mut self, track: &mut Track<R>) -> R {
        self.navigator.prepare(track)
    }

    #[inline(always)]
    fn next_stop(&mut self, curve: &Curve<R>) -> R {
        let stop = self.navigator.next_stop(curve);
        let Some(target) = self.target else { return stop };
        // Past the stop too, or a target in the world's boundary could be lost to rounding.
        let last = curve.sample((stop + curve.fraction_of(R::of(4.0) * self.band)).min(R::ONE));
        let fraction = FacetLevel::new(target.surface_frame(), curve, true).first_crossing(
            curve,
            &last,
            Start::ahead(self.band),
        );
        self.at_target = fraction <= R::ONE;
        if self.at_target { fraction } else { stop }
    }

    #[inline(always)]
    fn arrive(&mut self, track: &mut Track<R>, distance: R, reached: bool) -> Option<Passage> {
        self.band = self.band.max(rounding_band(track.position(), distance));
        self.at_target &= reached;
        if self.at_target {
            track.stop(Status::ReachedTarget);
            return Some(Passage::Target);
        }
        self.navigator.arrive(track, distance, reached)
    }

    #[inline(always)]
    fn surface(&self) -> Facet<R> {
        match self.target {
            Some(target) if self.at_target => *target,
            _ => self.navigator.surface(),
        }
    }

    #[inline(always)]
    fn confirm(&self, track: &Track<R>, crossing: &Crossing<R>) -> bool {
        self.navigator.confirm(track, crossing)
    }
}
