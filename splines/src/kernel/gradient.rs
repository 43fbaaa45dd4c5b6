//! The derivatives of the likelihood, by a second pass over the splines.

use core::ops::Range;

use navray_core::warp::{self, LANES, Lanes};
use navray_core::{DeviceCopy, JaggedView, Kernel, Real, View, ViewMut};

use crate::kernel::fill::{Events, NO_BIN};
use crate::kernel::locate::Points;
use crate::kernel::statistic::Prediction;
use crate::kernel::tiles::{IN_FLIGHT, Response, Tiles, WALKING_THREADS};

/// One warp for each tile, at a single vector.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct Differentiate<'a, R: Real> {
    pub tiles: Tiles<'a, R>,
    pub points: Points<'a, R>,
    pub events: Events<'a, R>,
    /// The events' total weights, from [`Fill`](super::fill::Fill).
    pub totals: View<'a, R>,
    /// From [`Compare`](super::compare::Compare).
    pub slopes: View<'a, Prediction>,
    /// What each entry adds to the derivative by its parameter.
    pub terms: ViewMut<'a, R>,
}

impl<R: Real> Kernel for Differentiate<'_, R> {
    const BLOCK_THREADS: u32 = WALKING_THREADS;

    #[inline(always)]
    fn run(&self, index: u32) {
        let Some(job) = warp::leader(index) else { return };
        // The first pass left its last tiles in the cache.
        let tile = self.tiles.entries.rows() - 1 - job;
        let (bins, base) = self.events.of(tile);
        let totals = Lanes::new(
            #[inline(always)]
            |lane| self.totals.at(tile * LANES + lane.index()),
        );
        // The likelihood's derivative by the logarithm of each event's weight.
        let pulls = Lanes::new(
            #[inline(always)]
            |lane| {
                let weight = totals[lane].to_f64();
                if bins[lane] == NO_BIN || weight <= 0.0 {
                    return R::ZERO;
                }
                let by = self.slopes.at(bins[lane]);
                R::of(weight * Real::mul_add(2.0 * weight, by.squares, by.sum))
            },
        );
        self.tiles.walk(
            tile,
            &self.points,
            0,
            #[inline(always)]
            |entries, responses| {
                let mut terms = [Lanes::splat(R::ZERO); IN_FLIGHT];
                for i in 0..IN_FLIGHT {
                    let Response { ref cubics, t, .. } = responses[i];
                    terms[i] = cubics.map(
                        R::ZERO,
                        #[inline(always)]
                        |lane, cubic| {
                            // An event with a factor of 0 has no pull, and must not give 0 / 0.
                            let factor = cubic.at(t);
                            pulls[lane]
                                * (cubic.slope(t) / if factor == R::ZERO { R::ONE } else { factor })
                        },
                    );
                }
                Self::for_each_sum(entries, terms, |entry, term| self.terms.set(entry, term));
            },
        );

        let vanished = warp::ballot(
            #[inline(always)]
            |lane| totals[lane] == R::ZERO && base[lane] != R::ZERO && bins[lane] != NO_BIN,
        );
        if vanished != 0 {
            self.add_vanished(tile, vanished, &bins, &base);
        }
    }
}

impl<R: Real> Differentiate<'_, R> {
    /// Adds the events whose weight is 0 because just one factor is, by leaving that one out of the
    /// product. The histogram has a kink there, and the derivative is the one from above: an event
    /// counts if a larger value of the parameter would give it a positive weight.
    #[inline(always)]
    fn add_vanished(&self, tile: u32, vanished: u32, bins: &Lanes<u32>, base: &Lanes<R>) {
        // The product of each event's other factors, and how many were left out.
        let mut rests = Lanes::new(|lane| [base[lane], R::ZERO]);
        self.tiles.walk(
            tile,
            &self.points,
            0,
            #[inline(always)]
            |_, responses| {
                for i in 0..IN_FLIGHT {
                    let factors = responses[i].factors();
                    rests.update(vanished, |lane, [rest, zeros]| match factors[lane] == R::ZERO {
                        true => *zeros += R::ONE,
                        false => *rest *= factors[lane],
                    });
                }
            },
        );
        self.tiles.walk(
            tile,
            &self.points,
            0,
            #[inline(always)]
            |entries, responses| {
                let mut terms = [Lanes::splat(R::ZERO); IN_FLIGHT];
                for i in 0..IN_FLIGHT {
                    let Response { ref cubics, t, floor } = responses[i];
                    let slopes = cubics.map(
                        R::ZERO,
                        #[inline(always)]
                        |_, cubic| {
                            if cubic.at(t) == R::ZERO { floor.max(cubic.slope(t)) } else { R::ZERO }
                        },
                    );
                    terms[i].update(vanished, |lane, term| {
                        let [rest, zeros] = rests[lane];
                        if zeros == R::ONE && rest * slopes[lane] > R::ZERO {
                            *term = rest * slopes[lane] * R::of(self.slopes.at(bins[lane]).sum);
                        }
                    });
                }
                Self::for_each_sum(entries, terms, |entry, term| {
                    self.terms.set(entry, self.terms.at(entry) + term)
                });
            },
        );
    }

    /// Has one lane call `keep` for each entry, with the sum of that entry's terms.
    #[inline(always)]
    fn for_each_sum(entries: Range<u32>, terms: [Lanes<R>; IN_FLIGHT], keep: impl Fn(u32, R)) {
        const SPACING: u32 = LANES / IN_FLIGHT as u32;
        const KEEPERS: u32 = (u32::MAX as u64 / ((1 << SPACING) - 1)) as u32;
        let sums = Lanes::sums(terms);
        warp::each_in(KEEPERS, |lane| {
            let entry = entries.start + lane.index() / SPACING;
            if entry < entries.end {
                keep(entry, sums[lane]);
            }
        });
    }
}

/// One warp for each group of entries. A group belongs to one parameter.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct Collect<'a, R: Real> {
    pub groups: JaggedView<'a, u32>,
    pub terms: View<'a, R>,
    /// One for each group, which the host adds up.
    pub subtotals: ViewMut<'a, f64>,
}

impl<R: Real> Collect<'_, R> {
    /// The most entries in a group.
    pub const GROUP: usize = 32 * LANES as usize;
}

impl<R: Real> Kernel for Collect<'_, R> {
    const BLOCK_THREADS: u32 = LANES;

    #[inline(always)]
    fn run(&self, index: u32) {
        let Some(group) = warp::leader(index) else { return };
        let entries = self.groups.row(group);
        let sums = Lanes::new(
            #[inline(always)]
            |lane| {
                // Reading on past the end, where the last entry is not counted again, lets all the
                // loads start at once.
                let mut sum = 0.0;
                for round in 0..Self::GROUP as u32 / LANES {
                    let place = round * LANES + lane.index();
                    let term = self.terms.at_or_last(entries.at_or_last(place));
                    sum += if place < entries.len() { term.to_f64() } else { 0.0 };
                }
                sum
            },
        );
        let subtotal = sums.sum();
        warp::each_in(1, |_| self.subtotals.set(group, subtotal));
    }
}
