//! The navigator that follows a given list of surfaces.

use navray_core::{Real, View};
use navray_geometry::SurfaceKind;
use navray_geometry::flat::{DetectorView, Facet, Layout, NONE, Stock};

use super::roots::{FacetLevel, Start};
use super::{Navigator, Passage, rounding_band};
use crate::{Curve, Status, Track};

/// With no volume to bound a step, this many mm do.
const REACH: f64 = 1000.0;

/// Takes a track to each surface of a route in turn, as a refit does, and ends it with
/// [`Status::ReachedTarget`] at the last one.
///
/// The surfaces count as unbounded: outside its mask, one is a [`Passage::NearMiss`]. Volumes and
/// their material are ignored. A surface that the track never meets lets it run to the path limit.
#[derive(Clone, Debug)]
pub struct DirectNavigator<'a, R: Real, L: Layout = Stock> {
    detector: &'a DetectorView<'a, R, L>,
    route: View<'a, u32>,
    next: u32,
    /// The surface that the track is on.
    current: u32,
    band: R,
}

impl<'a, R: Real, L: Layout> DirectNavigator<'a, R, L> {
    /// A navigator for one track. The route lists surface indices, and may begin with that of the
    /// track's start.
    #[inline(always)]
    pub fn new(detector: &'a DetectorView<'a, R, L>, route: View<'a, u32>) -> Self {
        Self { detector, route, next: 0, current: NONE, band: R::ZERO }
    }
}

/// A hit, if the track starts on a surface.
#[inline(always)]
pub(super) fn start_passage<R: Real>(surface_count: u32, track: &mut Track<R>) -> Option<Passage> {
    let surface = track.start_surface();
    if surface >= surface_count && surface != NONE {
        track.stop(Status::NoSuchSurface);
    }
    (surface < surface_count).then_some(Passage::Hit)
}

impl<R: Real, L: Layout> Navigator<R> for DirectNavigator<'_, R, L> {
    #[inline(always)]
    fn start(&mut self, track: &mut Track<R>, _portals: bool) -> Option<Passage> {
        (self.current, self.band) =
            (track.start_surface(), rounding_band(track.position(), R::ZERO));
        self.next = u32::from(self.current != NONE && self.route.get(0) == Some(self.current));
        start_passage(self.detector.surface_count(), track)
    }

    #[inline(always)]
    fn prepare(&mut self, track: &mut Track<R>) -> R {
        match self.route.get(self.next) {
            None => track.stop(Status::ReachedTarget),
            Some(surface) if surface >= self.detector.surface_count() => {
                track.stop(Status::NoSuchSurface)
            }
            Some(_) => {}
        }
        R::of(REACH)
    }

    #[inline(always)]
    fn next_stop(&mut self, curve: &Curve<R>) -> R {
        let facet = self.detector.facet(self.route.at(self.next));
        let start = if facet.surface() == self.current {
            Start::behind(self.band, &facet)
        } else {
            Start::ahead(self.band)
        };
        FacetLevel::new(&facet, curve, true).first_crossing(curve, &curve.sample(R::ONE), start)
    }

    #[inline(always)]
    fn arrive(&mut self, track: &mut Track<R>, distance: R, reached: bool) -> Option<Passage> {
        (self.current, self.band) = (NONE, rounding_band(track.position(), distance));
        if !reached {
            return None;
        }
        (self.current, self.next) = (self.route.at(self.next), self.next + 1);
        let facet = self.facet();
        let hit =
            facet.kind() == SurfaceKind::Portal || self.detector.contains(&facet, track.position());
        Some(if hit { Passage::Hit } else { Passage::NearMiss })
    }

    #[inline(always)]
    fn facet(&self) -> Facet<R> {
        self.detector.facet(self.current)
    }
}
