//! The navigator that follows a given list of surfaces.

use navray_core::{Real, View};
use navray_geometry::SurfaceKind;
use navray_geometry::flat::{DetectorView, Layout, NONE, Stock};

use super::roots::{FacetLevel, Start};
use super::{Crossing, Navigator, Passage, rounding_band};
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

/// The surface that a bound track starts on.
#[inline(always)]
pub(super) fn start_crossing<R: Real, L: Layout>(
    detector: &DetectorView<'_, R, L>,
    track: &mut Track<R>,
) -> Option<Crossing<R>> {
    let surface = track.start_surface();
    if surface >= detector.surface_count() {
        if surface != NONE {
            track.stop(Status::NoSuchSurface);
        }
        return None;
    }
    Some(Crossing::new(detector.facet(surface), Passage::Hit))
}

impl<R: Real, L: Layout> Navigator<R> for DirectNavigator<'_, R, L> {
    type Goal = ();

    #[inline(always)]
    fn start(&mut self, track: &mut Track<R>, _portals: bool) -> Option<Crossing<R>> {
        (self.current, self.band) =
            (track.start_surface(), rounding_band(track.position(), R::ZERO));
        self.next = u32::from(self.current != NONE && self.route.get(0) == Some(self.current));
        start_crossing(self.detector, track)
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
    fn next_stop(&self, curve: &Curve<R>) -> Option<(R, ())> {
        let facet = self.detector.facet(self.route.at(self.next));
        let start = if facet.surface() == self.current {
            Start::behind(self.band, &facet)
        } else {
            Start::ahead(self.band)
        };
        Some((
            FacetLevel::new(&facet, curve, true).first_crossing(
                curve,
                &curve.sample(R::ONE),
                start,
                |_| true,
            )?,
            (),
        ))
    }

    #[inline(always)]
    fn arrive(
        &mut self,
        track: &mut Track<R>,
        distance: R,
        goal: Option<()>,
    ) -> Option<Crossing<R>> {
        (self.current, self.band) = (NONE, rounding_band(track.position(), distance));
        goal?;
        (self.current, self.next) = (self.route.at(self.next), self.next + 1);
        let facet = self.detector.facet(self.current);
        let hit =
            facet.kind() == SurfaceKind::Portal || self.detector.contains(&facet, track.position());
        Some(Crossing::new(facet, if hit { Passage::Hit } else { Passage::NearMiss }))
    }
}
