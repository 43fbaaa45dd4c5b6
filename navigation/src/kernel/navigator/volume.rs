//! The navigator that walks a detector's volumes.

use core::hint::cold_path;

use navray_core::algebra::add_scaled;
use navray_core::{DeviceCopy, Real};
use navray_geometry::SurfaceKind;
use navray_geometry::flat::{
    DetectorView, Facet, FacetId, Layout, Stock, SurfaceId, VolumeId, VolumeRecord,
};
use navray_geometry::shape::Frame;

use super::recent::Recent;
use super::roots::{FacetLevel, Level};
use super::search::{First, Shortlist, earliest};
use super::{Crossing, Navigator, Passage, WIDE, exit, rounding_band};
use crate::kernel::curve::Curve;
use crate::kernel::status::Status;
use crate::kernel::track::Track;
use crate::kernel::transport::LocalAxes;

/// How far beyond a mask a track may pass for the surface to be reported as a
/// [`Passage::NearMiss`]: `distance`, plus `sigmas` standard deviations of the track's position
/// across that edge, and at most `limit`. The track must be in a volume that the surface touches.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, DeviceCopy)]
pub struct NearMisses<R: Real = f64> {
    pub(crate) distance: R,
    pub(crate) sigmas: R,
    pub(crate) limit: R,
}

impl<R: Real> NearMisses<R> {
    /// Within a fixed distance, in mm.
    #[inline(always)]
    pub fn within(distance: R) -> Self {
        Self { distance, sigmas: R::ZERO, limit: distance }
    }

    /// Also within `sigmas` standard deviations beyond that, up to `limit` mm in all.
    #[inline(always)]
    pub fn and_sigmas(self, sigmas: R, limit: R) -> Self {
        Self { sigmas, limit, ..self }
    }
}

/// Finds every surface that a track crosses, once each and in order, by intersecting each step's
/// curve with its volume's boundary and with the surfaces in the bins that it passes.
#[derive(Clone, Debug)]
pub struct VolumeNavigator<'a, R: Real, L: Layout = Stock> {
    detector: &'a DetectorView<'a, R, L>,
    near_misses: NearMisses<R>,
    portals: bool,
    pub(crate) volume: VolumeId,
    /// The volume just left, while the portal on this side of the boundary is yet to be reported.
    pub(crate) came_from: VolumeId,
    pub(crate) recent: Recent<R>,
    goal: Goal,
    /// The number of a [`Goal::Boundary`]'s face, or its place among the volume's walls.
    side: u32,
    /// That of the goal if it is a surface, and then that of whatever was reached.
    facet: FacetId,
    /// The most that the next step may be, in mm.
    limit: R,
}

/// What a [`VolumeNavigator`] stops for.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Goal {
    Hit,
    NearMiss,
    Boundary,
    Entrance,
    /// Nothing: the step is taken again, shorter.
    Retry,
}

impl<'a, R: Real, L: Layout> VolumeNavigator<'a, R, L> {
    /// A navigator for one track.
    #[inline(always)]
    pub fn new(detector: &'a DetectorView<'a, R, L>) -> Self {
        Self {
            detector,
            near_misses: NearMisses::within(R::ZERO),
            portals: false,
            volume: VolumeId::NONE,
            came_from: VolumeId::NONE,
            recent: Recent::new(),
            goal: Goal::Hit,
            side: 0,
            facet: FacetId::NONE,
            limit: R::INFINITY,
        }
    }

    /// The same navigator, reporting near misses too.
    #[inline(always)]
    pub fn with_near_misses(self, near_misses: NearMisses<R>) -> Self {
        Self { near_misses, ..self }
    }

    /// Aims at the first surface, portals aside, up to the fraction `end` of `curve`. Returns its
    /// fraction, or infinity, unless the step is too long to tell.
    #[inline(always)]
    fn first_surface(&mut self, volume: &VolumeRecord<R>, curve: &Curve<R>, end: R) -> R {
        let (detector, last, reach) = (self.detector, curve.sample(end), self.near_misses.limit);
        let (chord, just_crossed) =
            (self.recent.chord(curve, &last, reach), self.recent.surfaces[0]);
        let ends = [chord.start, chord.start + chord.shift];
        let mut candidates = detector.candidates(volume, ends, chord.margin);
        let screen = core::convert::identity(
            #[inline(always)]
            |index: FacetId| {
                let approach = detector.approach(index, &chord);
                earliest(&approach, index.index() as i32, just_crossed)
            },
        );
        let shortlist = (candidates.clone()).fold(
            Shortlist::EMPTY,
            #[inline(always)]
            |list, index| list.with(index, screen(index)),
        );
        if shortlist.best.is_none() {
            return R::INFINITY;
        }
        let (mut index, mut first, mut second) = (shortlist.best, First::NONE, false);
        'solve: loop {
            let facet = detector.facet_at(index);
            let start = self.recent.start_on(facet.surface() as i32, &facet.surface_frame());
            let level =
                FacetLevel::new(facet.surface_frame(), curve, detector.has_frame(Frame::Line));
            let ends = level.ends(curve, &last);
            if level.may_turn_twice(curve, ends, self.recent.band) {
                return self.retry(curve);
            }
            let fraction;
            (fraction, second) = level.crossing(curve, ends, start, second, true);
            if first.yields_to(fraction) {
                first.offer(detector, (index, &facet), (fraction, curve.position(fraction)), reach);
            }
            if second {
                continue;
            }
            if !shortlist.is_settled(&first, end) {
                for next in candidates.by_ref() {
                    if next != shortlist.best && first.yields_to(screen(next) * end) {
                        index = next;
                        continue 'solve;
                    }
                }
            }
            break;
        }
        if first.fraction <= R::ONE {
            self.facet = first.facet;
            self.goal =
                if reach > R::ZERO && first.is_near_miss() { Goal::NearMiss } else { Goal::Hit };
        }
        first.fraction
    }

    /// Goes nowhere, and asks for a step half as long.
    #[inline(always)]
    fn retry(&mut self, curve: &Curve<R>) -> R {
        cold_path();
        (self.goal, self.limit) = (Goal::Retry, R::HALF * curve.length().abs());
        R::ZERO
    }

    /// The facet of the surface just reported.
    #[inline(always)]
    pub(super) fn facet(&self) -> FacetId {
        self.facet
    }

    /// The track is outside the world, and has no portal to enter by.
    #[inline(always)]
    pub(super) fn forget_volume(&mut self) {
        (self.volume, self.came_from) = (VolumeId::NONE, VolumeId::NONE);
    }

    #[inline(always)]
    pub(super) fn remember(&mut self, surface: SurfaceId, moved: bool) {
        self.recent.remember(surface.index() as i32, moved, true);
    }

    /// A point just ahead decides, so that a track on a boundary is in the volume that it heads into.
    #[inline(always)]
    pub(crate) fn locate(&mut self, track: &mut Track<R>) {
        self.recent.band = rounding_band(track.position(), R::ZERO);
        let ahead = add_scaled(
            track.position(),
            R::of(4.0) * self.recent.band * track.sense(),
            track.direction(),
        );
        match self.detector.locate(ahead, R::of(WIDE) * self.recent.band) {
            Some(volume) => (self.volume, track.volume) = (volume, volume),
            None => track.stop(if self.volume.is_none() {
                Status::OutsideWorld
            } else {
                Status::LeftWorld
            }),
        }
        track.displaced = false;
        if self.came_from == self.volume {
            self.came_from = VolumeId::NONE;
        }
    }
}

impl<R: Real, L: Layout> Navigator<R> for VolumeNavigator<'_, R, L> {
    #[inline(always)]
    fn start(&mut self, track: &mut Track<R>, portals: bool) -> Option<Passage> {
        (self.portals, self.facet) = (portals, track.start_surface().first_facet());
        self.recent.surfaces[0] = track.start_surface().index() as i32;
        track.displaced = true;
        // From between the two portals of a boundary, the other one may be yet to come.
        if track.skips_material && portals && self.facet.index() < self.detector.surface_count() {
            cold_path();
            let facet = self.surface();
            if facet.kind() == SurfaceKind::Portal {
                self.came_from = facet.volume_id();
            }
        }
        super::direct::start_passage(self.detector.surface_count(), track)
    }

    #[inline(always)]
    fn prepare(&mut self, track: &mut Track<R>) -> R {
        if track.displaced && (self.came_from.is_none() || self.volume.is_none()) {
            cold_path();
            self.locate(track);
            if !track.is_alive() {
                return R::ZERO;
            }
        }
        let volume = self.detector.volume(self.volume);
        if !self.detector.is_tube(&volume)
            && !track.displaced
            && exit::is_lost(&volume, track.position())
        {
            track.stop(Status::Lost);
        }
        core::mem::replace(&mut self.limit, R::INFINITY).min(volume.reach)
    }

    #[inline(always)]
    fn next_stop(&mut self, curve: &Curve<R>) -> R {
        self.facet = FacetId::NONE;
        if self.came_from.is_some() {
            self.goal = Goal::Entrance;
            return R::ZERO;
        }
        let volume = self.detector.volume(self.volume);
        let (exit, may_turn_twice) = if self.detector.is_tube(&volume) {
            let exit = exit::from_tube(volume.radii, volume.z, curve, self.recent.band, true);
            (self.goal, self.side) = (Goal::Boundary, exit::face(exit.at_end, exit.is_high) as u32);
            (exit.fraction, exit.unsure)
        } else {
            cold_path();
            let (fraction, place, may_turn_twice) =
                exit::from_walls(self.detector, self.volume, curve, self.recent.band);
            (self.goal, self.side) = (Goal::Boundary, place);
            (fraction, may_turn_twice)
        };
        if may_turn_twice {
            return self.retry(curve);
        }
        if !self.detector.has_surfaces(&volume) {
            return exit;
        }
        let surface = self.first_surface(&volume, curve, self.recent.just_past(curve, exit));
        if surface <= R::ONE { surface } else { exit }
    }

    #[inline(always)]
    fn arrive(&mut self, track: &mut Track<R>, distance: R, reached: bool) -> Option<Passage> {
        let (detector, position, moved) = (self.detector, track.position(), distance != R::ZERO);
        self.recent.go_on(position, distance, moved);
        let heading = track.direction() * track.sense();
        if !reached || self.goal == Goal::Retry {
            return None;
        }
        if matches!(self.goal, Goal::Hit | Goal::NearMiss) {
            self.remember(self.surface().surface_id(), moved);
            return Some(if self.goal == Goal::Hit { Passage::Hit } else { Passage::NearMiss });
        }
        if self.goal == Goal::Entrance {
            cold_path();
            let from = core::mem::replace(&mut self.came_from, VolumeId::NONE);
            self.facet = detector.entry_link(self.volume, from, position, heading).facet;
            return Some(Passage::Entering);
        }
        let link = if L::ONLY_TUBES || detector.is_tube(&detector.volume(self.volume)) {
            detector.tube_link(
                self.volume,
                exit::face(self.side & 2 != 0, self.side & 1 != 0),
                position,
            )
        } else {
            cold_path();
            let Some(wall) = detector.exit_wall(self.volume, self.side, position) else {
                track.stop(Status::Lost);
                return None;
            };
            wall
        };
        if link.neighbour.is_none() {
            track.stop(Status::LeftWorld);
        }
        self.came_from = if self.portals { self.volume } else { VolumeId::NONE };
        (self.volume, track.volume, self.facet) = (link.neighbour, link.neighbour, link.facet);
        self.portals.then_some(Passage::Leaving)
    }

    #[inline(always)]
    fn surface(&self) -> Facet<R> {
        self.detector.facet_at(self.facet)
    }

    #[inline(always)]
    fn confirm(&self, track: &Track<R>, crossing: &Crossing<R>) -> bool {
        // Short beside a module, and long beside an f32's rounding.
        const NUDGE: f64 = 0.1;
        let NearMisses { distance, sigmas, limit } = self.near_misses;
        if !(limit > distance && crossing.passage == Passage::NearMiss) {
            return true;
        }
        let (facet, position) = (&crossing.facet, track.position());
        let excess = self.detector.excess(facet, position);
        let Some(covariance) = track.covariance() else { return excess <= distance };
        let LocalAxes { units, scales, .. } =
            LocalAxes::of(&facet.surface_frame(), position, track.direction());
        let mut slopes = [R::ZERO; 2];
        for i in 0..2 {
            let nudged = self.detector.excess(facet, add_scaled(position, R::of(NUDGE), units[i]));
            slopes[i] = (nudged - excess) * scales[i] * R::of(1.0 / NUDGE);
        }
        let [a, b] = slopes;
        let variance = a * a * covariance[(0, 0)]
            + R::TWO * a * b * covariance[(0, 1)]
            + b * b * covariance[(1, 1)];
        excess <= sigmas.mul_add(variance.max(R::ZERO).sqrt(), distance)
    }
}
