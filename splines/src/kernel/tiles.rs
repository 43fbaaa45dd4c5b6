//! Splines as the kernels see them.
//!
//! The splines of one parameter that have the same knots form a *series*. One value of the
//! parameter picks one segment for all of them, so a series is stored as \[segment\]\[spline\] and a
//! step reads only the row it needs. Events come in *tiles* of 32, one for each lane of a warp. A
//! tile lists an *entry* for each series that any of its events responds to, so that time and
//! memory follow the number of splines however sparse they are.

use core::ops::Range;

use navray_core::warp::{LANES, Lanes, Packed};
use navray_core::{DeviceCopy, JaggedView, Real, Record, View, Zeroable};

use crate::kernel::cubic::Cubic;
use crate::kernel::locate::Points;

#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Record)]
pub struct Series {
    /// The length of a row.
    pub splines: u32,
    pub segments: u32,
    pub flags: u32,
    pub parameter: u32,
}

impl Series {
    /// Each event of an entry has a spline of its own. Without this flag they share one.
    pub const DISTINCT: u32 = 1;
    /// A negative weight counts as 0.
    pub const FLOORED: u32 = 2;

    /// The lowest weight. `floor.max(weight)` leaves NaN as it is.
    #[inline(always)]
    pub fn floor<R: Real>(flags: u32) -> R {
        if flags & Self::FLOORED != 0 { R::ZERO } else { -R::INFINITY }
    }
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Record)]
pub struct Entry {
    /// Which of the tile's events respond.
    pub mask: u32,
    /// The place of their first cubic in the row of segment 0.
    pub first: u32,
    pub series: u32,
}

#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct Tiles<'a, R: Real> {
    /// A row for each tile.
    pub entries: JaggedView<'a, Entry>,
    pub series: View<'a, Series>,
    pub cubics: View<'a, Cubic<R>>,
}

/// The cubics of one entry at one parameter vector.
#[derive(Clone, Copy)]
pub struct Response<'a, R> {
    pub cubics: Packed<'a, Cubic<R>>,
    /// Where to evaluate them.
    pub t: R,
    pub floor: R,
}

impl<R: Real> Response<'_, R> {
    /// Each event's factor; 1 if it does not respond.
    #[inline(always)]
    pub fn factors(&self) -> Lanes<R> {
        self.cubics.map(
            R::ONE,
            #[inline(always)]
            |_, cubic| self.floor.max(cubic.at(self.t)),
        )
    }
}

/// An entry whose segment is known, in the terms of [`Packed::load`].
#[repr(C)]
#[derive(Clone, Copy, Record)]
struct Located {
    first: u32,
    mask: u32,
    advance: u32,
}

/// How many entries a warp loads before it uses the first. Fewer leave the GPU's memory idle, and
/// more take the registers of other warps.
pub const IN_FLIGHT: usize = if cfg!(target_arch = "nvptx64") { 4 } else { 1 };

/// The block size of the kernels that walk. Small blocks leave the least idle at the end.
pub const WALKING_THREADS: u32 = 2 * LANES;

impl<'a, R: Real> Tiles<'a, R> {
    /// Up to 32 entries from `start` on, one in each lane, and the mask of those lanes.
    #[inline(always)]
    pub fn next_entries(&self, start: u32, end: u32) -> (Lanes<Entry>, u32) {
        let (mut entries, listed) =
            (Lanes::splat(Entry::zeroed()), !0 >> (LANES - (end - start).min(LANES)));
        entries.update(listed, |lane, own| *own = self.entries.items.at(start + lane.index()));
        (entries, listed)
    }

    /// Hands `visit` a tile's entries in order, in groups, with their numbers among all entries. The
    /// last group is filled up with entries that no event responds to.
    #[inline(always)]
    pub fn walk(
        &self,
        tile: u32,
        points: &Points<'_, R>,
        vector: u32,
        mut visit: impl FnMut(Range<u32>, &[Response<'a, R>; IN_FLIGHT]),
    ) {
        let (mut start, end) = (self.entries.offsets.at(tile), self.entries.offsets.at(tile + 1));
        while start < end {
            // Each lane looks up one entry, so that these dependent reads are made 32 at a time.
            let (entries, listed) = self.next_entries(start, end);
            let mut found = Lanes::splat((Located::zeroed(), [R::ZERO; 2]));
            found.update(
                listed,
                #[inline(always)]
                |lane, own| {
                    let Entry { mask, first, series } = entries[lane];
                    let (point, Series { splines, flags, .. }) =
                        (points.at(series, vector), self.series.at(series));
                    let advance = if flags & Series::DISTINCT != 0 { mask } else { 0 };
                    let located =
                        Located { first: first + point.segment() * splines, mask, advance };
                    *own = (located, [point.t, Series::floor(flags)]);
                },
            );
            let (located, arguments) =
                (Lanes::new(|lane| found[lane].0), Lanes::new(|lane| found[lane].1));

            let (mut next, count) = (0, listed.count_ones());
            while next < count {
                let mut responses = [self.load(located.broadcast(next)); IN_FLIGHT];
                for i in 0..IN_FLIGHT {
                    if i > 0 {
                        responses[i] = self.load(located.broadcast(next + i as u32));
                    }
                }
                for i in 0..IN_FLIGHT {
                    [responses[i].t, responses[i].floor] = arguments.broadcast(next + i as u32);
                }
                visit(start + next..start + count.min(next + IN_FLIGHT as u32), &responses);
                next += IN_FLIGHT as u32;
            }
            start += count;
        }
    }

    #[inline(always)]
    fn load(&self, Located { first, mask, advance }: Located) -> Response<'a, R> {
        Response {
            cubics: Packed::load(self.cubics, first, mask, advance),
            t: R::ZERO,
            floor: R::ZERO,
        }
    }

    /// Multiplies each event's weight by its splines.
    #[inline(always)]
    pub fn multiply(&self, tile: u32, points: &Points<'_, R>, vector: u32, weights: &mut Lanes<R>) {
        self.walk(
            tile,
            points,
            vector,
            #[inline(always)]
            |_, responses| {
                for i in 0..IN_FLIGHT {
                    let factors = responses[i].factors();
                    *weights = Lanes::new(|lane| weights[lane] * factors[lane]);
                }
            },
        );
    }
}
