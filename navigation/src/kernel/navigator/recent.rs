//! What a navigator remembers, so that it reports no crossing twice.

use navray_core::algebra::Vector3;
use navray_core::lanes::{Integer, Mask, Number};
use navray_geometry::flat::{Chord, NONE, SurfaceFrame};

use super::roots::Start;
use super::{WIDE, rounding_band};
use crate::kernel::curve::{Curve, Sample};

/// For how many mm a surface counts as just crossed: a grazing track is still within its band.
const RECENT: f64 = 2.0;

#[derive(Clone, Copy, Debug)]
pub struct Recent<N: Number> {
    /// See [`rounding_band`].
    pub band: N,
    /// The surfaces crossed last, and the mm gone since.
    pub surfaces: [N::Integer; 2],
    since: N,
    /// Surfaces at one point are reported by rising index; those below this one have been.
    next_at_point: N::Integer,
}

impl<N: Number> Recent<N> {
    #[inline(always)]
    pub fn new() -> Self {
        let int = N::Integer::splat;
        Self {
            band: N::ZERO,
            surfaces: [int(NONE as i32); 2],
            since: N::ZERO,
            next_at_point: int(0),
        }
    }

    #[inline(always)]
    pub fn insert(&mut self, lane: usize, one: &Recent<N::Scalar>) {
        self.band.set_lane(lane, one.band);
        self.surfaces[0].set_lane(lane, one.surfaces[0]);
        self.surfaces[1].set_lane(lane, one.surfaces[1]);
        self.since.set_lane(lane, one.since);
        self.next_at_point.set_lane(lane, one.next_at_point);
    }

    /// Each lane gets what the lane that `sources` names there remembers.
    #[cfg(feature = "std")]
    #[inline(always)]
    pub fn permuted(&self, sources: N::Integer) -> Self
    where
        N: navray_core::lanes::Wide,
    {
        let [last, earlier] = self.surfaces;
        Self {
            band: self.band.permuted(sources),
            surfaces: [N::permuted_integers(last, sources), N::permuted_integers(earlier, sources)],
            since: self.since.permuted(sources),
            next_at_point: N::permuted_integers(self.next_at_point, sources),
        }
    }

    /// What stands in for `curve` up to `last`, when surfaces within `reach` mm of it count.
    #[inline(always)]
    pub fn chord(&self, curve: &Curve<N>, last: &Sample<N>, reach: N) -> Chord<N> {
        // A mask's excess is the larger of two distances, so it can be √2 short at a corner.
        let slack = reach + rounding_band(last.shift, N::ZERO) + self.band;
        Chord {
            start: curve.start(),
            shift: last.shift,
            margin: N::TWO.mul_add(slack, curve.sag(last.fraction)),
        }
    }

    /// A fraction of `curve` a little past its `exit`, so that a surface that lies in the boundary
    /// comes first.
    #[inline(always)]
    pub fn just_past(&self, curve: &Curve<N>, exit: N) -> N {
        (exit + curve.fraction_of(N::of(4.0) * self.band)).min(N::ONE)
    }

    /// How to treat the surface with this index if a step starts on it.
    #[inline(always)]
    pub fn start_on(&self, index: N::Integer, surface: &SurfaceFrame<N>) -> Start<N> {
        let behind = index.equals(self.surfaces[0]) | index.equals(self.surfaces[1]);
        Start {
            band: self.band,
            touching: N::select(behind, Start::behind(self.band, surface).touching, self.band),
            at_start: !behind & !index.below(self.next_at_point),
        }
    }

    /// The lanes that have `moved` are now at `position`, after `distance` mm.
    #[inline(always)]
    pub fn go_on(&mut self, position: Vector3<N>, distance: N, moved: N::Mask) {
        if !moved.any() {
            return;
        }
        let (int, select) = (N::Integer::splat, N::Integer::select);
        // From a surface that lies in a boundary to its portal is no real move.
        let is_far = moved & distance.abs().above(N::of(WIDE) * self.band);
        self.next_at_point = select(is_far, int(0), self.next_at_point);
        let now = [rounding_band(position, distance), self.since + distance.abs()];
        [self.band, self.since] = N::select(moved, now, [self.band, self.since]);
        let forgets = moved & self.since.above(N::of(RECENT));
        for surface in &mut self.surfaces {
            *surface = select(forgets, int(NONE as i32), *surface);
        }
    }

    /// The lanes that are `wanted` have crossed `surface`, and may have `moved` to get there.
    #[inline(always)]
    pub fn remember(&mut self, surface: N::Integer, moved: N::Mask, wanted: N::Mask) {
        let (int, select, [last, earlier]) = (N::Integer::splat, N::Integer::select, self.surfaces);
        let leads = moved | last.equals(int(NONE as i32));
        self.surfaces = [
            select(wanted & leads, surface, last),
            select(wanted, select(leads, last, surface), earlier),
        ];
        self.since = N::select(wanted, N::ZERO, self.since);
        self.next_at_point =
            select(wanted, select(moved, int(0), surface + int(1)), self.next_at_point);
    }
}
