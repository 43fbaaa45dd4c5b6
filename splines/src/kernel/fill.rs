//! Weights and histogram in one pass.

use navray_core::warp::{self, LANES, Lanes};
use navray_core::{DeviceCopy, Kernel, Real, View, ViewMut};

use crate::kernel::exact_sum::Sums;
use crate::kernel::locate::Points;
use crate::kernel::statistic::Prediction;
use crate::kernel::tiles::{Tiles, WALKING_THREADS};

/// The bin of an event that is in none.
pub const NO_BIN: u32 = u32::MAX;

/// What the caller may replace at each step, in the order of the tiles and padded to whole ones.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct Events<'a, R: Real> {
    pub bins: View<'a, u32>,
    pub weights: View<'a, R>,
}

impl<R: Real> Events<'_, R> {
    /// The bins of a tile's events, and their weights before any spline.
    #[inline(always)]
    pub fn of(&self, tile: u32) -> (Lanes<u32>, Lanes<R>) {
        let places = tile * LANES..(tile + 1) * LANES;
        let (bins, weights) = (self.bins.slice(places.clone()), self.weights.slice(places));
        (
            Lanes::new(
                #[inline(always)]
                |lane| bins.at(lane.index()),
            ),
            Lanes::new(
                #[inline(always)]
                |lane| weights.at(lane.index()),
            ),
        )
    }
}

/// Hands `visit` each bin of a tile, with the mask of its events. Events are sorted by their first
/// bins, so there are few.
#[inline(always)]
pub fn for_each_bin(bins: &Lanes<u32>, mut visit: impl FnMut(u32, u32)) {
    let mut rest = warp::ballot(
        #[inline(always)]
        |lane| bins[lane] != NO_BIN,
    );
    while rest != 0 {
        let bin = bins.broadcast(rest.trailing_zeros());
        let members = warp::ballot(
            #[inline(always)]
            |lane| bins[lane] == bin,
        );
        visit(bin, members);
        rest &= !members;
    }
}

/// What an event adds to a bin: nothing unless its weight is positive. NaN is let through, so that
/// it shows in the result.
#[inline(always)]
pub fn contribution<R: Real>(weight: R, is_member: bool) -> f64 {
    (if is_member && !(weight <= R::ZERO) { weight } else { R::ZERO }).to_f64()
}

/// One warp for each tile and vector.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct Fill<'a, R: Real> {
    pub tiles: Tiles<'a, R>,
    pub points: Points<'a, R>,
    pub events: Events<'a, R>,
    pub sums: Sums<'a>,
    /// Empty, or room for the total weights that the gradient needs.
    pub totals: ViewMut<'a, R>,
}

impl<R: Real> Kernel for Fill<'_, R> {
    const BLOCK_THREADS: u32 = WALKING_THREADS;

    #[inline(always)]
    fn run(&self, index: u32) {
        let Some(job) = warp::leader(index) else { return };
        let (tile, vector) = (job / self.points.vectors, job % self.points.vectors);
        let (bins, mut weights) = self.events.of(tile);
        self.tiles.multiply(tile, &self.points, vector, &mut weights);
        if !self.totals.is_empty() {
            warp::each(
                #[inline(always)]
                |lane| self.totals.set(tile * LANES + lane.index(), weights[lane]),
            );
        }

        // The first lane of each bin keeps its sums, and then they all add at once.
        let (mut parts, mut keepers) = (Lanes::splat(Prediction::default()), 0);
        for_each_bin(
            &bins,
            #[inline(always)]
            |_, members| {
                let terms = Lanes::new(
                    #[inline(always)]
                    |lane| contribution(weights[lane], lane.is_in(members)),
                );
                let squares = Lanes::new(
                    #[inline(always)]
                    |lane| terms[lane] * terms[lane],
                );
                let part = Prediction { sum: terms.sum(), squares: squares.sum() };
                let keeper = members & members.wrapping_neg();
                parts.update(keeper, |_, kept| *kept = part);
                keepers |= keeper;
            },
        );
        warp::each_in(
            keepers,
            #[inline(always)]
            |lane| self.sums.add(bins[lane], vector, parts[lane]),
        );
    }
}
