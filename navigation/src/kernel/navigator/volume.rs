//! The navigator that walks a detector's volumes.

use core::hint::cold_path;

use navray_core::algebra::add_scaled;
use navray_core::{DeviceCopy, Real};
use navray_geometry::SurfaceKind;
use navray_geometry::flat::{
    DetectorView, Facet, FacetId, Layout, Stock, SurfaceId, TubeFace, VolumeId, VolumeRecord,
};
use navray_geometry::shape::Frame;

use super::roots::{FacetLevel, Level, Start, Which};
use super::{Crossing, Navigator, Passage, WIDE, exit, rounding_band};
use crate::kernel::curve::Curve;
use crate::kernel::status::Status;
use crate::kernel::track::Track;
use crate::kernel::transport::LocalAxes;

/// For how many mm a surface counts as just crossed: a grazing track is still within its band.
const RECENT: f64 = 2.0;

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
    volume: VolumeId,
    /// The volume just left, while the portal on this side of the boundary is yet to be reported.
    came_from: VolumeId,
    band: R,
    /// The surfaces crossed last, and the mm gone since.
    recent: [SurfaceId; 2],
    since_recent: R,
    /// Surfaces at one point are reported by rising index; those below this one have been.
    next_at_point: u32,
    goal: Goal,
    /// That of the goal if it is a surface, and then that of whatever was reached.
    facet: FacetId,
    /// The most that the next step may be, in mm.
    limit: R,
}

/// What a [`VolumeNavigator`] stops for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Goal {
    Hit,
    NearMiss,
    Face(TubeFace),
    /// With its place among the volume's.
    Wall(u32),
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
            band: R::ZERO,
            recent: [SurfaceId::NONE; 2],
            since_recent: R::ZERO,
            next_at_point: 0,
            goal: Goal::Hit,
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
        // A mask's excess is the larger of two distances, so it can be √2 short at a corner.
        let margin =
            R::TWO.mul_add(reach + rounding_band(last.shift, R::ZERO) + self.band, curve.sag(end));
        let chord = [curve.start(), curve.start() + last.shift];
        let mut candidates = detector.candidates(self.volume, volume, chord, margin);

        // The chord nearly always settles which candidate comes first, and only that one is solved
        // exactly. On a GPU, a warp's threads then do so together.
        let (mut index, nearest, runner_up) = candidates.clone().fold(
            (FacetId::NONE, R::INFINITY, R::INFINITY),
            #[inline(always)]
            |(best, nearest, runner_up), index| {
                let approach =
                    detector.approach(&detector.facet_at(index), curve.start(), last.shift, margin);
                let just_left = (index == self.recent[0].first_facet())
                    & approach.at_most_once
                    & (approach.earliest == R::ZERO);
                let earliest =
                    if just_left | (index == best) { R::INFINITY } else { approach.earliest };
                (
                    if earliest < nearest { index } else { best },
                    earliest.min(nearest),
                    earliest.max(nearest).min(runner_up),
                )
            },
        );
        if nearest == R::INFINITY {
            return nearest;
        }
        let (mut first, mut first_rank, mut which) = (R::INFINITY, u32::MAX, Which::First);
        loop {
            let facet = detector.facet_at(index);
            let surface = facet.surface_id();
            let start = if surface == self.recent[0] || surface == self.recent[1] {
                Start::behind(self.band, &facet)
            } else {
                Start { at_start: surface.index() >= self.next_at_point, ..Start::ahead(self.band) }
            };
            let level = FacetLevel::new(&facet, curve, detector.has_frame(Frame::Line));
            let ends = level.ends(curve, &last);
            if level.may_turn_twice(curve, ends, self.band) {
                return self.retry(curve);
            }
            let (fraction, another) = level.crossing(curve, ends, start, which);
            which = if another { Which::Second } else { Which::First };
            if fraction <= first.min(R::ONE) {
                let point = curve.position(fraction);
                let hit = detector.contains(&facet, point);
                // Ties go to the lower index, and among a surface's masks to one that is hit.
                let rank = 2 * surface.index() + u32::from(!hit);
                if (hit || reach > R::ZERO && detector.excess(&facet, point) <= reach)
                    && (fraction < first || rank < first_rank)
                {
                    (first, first_rank, self.facet) = (fraction, rank, index);
                }
            }
            if which == Which::First {
                let settled = runner_up == R::INFINITY || first < runner_up * end;
                let Some(next) = (if settled { None } else { candidates.next() }) else { break };
                index = next;
            }
        }
        if first <= R::ONE {
            self.goal =
                if reach > R::ZERO && first_rank & 1 == 1 { Goal::NearMiss } else { Goal::Hit };
        }
        first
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
        self.recent = if moved || self.recent[0].is_none() {
            [surface, self.recent[0]]
        } else {
            [self.recent[0], surface]
        };
        self.since_recent = R::ZERO;
        self.next_at_point = if moved { 0 } else { surface.index() + 1 };
    }

    /// A point just ahead decides, so that a track on a boundary is in the volume that it heads into.
    #[inline(always)]
    fn locate(&mut self, track: &mut Track<R>) {
        self.band = rounding_band(track.position(), R::ZERO);
        let ahead =
            add_scaled(track.position(), R::of(4.0) * self.band * track.sense(), track.direction());
        match self.detector.locate(ahead, R::of(WIDE) * self.band) {
            Some(volume) => (self.volume, track.volume) = (volume, volume),
            None => track.stop(if self.volume.is_none() {
                Status::OutsideWorld
            } else {
                Status::LeftWorld
            }),
        }
        track.displaced = false;
    }
}

impl<R: Real, L: Layout> Navigator<R> for VolumeNavigator<'_, R, L> {
    #[inline(always)]
    fn start(&mut self, track: &mut Track<R>, portals: bool) -> Option<Passage> {
        (self.portals, self.recent[0], self.facet) =
            (portals, track.start_surface(), track.start_surface().first_facet());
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
            if self.came_from == self.volume {
                self.came_from = VolumeId::NONE;
            }
        }
        let volume = self.detector.volume(self.volume);
        if !self.detector.is_tube(&volume)
            && !track.displaced
            && volume.tube_excess(track.position()) > R::ONE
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
            let (fraction, face, may_turn_twice) = exit::from_tube(&volume, curve, self.band);
            self.goal = Goal::Face(face);
            (fraction, may_turn_twice)
        } else {
            cold_path();
            let (fraction, place, may_turn_twice) =
                exit::from_walls(self.detector, self.volume, curve, self.band);
            self.goal = Goal::Wall(place);
            (fraction, may_turn_twice)
        };
        if may_turn_twice {
            return self.retry(curve);
        }
        if !self.detector.has_surfaces(&volume) {
            return exit;
        }
        // Search a little past the exit, so that a surface that lies in the boundary comes first.
        let end = (exit + curve.fraction_of(R::of(4.0) * self.band)).min(R::ONE);
        let surface = self.first_surface(&volume, curve, end);
        if surface <= R::ONE { surface } else { exit }
    }

    #[inline(always)]
    fn arrive(&mut self, track: &mut Track<R>, distance: R, reached: bool) -> Option<Passage> {
        let (detector, position, moved) = (self.detector, track.position(), distance != R::ZERO);
        if moved {
            // From a surface that lies in a boundary to its portal is no real move.
            if distance.abs() > R::of(WIDE) * self.band {
                self.next_at_point = 0;
            }
            self.band = rounding_band(position, distance);
            self.since_recent += distance.abs();
            if self.since_recent > R::of(RECENT) {
                self.recent = [SurfaceId::NONE; 2];
            }
        }
        let heading = track.direction() * track.sense();
        let link = match self.goal {
            _ if !reached => return None,
            Goal::Retry => return None,
            Goal::Hit | Goal::NearMiss => {
                self.remember(self.surface().surface_id(), moved);
                return Some(if self.goal == Goal::Hit { Passage::Hit } else { Passage::NearMiss });
            }
            Goal::Entrance => {
                cold_path();
                let from = core::mem::replace(&mut self.came_from, VolumeId::NONE);
                self.facet = detector.entry_link(self.volume, from, position, heading).facet;
                return Some(Passage::Entering);
            }
            Goal::Face(face) => detector.tube_link(self.volume, face, position),
            Goal::Wall(place) => {
                cold_path();
                let Some(wall) = detector.exit_wall(self.volume, place, position) else {
                    track.stop(Status::Lost);
                    return None;
                };
                wall
            }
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
        let LocalAxes { units, scales, .. } = LocalAxes::of(facet, position, track.direction());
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
