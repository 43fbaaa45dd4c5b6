//! Which surfaces a step may cross.
//!
//! Each volume has a grid whose bins list every facet that touches them. Each row of bins is stored
//! twice: in full, and then with only the facets that are new in each column. A search takes its
//! first column in full and the others' news, so it meets no facet twice in a row; a flag marks
//! those that it has met in the row before.

use navray_core::algebra::{Componentwise, Vector3, perp_squared};
use navray_core::grid::Cells;
use navray_core::lanes::{Integer, Mask, Number};
use navray_core::{JaggedView, Real, either};

use super::{Accelerators, DetectorView, FacetId, Layout, VolumeRecord};

/// The volume has only portals.
pub const EMPTY: u32 = 0;
/// One bin lists everything.
pub const LIST: u32 = 1;
/// The axes are z and the pseudo-angle.
pub const BARREL: u32 = 2;
/// The axes are r² and the pseudo-angle.
pub const DISC: u32 = 3;
/// The axes are two components of the position: add 4 times the first one's number and the second's.
pub const CARTESIAN: u32 = 16;

pub const ALSO_IN_PREVIOUS_ROW: u32 = 1 << 31;

/// Rises with phi from -1 to 3, by between 1/2 and 1 a radian, and is much cheaper.
#[inline(always)]
pub fn pseudo_angle<N: Number>(point: Vector3<N>) -> N {
    let rise = point.y * (point.x.abs() + point.y.abs()).moderate_recip();
    N::select(point.x.below(N::ZERO), N::TWO - rise, rise)
}

/// The shorter way from one pseudo-angle to another.
#[inline(always)]
pub fn pseudo_turn<N: Number>(from: N, to: N) -> N {
    let turn = to - from;
    N::select(turn.abs().above(N::TWO), turn - N::of(4.0).copysign(turn), turn)
}

#[inline(always)]
fn interval<N: Number>(a: N, b: N, margin: N) -> [N; 2] {
    let [low, high] = a.sorted(b);
    [low - margin, high + margin]
}

/// The cells that hold two values, counted on beyond the axis's ends up to `limits`.
#[inline(always)]
fn cells<N: Number>(
    axis: &Cells<N>,
    [low, high]: [N; 2],
    [least, most]: [N::Integer; 2],
) -> [N::Integer; 2] {
    let (low, high) = (axis.position(low).floor(), axis.position(high).floor());
    [low.to_integer().within(least, most), high.to_integer().within(least, most)]
}

/// A volume's search grid.
#[derive(Clone, Copy)]
pub(crate) struct SearchAxes<N: Number> {
    pub code: N::Integer,
    axes: [Cells<N>; 2],
    first_bin: N::Integer,
    outer_radius: N,
    inverse_inner_radius: N,
}

/// The bins that a step passes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Block<I> {
    /// The full list of its first column in the grid's row 0.
    pub first_list: I,
    pub more_columns: I,
    pub row_length: I,
    pub row_count: I,
    /// Its first row.
    pub row: I,
    pub rows_left: I,
}

impl<N: Number> SearchAxes<N> {
    /// From the fields of a [`VolumeRecord`].
    #[inline(always)]
    pub fn new(
        starts: [N; 2],
        densities: [N; 2],
        [code, first_bin, columns, rows]: [N::Integer; 4],
        [outer_radius, inverse_inner_radius]: [N; 2],
    ) -> Self {
        let axes = [
            Cells { min: starts[0], density: densities[0], count: columns },
            Cells { min: starts[1], density: densities[1], count: rows },
        ];
        Self { code, axes, first_bin, outer_radius, inverse_inner_radius }
    }

    /// The ranges along the two axes of a grid in x, y and z.
    #[inline(always)]
    fn cartesian(&self, [start, end]: [Vector3<N>; 2], margin: N) -> [[N; 2]; 2] {
        let int = N::Integer::splat;
        let number = self.code - int(CARTESIAN as i32);
        let first = [number.below(int(4)), number.below(int(8))];
        let second =
            number - Integer::select(first[0], int(0), Integer::select(first[1], int(4), int(8)));
        let ends = [[start.x, end.x], [start.y, end.y], [start.z, end.z]];
        let [a, b] = N::select(first[0], ends[0], N::select(first[1], ends[1], ends[2]));
        let [c, d] = N::select(
            second.below(int(1)),
            ends[0],
            N::select(second.below(int(2)), ends[1], ends[2]),
        );
        [interval(a, b, margin), interval(c, d, margin)]
    }

    /// The same for a barrel or a disc.
    #[inline(always)]
    fn round(&self, kinds: Accelerators, [start, end]: [Vector3<N>; 2], margin: N) -> [[N; 2]; 2] {
        let is_disc = N::Mask::splat(kinds.has(Accelerators::DISC))
            & self.code.equals(N::Integer::splat(DISC as i32));
        let across = either!(
            N,
            is_disc,
            {
                // Along a chord, r² sags by at most a quarter of the chord's square.
                let spread = margin * N::TWO.mul_add(self.outer_radius, margin);
                let [low, high] = interval(perp_squared(start), perp_squared(end), spread);
                [N::of(-0.25).mul_add(perp_squared(end.minus(start)), low), high]
            },
            interval(start.z, end.z, margin)
        );
        // Seen from the axis, the margin spans at most asin(margin / r) < 2 margin / r.
        let spread = (N::TWO * margin * self.inverse_inner_radius).min(N::TWO);
        let angle = pseudo_angle(start);
        [across, interval(angle, angle + pseudo_turn(angle, pseudo_angle(end)), spread)]
    }

    /// The bins within `margin` mm of the straight line between two points.
    #[inline(always)]
    pub fn block(
        &self,
        kinds: Accelerators,
        ends: [Vector3<N>; 2],
        margin: N,
    ) -> Block<N::Integer> {
        let (int, select) = (N::Integer::splat, N::Integer::select);
        let (column_count, row_count) = (self.axes[0].count, self.axes[1].count);
        // The columns are open, so their bins begin with one for underflow.
        let (mut columns, mut rows, mut row_length) = ([int(-1); 2], [int(0); 2], int(1));
        let binned = int(LIST as i32).below(self.code);
        if binned.any() {
            let is_flat = N::Mask::splat(kinds.has(Accelerators::CARTESIAN))
                & !self.code.below(int(CARTESIAN as i32));
            let [across, along] =
                either!(N, is_flat, self.cartesian(ends, margin), self.round(kinds, ends, margin));
            // An angle may be a turn beyond either end.
            let turn = select(is_flat, int(0), row_count);
            let found = [
                cells(&self.axes[0], across, [int(-1), column_count]),
                cells(&self.axes[1], along, [int(0) - turn, row_count + turn - int(1)]),
            ];
            for end in 0..2 {
                columns[end] = select(binned, found[0][end], columns[end]);
                rows[end] = select(binned, found[1][end], rows[end]);
            }
            row_length = select(binned, column_count + int(2), row_length);
        }
        let row = select(rows[0].below(row_count), rows[0], rows[0] - row_count);
        Block {
            first_list: self.first_bin + self.first_bin + columns[0] + int(1),
            more_columns: (columns[1] - columns[0]).within(int(0), int(i32::MAX)),
            row_length,
            row_count,
            row: select(rows[0].below(int(0)), rows[0] + row_count, row),
            rows_left: (rows[1] - rows[0]).within(int(0), row_count - int(1)),
        }
    }
}

impl<'a, R: Real, L: Layout> DetectorView<'a, R, L> {
    /// Whether a track can meet anything but portals in a volume.
    #[doc(hidden)]
    #[inline(always)]
    pub fn has_surfaces(&self, volume: &VolumeRecord<R>) -> bool {
        volume.grid[0] != EMPTY as i32
    }

    /// The facets, portals aside, that a curve in `volume` may cross if it stays within
    /// `margin` mm of the straight line between `ends`.
    #[inline(always)]
    pub fn candidates(
        &self,
        volume: &VolumeRecord<R>,
        ends: [Vector3<R>; 2],
        margin: R,
    ) -> Candidates<'a> {
        let VolumeRecord { grid_starts, grid_densities, grid, radii, inverse_inner_radius, .. } =
            *volume;
        let axes = SearchAxes::<R>::new(
            grid_starts,
            grid_densities,
            grid,
            [radii[1], inverse_inner_radius],
        );
        Candidates::new(self.search_bins, axes.block(L::ACCELERATORS, ends, margin))
    }
}

/// The facets in a block of bins. A long, slanted facet may come more than once.
#[derive(Clone, Debug)]
pub struct Candidates<'a> {
    bins: JaggedView<'a, u32>,
    block: Block<i32>,
    /// The flag that marks an entry as met already, after the first row.
    repeats: u32,
    entry: u32,
    /// Where the first column's full list ends, and where the other columns' news begin.
    gap: [u32; 2],
    row_end: u32,
}

impl<I: Integer> Block<I> {
    /// The lists where its present row's first column begins, and the others' news begin and end.
    #[inline(always)]
    pub fn lists(&self) -> [I; 3] {
        let full = self.first_list + (self.row + self.row) * self.row_length;
        let news = full + self.row_length + I::splat(1);
        [full, news, news + self.more_columns]
    }

    /// Goes on to the next row, and tells whether it has that.
    #[inline(always)]
    pub fn next_row(&mut self) -> I::Mask {
        let (next, zero) = (self.row + I::splat(1), I::splat(0));
        let has_more = zero.below(self.rows_left);
        self.row = I::select(next.equals(self.row_count), zero, next);
        self.rows_left = self.rows_left - I::splat(1);
        has_more
    }
}

impl<'a> Candidates<'a> {
    #[inline(always)]
    fn new(bins: JaggedView<'a, u32>, block: Block<i32>) -> Self {
        let mut candidates = Self { bins, block, repeats: 0, entry: 0, gap: [0; 2], row_end: 0 };
        candidates.open_row();
        candidates
    }

    #[inline(always)]
    fn open_row(&mut self) {
        let ([full, news, end], offsets) = (self.block.lists(), self.bins.offsets);
        (self.gap, self.row_end) = (
            [offsets.at_or_last(full as u32 + 1), offsets.at_or_last(news as u32)],
            offsets.at_or_last(end as u32),
        );
        self.go_to(offsets.at_or_last(full as u32));
    }

    #[inline(always)]
    fn next_row(&mut self) -> bool {
        if !self.block.next_row() {
            return false;
        }
        self.repeats = ALSO_IN_PREVIOUS_ROW;
        self.open_row();
        true
    }

    #[inline(always)]
    fn go_to(&mut self, entry: u32) {
        self.entry = if entry == self.gap[0] { self.gap[1] } else { entry };
    }
}

impl Iterator for Candidates<'_> {
    type Item = FacetId;

    #[inline(always)]
    fn next(&mut self) -> Option<FacetId> {
        loop {
            if self.entry < self.row_end {
                let entry = self.bins.items.at_or_last(self.entry);
                self.go_to(self.entry + 1);
                if entry & self.repeats == 0 {
                    return Some(FacetId::new(entry & !ALSO_IN_PREVIOUS_ROW));
                }
            } else if !self.next_row() {
                return None;
            }
        }
    }

    /// Plain nested loops, which a GPU runs with fewer branches than calls to `next`.
    #[inline(always)]
    fn fold<B, F: FnMut(B, FacetId) -> B>(mut self, mut state: B, mut visit: F) -> B {
        loop {
            while self.entry < self.row_end {
                let entry = self.bins.items.at_or_last(self.entry);
                self.go_to(self.entry + 1);
                if entry & self.repeats == 0 {
                    state = visit(state, FacetId::new(entry & !ALSO_IN_PREVIOUS_ROW));
                }
            }
            if !self.next_row() {
                return state;
            }
        }
    }
}
