//! The navigator that follows a given list of surfaces.

use navray_core::algebra::add_scaled;
use navray_core::{Real, View};
use navray_geometry::SurfaceKind;
use navray_geometry::flat::{
    DetectorView, Facet, FacetId, Layout, Stock, SurfaceId, TubeFace, VolumeId,
};

use super::roots::{FacetLevel, Start};
use super::{Crossing, Navigator, Passage, WIDE, exit, rounding_band};
use crate::kernel::curve::Curve;
use crate::kernel::status::Status;
use crate::kernel::track::Track;

/// With no volume to bound a step, this many mm do.
pub(super) const REACH: f64 = 1000.0;

/// Takes a track to each surface of a route in turn, as a refit does, and ends it with
/// [`Status::ReachedTarget`] at the last one.
///
/// The surfaces count as unbounded: outside its mask, one is a [`Passage::NearMiss`]. A surface that
/// the track never meets lets it run to the path limit. The track's volume is followed only if
/// some volume is filled, and the world's edge does not end it.
///
/// It searches for nothing else, so the route must list every surface whose material is to count.
#[derive(Clone, Debug)]
pub struct DirectNavigator<'a, R: Real, L: Layout = Stock> {
    detector: &'a DetectorView<'a, R, L>,
    route: View<'a, u32>,
    next: u32,
    /// The facet that the track is on.
    current: FacetId,
    volume: VolumeId,
    /// Whether the next stop is that volume's boundary, and if it is a tube, on which face.
    at_boundary: bool,
    face: TubeFace,
    band: R,
}

impl<'a, R: Real, L: Layout> DirectNavigator<'a, R, L> {
    /// A navigator for one track. The route lists surface indices, and may begin with that of the
    /// track's start.
    #[inline(always)]
    pub fn new(detector: &'a DetectorView<'a, R, L>, route: View<'a, u32>) -> Self {
        Self {
            detector,
            route,
            next: 0,
            current: FacetId::NONE,
            volume: VolumeId::NONE,
            at_boundary: false,
            face: TubeFace::Outer,
            band: R::ZERO,
        }
    }

    #[inline(always)]
    fn upcoming(&self) -> SurfaceId {
        self.route.get(self.next).map_or(SurfaceId::NONE, SurfaceId::new)
    }

    /// The fraction of `curve` at which it is just beyond the track's volume, or infinity.
    #[inline(always)]
    fn past_boundary(&mut self, curve: &Curve<R>) -> R {
        if self.volume.is_none() {
            return R::INFINITY;
        }
        let volume = self.detector.volume(self.volume);
        let exit = if self.detector.is_tube(&volume) {
            let exit = exit::from_tube(volume.radii, volume.z, curve, self.band, true);
            self.face = exit::face(exit.at_end, exit.is_high);
            exit.fraction
        } else {
            exit::from_walls(self.detector, self.volume, curve, self.band).0
        };
        exit + curve.fraction_of(R::of(4.0) * self.band)
    }

    #[inline(always)]
    fn stop_if_done(&self, track: &mut Track<R>) {
        if self.next >= self.route.len() {
            track.stop(Status::ReachedTarget);
        }
    }
}

/// A hit, if the track starts on a surface.
#[inline(always)]
pub(super) fn start_passage<R: Real>(surface_count: u32, track: &mut Track<R>) -> Option<Passage> {
    let surface = track.start_surface();
    if surface.index() >= surface_count && surface.is_some() {
        track.stop(Status::NoSuchSurface);
    }
    (surface.index() < surface_count).then_some(Passage::Hit)
}

impl<R: Real, L: Layout> Navigator<R> for DirectNavigator<'_, R, L> {
    #[inline(always)]
    fn start(&mut self, track: &mut Track<R>, _portals: bool) -> Option<Passage> {
        (self.current, self.band) =
            (track.start_surface().first_facet(), rounding_band(track.position(), R::ZERO));
        self.next =
            u32::from(self.current.is_some() && self.route.get(0) == Some(self.current.index()));
        start_passage(self.detector.surface_count(), track)
    }

    #[inline(always)]
    fn prepare(&mut self, track: &mut Track<R>) -> R {
        self.stop_if_done(track);
        if self.next < self.route.len() && self.upcoming().index() >= self.detector.surface_count()
        {
            track.stop(Status::NoSuchSurface);
        }
        if self.detector.materials.in_volumes() {
            let ahead = R::of(WIDE) * self.band * track.sense();
            let point = add_scaled(track.position(), ahead, track.direction());
            self.volume = self.detector.locate(point, R::ZERO).unwrap_or(VolumeId::NONE);
            track.volume = self.volume;
        }
        R::of(REACH)
    }

    #[inline(always)]
    fn next_stop(&mut self, curve: &Curve<R>) -> R {
        let mut surface = R::INFINITY;
        if self.upcoming().is_some() {
            let facet = self.detector.facet_at(self.upcoming().first_facet());
            let start = if facet.surface_id().first_facet() == self.current {
                Start::behind(self.band, &facet.surface_frame())
            } else {
                Start::ahead(self.band)
            };
            let level = FacetLevel::new(facet.surface_frame(), curve, true);
            surface = level.first_crossing(curve, &curve.sample(R::ONE), start);
        }
        let boundary = self.past_boundary(curve);
        self.at_boundary = boundary < surface;
        boundary.min(surface)
    }

    #[inline(always)]
    fn arrive(&mut self, track: &mut Track<R>, distance: R, reached: bool) -> Option<Passage> {
        (self.current, self.band) = (FacetId::NONE, rounding_band(track.position(), distance));
        let (detector, position) = (self.detector, track.position());
        let heading = track.direction() * track.sense();
        if !reached {
            return None;
        }
        if self.at_boundary {
            self.current = if detector.is_tube(&detector.volume(self.volume)) {
                detector.tube_link(self.volume, self.face, position).facet
            } else {
                detector.nearest_wall(self.volume, position, heading).facet
            };
            return Some(Passage::Leaving);
        }
        let listed = self.upcoming();
        (self.current, self.next) = (listed.first_facet(), self.next + 1);
        self.stop_if_done(track);
        let facet = self.surface();
        Some(if facet.kind() == SurfaceKind::Portal {
            if detector.leaves_by(&facet, position, heading) {
                Passage::Leaving
            } else {
                Passage::Entering
            }
        } else if detector.surface_contains(listed, position) {
            Passage::Hit
        } else {
            Passage::NearMiss
        })
    }

    #[inline(always)]
    fn surface(&self) -> Facet<R> {
        self.detector.facet_at(self.current)
    }

    /// Only the covariance need stop at a boundary that the route does not list.
    #[inline(always)]
    fn confirm(&self, _track: &Track<R>, _crossing: &Crossing<R>) -> bool {
        !self.at_boundary
    }
}
