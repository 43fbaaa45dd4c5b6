//! Histograms for many parameter vectors from one reading of the splines.
//!
//! Here a lane stands for two vectors and not for an event, and keeps the weights of the whole tile
//! in registers. The warp copies every segment of an entry to its scratch table, and each lane reads
//! the rows that its vectors chose. So no lane idles while an event does not respond.

use navray_core::warp::{self, LANES, Lane, Lanes, Scratch, ScratchRow};
use navray_core::{DeviceCopy, Kernel, Precision, Real, Record, Zeroable};

use crate::kernel::cubic::Cubic;
use crate::kernel::exact_sum::Sums;
use crate::kernel::fill::{Events, contribution, for_each_bin};
use crate::kernel::locate::{Point, Points};
use crate::kernel::statistic::Prediction;
use crate::kernel::tiles::{Entry, Series, Tiles};

const PER_LANE: usize = 2;
/// The most vectors in a launch.
pub const BATCH: u32 = PER_LANE as u32 * LANES;

/// The segments in the table at once. A longer spline takes several rounds.
const ROWS: u32 = 2 * ROWS_IN_FLIGHT;
/// The segments of the usual seven knots. Registers are too few for more.
const ROWS_IN_FLIGHT: u32 = 6;
const WARPS: usize = 2;

/// The last row is always 1, for the vectors whose segments belong to another round.
type Table<R> = Scratch<Cubic<R>, { ROWS as usize + 1 }, WARPS>;
type Weights<R> = [[R; LANES as usize]; PER_LANE];

/// One warp for each tile. It gives the same bits as [`Fill`](super::fill::Fill).
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct FillBatch<'a, R: Real> {
    pub tiles: Tiles<'a, R>,
    pub points: Points<'a, R>,
    pub events: Events<'a, R>,
    pub sums: Sums<'a>,
}

impl<R: Real> Kernel for FillBatch<'_, R> {
    const BLOCK_THREADS: u32 = WARPS as u32 * LANES;
    const RESIDENT_BLOCKS: u32 = if matches!(R::PRECISION, Precision::Single) { 8 } else { 4 };

    #[inline(always)]
    fn run(&self, index: u32) {
        let Some(tile) = warp::leader(index) else { return };
        let mut table = Table::new(Cubic::line(R::ONE, R::ZERO));
        let (bins, base) = self.events.of(tile);
        let mut start = [R::ZERO; LANES as usize];
        for event in 0..LANES {
            start[event as usize] = base.broadcast(event);
        }
        let mut weights = Lanes::splat([start; PER_LANE]);

        let offsets = self.tiles.entries.offsets;
        let (mut start, end) = (offsets.at(tile), offsets.at(tile + 1));
        while start < end {
            // Once this is known, no check is left between the steps that the lanes take together.
            assert!(!self.tiles.cubics.is_empty() && !self.points.all.is_empty());
            // The last lane's entry is only looked ahead to, and comes again as the first.
            let (entries, listed) = self.tiles.next_entries(start, end);
            let series = Lanes::new(|lane| self.tiles.series.at(entries[lane].series));
            let shapes = Lanes::new(|lane| Shape::of(entries[lane], series[lane]));
            let (count, mut shape) = (listed.count_ones().min(LANES - 1), shapes.broadcast(0));
            for lane in 0..count {
                let next = shapes.broadcast(lane + 1);
                self.multiply(shape, next, &mut table, &mut weights);
                shape = next;
            }
            start += count;
        }
        for_each_bin(
            &bins,
            #[inline(always)]
            |bin, members| {
                warp::each(
                    #[inline(always)]
                    |lane| self.add(bin, members, lane, &weights[lane]),
                );
            },
        );
    }
}

/// An entry, with what it needs of its series.
#[repr(C)]
#[derive(Clone, Copy, Record)]
struct Shape {
    entry: Entry,
    pitch: u32,
    /// The number of segments, above the two flags.
    segments_and_flags: u32,
}

impl Shape {
    #[inline(always)]
    fn of(entry: Entry, series: Series) -> Self {
        Self {
            entry,
            pitch: series.splines,
            segments_and_flags: series.segments << 2 | series.flags,
        }
    }

    #[inline(always)]
    fn segments(self) -> u32 {
        self.segments_and_flags >> 2
    }

    #[inline(always)]
    fn flags(self) -> u32 {
        self.segments_and_flags & 3
    }

    #[inline(always)]
    fn columns(self) -> u32 {
        if self.flags() & Series::DISTINCT == 0 { 1 } else { self.entry.mask.count_ones() }
    }
}

#[inline(always)]
fn vector_of(lane: Lane, slot: usize) -> u32 {
    slot as u32 * LANES + lane.index()
}

impl<R: Real> FillBatch<'_, R> {
    #[inline(always)]
    fn multiply(
        &self,
        shape: Shape,
        next: Shape,
        table: &mut Table<R>,
        weights: &mut Lanes<Weights<R>>,
    ) {
        let entry = shape.entry;
        let points = Lanes::new(
            #[inline(always)]
            |lane| {
                // A lane beyond the last vector takes another's point, and its sums are not kept.
                let place = entry.series * self.points.vectors;
                let point = |slot| self.points.all.at_or_last(place + vector_of(lane, slot));
                [point(0), point(1)]
            },
        );

        let mut lowest = 0;
        while lowest < shape.segments() {
            self.prefetch(next);
            self.copy(shape, lowest, table);
            // From a vote, the GPU's compiler knows that the lanes branch alike on it.
            let mask = warp::ballot(|lane| lane.is_in(entry.mask));
            weights.update(
                !0,
                #[inline(always)]
                |lane, weights| {
                    let row =
                        |point: Point<R>| table.row(point.segment().wrapping_sub(lowest).min(ROWS));
                    let [low, high] = points[lane];
                    let (rows, t) = ([row(low), row(high)], [low.t, high.t]);
                    let reader =
                        Reader { rows, t, column: 0, held: [rows[0].at(0), rows[1].at(0)] };
                    // The usual case gets code of its own, with no test for the flags.
                    match shape.flags() {
                        Series::DISTINCT => reader.multiply(mask, Series::DISTINCT, weights),
                        flags => reader.multiply(mask, flags, weights),
                    }
                },
            );
            lowest += ROWS;
        }
    }

    /// Copies an entry's segments from `lowest` on to the table, as many as fit.
    #[inline(always)]
    fn copy(&self, shape: Shape, lowest: u32, table: &mut Table<R>) {
        let (rows, columns) =
            ((shape.segments() - lowest).min(ROWS), !0 >> (LANES - shape.columns()));
        let mut done = 0;
        while done < rows {
            // All the loads start before the first store waits for one.
            let mut cubics = Lanes::splat([Cubic::zeroed(); ROWS_IN_FLIGHT as usize]);
            cubics.update(
                columns,
                #[inline(always)]
                |lane, cubics| {
                    for i in 0..ROWS_IN_FLIGHT {
                        let row =
                            shape.entry.first + (lowest + (done + i).min(rows - 1)) * shape.pitch;
                        cubics[i as usize] = self.tiles.cubics.at_or_last(row + lane.index());
                    }
                },
            );
            table.write(
                columns,
                #[inline(always)]
                |lane, column| {
                    for i in 0..ROWS_IN_FLIGHT {
                        column.set(done + i, cubics[lane][i as usize]);
                    }
                },
            );
            done += ROWS_IN_FLIGHT;
        }
    }

    /// Brings the first rows of an entry to the cache, with five lanes to a row.
    #[inline(always)]
    fn prefetch(&self, shape: Shape) {
        warp::each(
            #[inline(always)]
            |lane| {
                let row = (lane.index() / 5).min(shape.segments() - 1);
                let column = (lane.index() % 5 * 4 + 3).min(shape.columns());
                self.tiles.cubics.prefetch(shape.entry.first + row * shape.pitch + column);
            },
        );
    }

    #[inline(always)]
    fn add(&self, bin: u32, members: u32, lane: Lane, weights: &Weights<R>) {
        for slot in 0..PER_LANE {
            let (mut terms, mut squares) = ([0.0; LANES as usize], [0.0; LANES as usize]);
            for event in 0..LANES as usize {
                terms[event] = contribution(weights[slot][event], members & 1 << event != 0);
                squares[event] = terms[event] * terms[event];
            }
            let (sum, squares) = (warp::ordered_sum(terms), warp::ordered_sum(squares));
            if vector_of(lane, slot) < self.points.vectors {
                self.sums.add(bin, vector_of(lane, slot), Prediction { sum, squares });
            }
        }
    }
}

/// One lane's way along its rows of the table.
struct Reader<'a, R> {
    rows: [ScratchRow<'a, Cubic<R>>; PER_LANE],
    t: [R; PER_LANE],
    column: u32,
    /// The cubics of that column, which are read while the way leads past events that do not respond.
    held: [Cubic<R>; PER_LANE],
}

impl<R: Real> Reader<'_, R> {
    /// The weights stay in registers only if every index is a constant, so the loop is written out.
    #[inline(always)]
    fn multiply(mut self, mask: u32, flags: u32, weights: &mut Weights<R>) {
        self.multiply_eight::<0>(mask, flags, weights);
        self.multiply_eight::<8>(mask, flags, weights);
        self.multiply_eight::<16>(mask, flags, weights);
        self.multiply_eight::<24>(mask, flags, weights);
    }

    #[inline(always)]
    fn multiply_eight<const FIRST: usize>(
        &mut self,
        mask: u32,
        flags: u32,
        weights: &mut Weights<R>,
    ) {
        if mask & 0xff << FIRST == 0 {
            return;
        }
        for event in FIRST..FIRST + 8 {
            if mask & 1 << event != 0 {
                self.column += flags & Series::DISTINCT;
                for slot in 0..PER_LANE {
                    let factor = self.held[slot].at(self.t[slot]);
                    self.held[slot] = self.rows[slot].at(self.column);
                    weights[slot][event] *= Series::floor::<R>(flags).max(factor);
                }
            }
        }
    }
}
