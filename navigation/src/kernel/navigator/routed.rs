//! The navigator that follows a route, and still meets the material between its surfaces.

use navray_core::algebra::dot;
use navray_core::{Real, View};
use navray_geometry::SurfaceKind;
use navray_geometry::flat::{DetectorView, Facet, FacetId, SurfaceId, VolumeId};

use super::direct::REACH;
use super::roots::{FacetLevel, Level, Start};
use super::{Crossing, Navigator, Passage, VolumeNavigator, WIDE, rounding_band};
use crate::kernel::curve::Curve;
use crate::kernel::status::Status;
use crate::kernel::track::Track;

/// Where a track must go, and what it looks out for on the way.
#[derive(Clone, Copy)]
pub struct Route<'a, R> {
    /// Surface indices, which may begin with that of the track's start.
    pub surfaces: View<'a, u32>,
    /// Whether the track goes on after those, and to which surface, if any.
    pub goes_on: bool,
    pub beyond: SurfaceId,
    /// Whether to search for the other surfaces, for the sake of their material.
    pub searches: bool,
    /// A track that is this many mm from the origin, and heading away, has missed its way.
    pub horizon: R,
}

/// A [`VolumeNavigator`] that may have a route to follow. The route's surfaces count as unbounded,
/// any other is [`Passage::Unlisted`], and the track may leave the world and come back.
pub struct RouteNavigator<'a, R: Real> {
    detector: &'a DetectorView<'a, R>,
    volumes: VolumeNavigator<'a, R>,
    route: Route<'a, R>,
    has_route: bool,
    next: u32,
    /// Whether `volumes` is following the track.
    is_inside: bool,
    /// The route's surface that the track is on.
    current: SurfaceId,
    /// The portal by which the next stop enters the world, and then the facet of whatever was reached.
    facet: FacetId,
    /// Whether the next stop is the route's next surface, which the search has not found.
    at_listed: bool,
    /// Whether the stop is the portal of a boundary that only the covariance need stop at.
    is_hidden: bool,
    band: R,
}

impl<'a, R: Real> RouteNavigator<'a, R> {
    #[inline(always)]
    pub fn new(
        detector: &'a DetectorView<'a, R>,
        volumes: VolumeNavigator<'a, R>,
        route: Route<'a, R>,
        has_route: bool,
    ) -> Self {
        Self {
            detector,
            volumes,
            route,
            has_route,
            next: 0,
            is_inside: !has_route || route.searches,
            current: SurfaceId::NONE,
            facet: FacetId::NONE,
            at_listed: false,
            is_hidden: false,
            band: R::ZERO,
        }
    }

    #[inline(always)]
    fn upcoming(&self) -> SurfaceId {
        self.route.surfaces.get(self.next).map_or(self.route.beyond, SurfaceId::new)
    }

    #[inline(always)]
    fn stop_if_done(&self, track: &mut Track<R>) {
        if self.next >= self.route.surfaces.len() && !self.route.goes_on {
            track.stop(Status::ReachedTarget);
        }
    }

    /// The world's edge does not end a track on a route.
    #[inline(always)]
    fn go_on_outside(&mut self, track: &mut Track<R>) {
        if self.has_route && matches!(track.status(), Status::LeftWorld | Status::OutsideWorld) {
            track.overrule(Status::Alive);
            self.volumes.forget_volume();
            (self.is_inside, track.volume) = (false, VolumeId::NONE);
        }
    }

    /// Aims at the first portal by which `curve` comes into the world. Returns its fraction, or infinity.
    #[inline(always)]
    fn world_entry(&mut self, curve: &Curve<R>) -> R {
        let (detector, last, mut first) = (self.detector, curve.sample(R::ONE), R::INFINITY);
        let links = detector.portal_links();
        for index in 0..links.len() {
            let link = links.at(index);
            if link.neighbour.is_some() {
                continue;
            }
            let facet = detector.facet_at(link.facet);
            let level = FacetLevel::new(facet.surface_frame(), curve, false);
            let fraction = level.first_crossing(
                curve,
                &last,
                Start::behind(self.band, &facet.surface_frame()),
            );
            if fraction < first {
                let (point, heading) = (curve.position(fraction), curve.sample(fraction).velocity);
                if detector.contains(&facet, point) && !detector.leaves_by(&facet, point, heading) {
                    (first, self.facet) = (fraction, link.facet);
                }
            }
        }
        first
    }

    /// Where `curve` crosses the route's next surface before the fraction `other`, or infinity.
    /// A stop that is on that surface goes first, since it may be that surface itself.
    #[inline(always)]
    fn listed_before(&self, curve: &Curve<R>, other: R) -> R {
        let facet = self.detector.facet_at(self.upcoming().first_facet());
        let level = FacetLevel::new(facet.surface_frame(), curve, true);
        let ends = level.ends(curve, &curve.sample(other.min(R::ONE)));
        if other <= R::ONE && ends[1].value.abs() <= R::of(4.0) * self.band * level.scale(curve) {
            return R::INFINITY;
        }
        let start = if facet.surface_id() == self.current {
            Start::behind(self.band, &facet.surface_frame())
        } else {
            Start { touching: R::of(8.0) * self.band, ..Start::ahead(self.band) }
        };
        level.crossing(curve, ends, start, false, true).0
    }

    /// How the track meets a surface of the route that no search has found.
    #[inline(always)]
    fn unbounded_passage(&self, listed: SurfaceId, track: &Track<R>) -> Passage {
        let (facet, position) = (self.surface(), track.position());
        if facet.kind() != SurfaceKind::Portal {
            let is_hit = self.detector.surface_contains(listed, position);
            if is_hit { Passage::Hit } else { Passage::NearMiss }
        } else if self.route.searches {
            Passage::NearMiss
        } else if self.detector.leaves_by(&facet, position, track.direction() * track.sense()) {
            Passage::Leaving
        } else {
            Passage::Entering
        }
    }
}

impl<R: Real> Navigator<R> for RouteNavigator<'_, R> {
    #[inline(always)]
    fn start(&mut self, track: &mut Track<R>, portals: bool) -> Option<Passage> {
        let surface = track.start_surface();
        (self.current, self.facet, self.band) =
            (surface, surface.first_facet(), rounding_band(track.position(), R::ZERO));
        self.next =
            u32::from(surface.is_some() && self.route.surfaces.get(0) == Some(surface.index()));
        self.volumes.start(track, portals || self.has_route)
    }

    #[inline(always)]
    fn prepare(&mut self, track: &mut Track<R>) -> R {
        if self.has_route {
            self.stop_if_done(track);
            let aims = self.next < self.route.surfaces.len() || self.route.beyond.is_some();
            if aims && self.upcoming().index() >= self.detector.surface_count() {
                track.stop(Status::NoSuchSurface);
            }
            let (position, horizon) = (track.position(), self.route.horizon);
            let recedes = dot(position, track.direction()) * track.sense() > R::ZERO;
            if recedes && dot(position, position) > horizon * horizon {
                track.stop(Status::PathLimit);
            }
            self.is_inside |= self.route.searches && track.is_displaced();
        }
        if !self.is_inside || !track.is_alive() {
            return R::of(REACH);
        }
        let reach = self.volumes.prepare(track);
        self.go_on_outside(track);
        if self.is_inside { reach } else { R::of(REACH) }
    }

    #[inline(always)]
    fn next_stop(&mut self, curve: &Curve<R>) -> R {
        let other = match self.is_inside {
            true => self.volumes.next_stop(curve),
            false if self.route.searches => self.world_entry(curve),
            false => R::INFINITY,
        };
        let aims = self.has_route && self.upcoming().is_some();
        let listed = if aims { self.listed_before(curve, other) } else { R::INFINITY };
        self.at_listed = listed <= R::ONE;
        if self.at_listed { listed } else { other }
    }

    #[inline(always)]
    fn arrive(&mut self, track: &mut Track<R>, distance: R, reached: bool) -> Option<Passage> {
        let (at_listed, at_other) = (reached && self.at_listed, reached && !self.at_listed);
        let mut found = at_other.then_some(Passage::Entering);
        if self.is_inside {
            found = self.volumes.arrive(track, distance, at_other);
            self.facet = self.volumes.facet();
            self.go_on_outside(track);
        } else {
            track.displaced = at_other;
        }
        if !self.has_route {
            return found;
        }
        if distance.abs() > R::of(WIDE) * self.band {
            (self.current, self.band) =
                (SurfaceId::NONE, rounding_band(track.position(), distance));
        }
        if at_listed {
            let listed = self.upcoming();
            self.facet = listed.first_facet();
            self.volumes.remember(listed, distance != R::ZERO);
            found = Some(self.unbounded_passage(listed, track));
        }
        let passage = found?;
        let is_listed = self.surface().surface_id() == self.upcoming();
        self.is_hidden = !is_listed && !passage.has_material(track);
        if !is_listed {
            return Some(Passage::Unlisted);
        }
        (self.current, self.next) = (self.upcoming(), self.next + 1);
        self.stop_if_done(track);
        found
    }

    #[inline(always)]
    fn surface(&self) -> Facet<R> {
        self.detector.facet_at(self.facet)
    }

    #[inline(always)]
    fn confirm(&self, track: &Track<R>, crossing: &Crossing<R>) -> bool {
        if self.has_route {
            !self.is_hidden || crossing.passage == Passage::Target
        } else {
            self.volumes.confirm(track, crossing)
        }
    }
}
