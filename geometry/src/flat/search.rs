//! Which surfaces a step may cross.
//!
//! Each volume has a grid whose bins list every facet that touches them. An entry also tells
//! whether its facet is in the previous bin along either axis, so that a search over a block of
//! bins meets a facet once.

use navray_core::algebra::{Vector3, perp_squared};
use navray_core::grid::{BinRun, Bounds};
use navray_core::{JaggedView, Real, View};

use super::{Accelerators, DetectorView, Layout, VolumeRecord};

/// The volume has only portals.
pub const EMPTY: u32 = 0;
/// One bin lists everything.
#[cfg(feature = "std")]
pub const LIST: u32 = 1;
/// The axes are z and the pseudo-angle.
pub const BARREL: u32 = 2;
/// The axes are r² and the pseudo-angle.
pub const DISC: u32 = 3;
/// The axes are two components of the position: add 4 times the first one's number and the second's.
pub const CARTESIAN: u32 = 16;

pub const ALSO_IN_PREVIOUS_COLUMN: u32 = 1 << 31;
pub const ALSO_IN_PREVIOUS_ROW: u32 = 1 << 30;

/// Rises with phi from -1 to 3, by between 1/2 and 1 a radian, and is much cheaper.
#[inline(always)]
pub fn pseudo_angle<R: Real>(point: Vector3<R>) -> R {
    let rise = point.y / (point.x.abs() + point.y.abs());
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

impl<'a, R: Real, L: Layout> DetectorView<'a, R, L> {
    /// Whether a track can meet anything but portals in a volume.
    #[inline(always)]
    pub fn has_surfaces(&self, volume: &VolumeRecord<R>) -> bool {
        volume.search != EMPTY
    }

    /// The facets, portals aside, that a curve in volume `index` may cross if it stays within
    /// `margin` mm of the straight line from `start` to `end`.
    #[inline(always)]
    pub fn candidates(
        &self,
        index: u32,
        volume: &VolumeRecord<R>,
        [start, end]: [Vector3<R>; 2],
        margin: R,
    ) -> Candidates<'a> {
        let (grid, code, kinds) = (self.search_grids.grid(index), volume.search, L::ACCELERATORS);
        let (column_axis, no_edges) = (grid.axes[0].as_regular(Bounds::Open), View::EMPTY);
        let (mut columns, mut rows) =
            (BinRun { first: 0, count: 1 }, BinRun { first: 0, count: 1 });
        if kinds.has(Accelerators::BARREL.and(Accelerators::DISC))
            && (code == BARREL || code == DISC)
        {
            let [low, high] = if !kinds.has(Accelerators::DISC) || code == BARREL {
                interval(start.z, end.z, margin)
            } else {
                // Along a chord, r² sags by at most a quarter of the chord's square.
                let spread = margin * R::TWO.mul_add(volume.radii[1], margin);
                let [low, high] = interval(perp_squared(start), perp_squared(end), spread);
                [R::of(-0.25).mul_add(perp_squared(end - start), low), high]
            };
            columns = column_axis.bins_between(low, high, no_edges);
            // Seen from the axis, the margin spans at most asin(margin / r) < 2 margin / r.
            let spread = (R::TWO * margin * volume.inverse_inner_radius).min(R::TWO);
            let angle = pseudo_angle(start);
            let [low, high] =
                interval(angle, angle + pseudo_turn(angle, pseudo_angle(end)), spread);
            rows = grid.axes[1].as_regular(Bounds::Circular).bins_between(low, high, no_edges);
        } else if kinds.has(Accelerators::CARTESIAN) && code >= CARTESIAN {
            let [low, high] =
                interval(component(start, code >> 2), component(end, code >> 2), margin);
            columns = column_axis.bins_between(low, high, no_edges);
            let [low, high] = interval(component(start, code), component(end, code), margin);
            rows = grid.axes[1].as_regular(Bounds::Closed).bins_between(low, high, no_edges);
        }
        let mut candidates = Candidates {
            bins: self.search_bins,
            first_bin: grid.first_bin + columns.first,
            columns: columns.count,
            row_length: column_axis.bins(),
            row_count: grid.axes[1].as_regular(Bounds::Closed).bins(),
            row: rows.first,
            rows_left: rows.count,
            repeats: 0,
            entry: 0,
            second_column: 0,
            row_end: 0,
        };
        candidates.open_row();
        candidates
    }
}

/// The indices of the facets in a block of bins.
#[derive(Clone, Debug)]
pub struct Candidates<'a> {
    bins: JaggedView<'a, u32>,
    /// The block's first column in the grid's row 0.
    first_bin: u32,
    columns: u32,
    row_length: u32,
    row_count: u32,
    row: u32,
    rows_left: u32,
    /// The flags that mark an entry as met already.
    repeats: u32,
    entry: u32,
    second_column: u32,
    row_end: u32,
}

impl Candidates<'_> {
    /// A row's bins are adjacent, and so are their entries.
    #[inline(always)]
    fn open_row(&mut self) {
        let (bin, offsets) = (self.first_bin + self.row * self.row_length, self.bins.offsets);
        (self.entry, self.second_column, self.row_end) =
            (offsets.at(bin), offsets.at(bin + 1), offsets.at(bin + self.columns));
        self.rows_left -= 1;
    }
}

impl Iterator for Candidates<'_> {
    type Item = u32;

    #[inline(always)]
    fn next(&mut self) -> Option<u32> {
        loop {
            if self.entry < self.row_end {
                let entry = self.bins.items.at(self.entry);
                let repeats = self.repeats
                    | if self.entry < self.second_column { 0 } else { ALSO_IN_PREVIOUS_COLUMN };
                self.entry += 1;
                if entry & repeats == 0 {
                    return Some(entry & (ALSO_IN_PREVIOUS_ROW - 1));
                }
            } else if self.rows_left == 0 {
                return None;
            } else {
                self.row = if self.row + 1 == self.row_count { 0 } else { self.row + 1 };
                self.repeats = ALSO_IN_PREVIOUS_ROW;
                self.open_row();
            }
        }
    }
}
