//! The navigator that walks a detector's volumes.

use navray_core::algebra::{Vector3, add_scaled, perp};
use navray_core::{DeviceCopy, Real};
use navray_geometry::flat::{DetectorView, Layout, NONE, Stock, TubeFace, VolumeRecord};
use navray_geometry::shape::Frame;

use super::roots::{FacetLevel, Start};
use super::{Crossing, Navigator, Passage, WIDE, exit, rounding_band};
use crate::transport::LocalAxes;
use crate::{Curve, Status, Track};

/// For how many mm a surface counts as just crossed: a grazing track is still within its band.
const RECENT: f64 = 2.0;

/// How far beyond a mask a track may pass for the surface to be reported as a
/// [`Passage::NearMiss`]: `distance`, plus `sigmas` standard deviations of the track's position
/// across that edge, and at most `limit`. The track must be in a volume that the surface touches.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, DeviceCopy)]
pub struct NearMisses<R: Real = f64> {
    distance: R,
    sigmas: R,
    limit: R,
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

    #[cfg(feature = "std")]
    pub(crate) fn values(&self) -> [R; 3] {
        [self.distance, self.sigmas, self.limit]
    }
}

/// Finds every surface that a track crosses, once each and in order, by intersecting each step's
/// curve with its volume's boundary and with the surfaces in the bins that it passes.
#[derive(Clone, Debug)]
pub struct VolumeNavigator<'a, R: Real, L: Layout = Stock> {
    detector: &'a DetectorView<'a, R, L>,
    near_misses: NearMisses<R>,
    portals: bool,
    volume: u32,
    /// The volume just left, while the portal on this side of the boundary is yet to be reported.
    came_from: u32,
    band: R,
    /// The surfaces crossed last, and the mm gone since.
    recent: [u32; 2],
    since_recent: R,
    /// Surfaces at one point are reported by rising index; those below this one have been.
    next_at_point: u32,
}

/// What a [`VolumeNavigator`] stops for.
#[derive(Clone, Copy, Debug)]
pub enum Goal {
    Surface { facet: u32, missed: bool },
    Face(TubeFace),
    Wall,
    Entrance,
}

impl<'a, R: Real, L: Layout> VolumeNavigator<'a, R, L> {
    /// A navigator for one track.
    #[inline(always)]
    pub fn new(detector: &'a DetectorView<'a, R, L>) -> Self {
        Self {
            detector,
            near_misses: NearMisses::within(R::ZERO),
            portals: false,
            volume: NONE,
            came_from: NONE,
            band: R::ZERO,
            recent: [NONE; 2],
            since_recent: R::ZERO,
            next_at_point: 0,
        }
    }

    /// The same navigator, reporting near misses too.
    #[inline(always)]
    pub fn with_near_misses(self, near_misses: NearMisses<R>) -> Self {
        Self { near_misses, ..self }
    }

    /// The first surface, portals aside, up to the fraction `end` of `curve`.
    #[inline(always)]
    fn first_surface(
        &self,
        volume: &VolumeRecord<R>,
        curve: &Curve<R>,
        end: R,
    ) -> Option<(R, Goal)> {
        let (detector, last, reach) = (self.detector, curve.sample(end), self.near_misses.limit);
        // A mask's excess is the larger of two distances, so it can be √2 short at a corner.
        let margin = R::TWO.mul_add(reach + self.band, curve.sag(end));
        let (mut first, mut first_rank, mut first_facet) = (R::INFINITY, u32::MAX, NONE);
        for index in detector.candidates(
            self.volume,
            volume,
            [curve.start(), curve.start() + last.shift],
            margin,
        ) {
            let facet = detector.facet(index);
            let surface = facet.surface();
            let start = if surface == self.recent[0] || surface == self.recent[1] {
                Start::behind(self.band, &facet)
            } else {
                Start { at_start: surface >= self.next_at_point, ..Start::ahead(self.band) }
            };
            let mut missed = false;
            let crossing = FacetLevel::new(&facet, curve, detector.has_frame(Frame::Line))
                .first_crossing(
                    curve,
                    &last,
                    start,
                    #[inline(always)]
                    |fraction| {
                        let point = curve.position(fraction);
                        missed = !detector.contains(&facet, point);
                        !missed || reach > R::ZERO && detector.excess(&facet, point) <= reach
                    },
                );
            // Ties go to the lower index, and among a surface's masks to one that is hit.
            let rank = 2 * surface + u32::from(missed);
            if let Some(fraction) = crossing
                && (fraction < first || fraction == first && rank < first_rank)
            {
                (first, first_rank, first_facet) = (fraction, rank, index);
            }
        }
        (first_facet != NONE).then_some((
            first,
            Goal::Surface { facet: first_facet, missed: reach > R::ZERO && first_rank & 1 == 1 },
        ))
    }

    #[inline(always)]
    fn remember(&mut self, surface: u32, moved: bool) {
        self.recent = if moved || self.recent[0] == NONE {
            [surface, self.recent[0]]
        } else {
            [self.recent[0], surface]
        };
        self.since_recent = R::ZERO;
        if !moved {
            self.next_at_point = surface + 1;
        }
    }

    /// A point just ahead decides, so that a track on a boundary is in the volume that it heads into.
    #[inline(always)]
    fn locate(&mut self, track: &mut Track<R>) {
        self.band = rounding_band(track.position(), R::ZERO);
        let ahead =
            add_scaled(track.position(), R::of(4.0) * self.band * track.sense(), track.direction());
        match self.detector.locate(ahead, R::of(WIDE) * self.band) {
            Some(volume) => (self.volume, track.volume) = (volume, volume),
            None => track.stop(if self.volume == NONE {
                Status::OutsideWorld
            } else {
                Status::LeftWorld
            }),
        }
        track.displaced = false;
    }
}

#[inline(always)]
fn is_far_outside<R: Real>(volume: &VolumeRecord<R>, point: Vector3<R>) -> bool {
    let radius = perp(point);
    (volume.radii[0] - radius)
        .max(radius - volume.radii[1])
        .max(volume.z[0] - point.z)
        .max(point.z - volume.z[1])
        > R::ONE
}

impl<R: Real, L: Layout> Navigator<R> for VolumeNavigator<'_, R, L> {
    type Goal = Goal;

    #[inline(always)]
    fn start(&mut self, track: &mut Track<R>, portals: bool) -> Option<Crossing<R>> {
        (self.portals, self.recent[0]) = (portals, track.start_surface());
        track.displaced = true;
        super::direct::start_crossing(self.detector, track)
    }

    #[inline(always)]
    fn prepare(&mut self, track: &mut Track<R>) -> R {
        if track.displaced && self.came_from == NONE {
            self.locate(track);
            if !track.is_alive() {
                return R::ZERO;
            }
        }
        let volume = self.detector.volume(self.volume);
        if !self.detector.is_tube(&volume) && is_far_outside(&volume, track.position()) {
            track.stop(Status::Lost);
        }
        volume.reach
    }

    #[inline(always)]
    fn next_stop(&self, curve: &Curve<R>) -> Option<(R, Goal)> {
        if self.came_from != NONE {
            return Some((R::ZERO, Goal::Entrance));
        }
        let volume = self.detector.volume(self.volume);
        let exit = if self.detector.is_tube(&volume) {
            exit::from_tube(&volume, curve, self.band)
                .map(|(fraction, face)| (fraction, Goal::Face(face)))
        } else {
            exit::from_walls(self.detector, self.volume, curve, self.band)
                .map(|fraction| (fraction, Goal::Wall))
        };
        if !self.detector.has_surfaces(&volume) {
            return exit;
        }
        // Search a little past the exit, so that a surface that lies in the boundary comes first.
        let end = match exit {
            Some((fraction, _)) => {
                (fraction + curve.fraction_of(R::of(4.0) * self.band)).min(R::ONE)
            }
            None => R::ONE,
        };
        self.first_surface(&volume, curve, end).or(exit)
    }

    #[inline(always)]
    fn arrive(
        &mut self,
        track: &mut Track<R>,
        distance: R,
        goal: Option<Goal>,
    ) -> Option<Crossing<R>> {
        let (detector, position, moved) = (self.detector, track.position(), distance != R::ZERO);
        if moved {
            (self.band, self.next_at_point) = (rounding_band(position, distance), 0);
            self.since_recent += distance.abs();
            if self.since_recent > R::of(RECENT) {
                self.recent = [NONE; 2];
            }
        }
        let heading = track.direction() * track.sense();
        let (facet, passage) = match goal? {
            Goal::Surface { facet, missed } => {
                (facet, if missed { Passage::NearMiss } else { Passage::Hit })
            }
            Goal::Entrance if self.portals => {
                let from = core::mem::replace(&mut self.came_from, NONE);
                (detector.entrance(self.volume, from, position, heading).facet, Passage::Entering)
            }
            exit => {
                let door = match exit {
                    Goal::Face(face) => detector.tube_door(self.volume, face, position),
                    _ => detector.nearest_wall(self.volume, position, heading),
                };
                if door.neighbour == NONE {
                    track.stop(Status::LeftWorld);
                }
                let from = core::mem::replace(&mut self.volume, door.neighbour);
                (track.volume, self.next_at_point) = (door.neighbour, 0);
                if !self.portals {
                    return None;
                }
                self.came_from = from;
                (door.facet, Passage::Leaving)
            }
        };
        let facet = detector.facet(facet);
        if matches!(passage, Passage::Hit | Passage::NearMiss) {
            self.remember(facet.surface(), moved);
        }
        Some(Crossing::new(facet, passage))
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
