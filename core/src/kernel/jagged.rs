//! Rows of different lengths in one flat array.

use core::ops::Range;

use bytemuck::Pod;
use navray_derive::DeviceCopy;

use crate::kernel::view::{View, ViewMut};

/// Read-only rows: row `i` is `items[offsets[i]..offsets[i + 1]]`.
#[repr(C)]
#[derive(Clone, Copy, Debug, DeviceCopy)]
pub struct JaggedView<'a, T: Pod> {
    /// Where each row begins, then where the last one ends.
    pub offsets: View<'a, u32>,
    /// The rows, one after another.
    pub items: View<'a, T>,
}

impl<'a, T: Pod> JaggedView<'a, T> {
    /// No rows.
    pub const EMPTY: Self = Self { offsets: View::EMPTY, items: View::EMPTY };

    /// The number of rows.
    #[inline(always)]
    pub fn rows(self) -> u32 {
        self.offsets.len().saturating_sub(1)
    }

    /// One row. Panics if there is no such row.
    #[inline(always)]
    #[track_caller]
    pub fn row(self, row: u32) -> View<'a, T> {
        self.items.slice(self.range(row))
    }

    /// Where a row lies in `items`, and so in any array with one element for each item.
    #[inline(always)]
    #[track_caller]
    pub fn range(self, row: u32) -> Range<u32> {
        self.offsets.at(row)..self.offsets.at(row + 1)
    }
}

/// Rows that a launch fills, each up to its own capacity.
///
/// A row's count goes on rising when the row is full, so the host learns the capacity that it needed.
#[repr(C)]
#[derive(Clone, Copy, Debug, DeviceCopy)]
pub struct JaggedViewMut<'a, T: Pod> {
    /// Where each row's slots begin, then where the last one's end.
    pub offsets: View<'a, u32>,
    /// How many items each row was offered.
    pub counts: ViewMut<'a, u32>,
    /// The slots of all rows.
    pub items: ViewMut<'a, T>,
}

impl<'a, T: Pod> JaggedViewMut<'a, T> {
    /// No rows.
    pub const EMPTY: Self =
        Self { offsets: View::EMPTY, counts: ViewMut::EMPTY, items: ViewMut::EMPTY };

    /// The number of rows.
    #[inline(always)]
    pub fn rows(self) -> u32 {
        self.counts.len()
    }

    /// Appends to a row that other threads may append to as well, in order of arrival.
    #[inline(always)]
    #[track_caller]
    pub fn push(self, row: u32, item: T) {
        self.put(row, self.counts.fetch_add(row, 1), item);
    }

    /// Starts a row afresh, for one thread to fill without atomics.
    #[inline(always)]
    #[track_caller]
    pub fn writer(self, row: u32) -> RowWriter<'a, T> {
        self.counts.set(row, 0);
        RowWriter { rows: self, row, count: 0 }
    }

    #[inline(always)]
    #[track_caller]
    fn put(self, row: u32, place: u32, item: T) {
        let (start, end) = (self.offsets.at(row), self.offsets.at(row + 1));
        if place < end - start {
            self.items.set(start + place, item);
        }
    }
}

/// One thread's handle on one row of a [`JaggedViewMut`].
#[derive(Debug)]
pub struct RowWriter<'a, T: Pod> {
    rows: JaggedViewMut<'a, T>,
    row: u32,
    count: u32,
}

impl<T: Pod> RowWriter<'_, T> {
    /// Appends an item, or only counts it if the row is full.
    #[inline(always)]
    pub fn push(&mut self, item: T) {
        self.rows.put(self.row, self.count, item);
        self.count += 1;
        self.rows.counts.set(self.row, self.count);
    }
}
