//! Which surfaces a step may cross.
//!
//! Each volume has a grid whose bins list every facet that touches them. Each row of bins is stored
//! twice: in full, and then with only the facets that are new in each column. A search takes its
//! first column in full and the others' news, so it meets no facet twice in a row; a flag marks
//! those that it has met in the row before.

use navray_core::algebra::{Vector3, perp_squared};
use navray_core::grid::Axis;
use navray_core::{JaggedView, Real};

use super::{Accelerators, DetectorView, FacetId, Layout, VolumeId, VolumeRecord};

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
pub fn pseudo_angle<R: Real>(point: Vector3<R>) -> R {
    let rise = point.y * (point.x.abs() + point.y.abs()).moderate_recip();
    if point.x < R::ZERO { R::TWO - rise } else { rise }
}

/// The shorter way from one pseudo-angle to another.
#[inline(always)]
pub fn pseudo_turn<R: Real>(from: R, to: R) -> R {
    let turn = to - from;
    if turn.abs() > R::TWO { turn - R::of(4.0).copysign(turn) } else { turn }
}

#[inline(always)]
fn component<R: Real>(point: Vector3<R>, number: u32) -> R {
    match number & 3 {
        0 => point.x,
        1 => point.y,
        _ => point.z,
    }
}

#[inline(always)]
fn interval<R: Real>(a: R, b: R, margin: R) -> [R; 2] {
    [a.min(b) - margin, a.max(b) + margin]
}

/// The cells of a regular axis that hold two values, counted on beyond its ends up to `limits`.
#[inline(always)]
fn cells<R: Real>(axis: &Axis<R>, [low, high]: [R; 2], limits: [i32; 2]) -> [i32; 2] {
    let (low, high) = (axis.position(low).floor().to_i32(), axis.position(high).floor().to_i32());
    [low.max(limits[0]).min(limits[1]), high.max(limits[0]).min(limits[1])]
}

impl<'a, R: Real, L: Layout> DetectorView<'a, R, L> {
    /// Whether a track can meet anything but portals in a volume.
    #[doc(hidden)]
    #[inline(always)]
    pub fn has_surfaces(&self, volume: &VolumeRecord<R>) -> bool {
        volume.search != EMPTY
    }

    /// The facets, portals aside, that a curve in the volume `id` may cross if it stays within
    /// `margin` mm of the straight line from `start` to `end`.
    #[inline(always)]
    pub fn candidates(
        &self,
        id: VolumeId,
        volume: &VolumeRecord<R>,
        [start, end]: [Vector3<R>; 2],
        margin: R,
    ) -> Candidates<'a> {
        let (grid, code, kinds) =
            (self.search_grids.grid(id.index()), volume.search, L::ACCELERATORS);
        let (column_count, row_count) = (grid.axes[0].cells() as i32, grid.axes[1].cells() as i32);
        // The columns are open, so their bins begin with one for underflow.
        let (mut columns, mut rows, mut row_length) = ([-1; 2], [0; 2], 1);
        if code != LIST {
            let (across, along, row_limits) =
                if kinds.has(Accelerators::CARTESIAN) && code >= CARTESIAN {
                    let across =
                        interval(component(start, code >> 2), component(end, code >> 2), margin);
                    (
                        across,
                        interval(component(start, code), component(end, code), margin),
                        [0, row_count - 1],
                    )
                } else {
                    let across = if !kinds.has(Accelerators::DISC) || code == BARREL {
                        interval(start.z, end.z, margin)
                    } else {
                        // Along a chord, r² sags by at most a quarter of the chord's square.
                        let spread = margin * R::TWO.mul_add(volume.radii[1], margin);
                        let [low, high] = interval(perp_squared(start), perp_squared(end), spread);
                        [R::of(-0.25).mul_add(perp_squared(end - start), low), high]
                    };
                    // Seen from the axis, the margin spans at most asin(margin / r) < 2 margin / r.
                    let spread = (R::TWO * margin * volume.inverse_inner_radius).min(R::TWO);
                    let angle = pseudo_angle(start);
                    (
                        across,
                        interval(angle, angle + pseudo_turn(angle, pseudo_angle(end)), spread),
                        [-row_count, 2 * row_count - 1],
                    )
                };
            (columns, row_length) =
                (cells(&grid.axes[0], across, [-1, column_count]), column_count + 2);
            rows = cells(&grid.axes[1], along, row_limits);
        }
        let row = if rows[0] < 0 {
            rows[0] + row_count
        } else if rows[0] >= row_count {
            rows[0] - row_count
        } else {
            rows[0]
        };
        let mut candidates = Candidates {
            bins: self.search_bins,
            first_list: 2 * grid.first_bin + (columns[0] + 1) as u32,
            more_columns: (columns[1] - columns[0]).max(0) as u32,
            row_length: row_length as u32,
            row_count: row_count as u32,
            row: row as u32,
            rows_left: (rows[1] - rows[0]).max(0).min(row_count - 1) as u32,
            repeats: 0,
            entry: 0,
            gap: [0; 2],
            row_end: 0,
        };
        candidates.open_row();
        candidates
    }
}

/// The facets in a block of bins. A long, slanted facet may come more than once.
#[derive(Clone, Debug)]
pub struct Candidates<'a> {
    bins: JaggedView<'a, u32>,
    /// The full list of the block's first column in the grid's row 0.
    first_list: u32,
    more_columns: u32,
    row_length: u32,
    row_count: u32,
    row: u32,
    rows_left: u32,
    /// The flag that marks an entry as met already, after the first row.
    repeats: u32,
    entry: u32,
    /// Where the first column's full list ends, and where the other columns' news begin.
    gap: [u32; 2],
    row_end: u32,
}

impl Candidates<'_> {
    #[inline(always)]
    fn open_row(&mut self) {
        let (full, offsets) = (self.first_list + 2 * self.row * self.row_length, self.bins.offsets);
        let news = full + self.row_length + 1;
        (self.gap, self.row_end) =
            ([offsets.at(full + 1), offsets.at(news)], offsets.at(news + self.more_columns));
        self.go_to(offsets.at(full));
    }

    #[inline(always)]
    fn next_row(&mut self) -> bool {
        if self.rows_left == 0 {
            return false;
        }
        self.row = if self.row + 1 == self.row_count { 0 } else { self.row + 1 };
        (self.rows_left, self.repeats) = (self.rows_left - 1, ALSO_IN_PREVIOUS_ROW);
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
                let entry = self.bins.items.at(self.entry);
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
                let entry = self.bins.items.at(self.entry);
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
