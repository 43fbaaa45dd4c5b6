//! Rows of different lengths in one flat array.

use core::ops::Range;

use crate::{DeviceCopy, Pod, View, ViewMut};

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
/// A row's count goes on rising when the row is full, so the host learns how much room it needed.
#[repr(C)]
#[derive(Clone, Copy, Debug, DeviceCopy)]
pub struct JaggedViewMut<'a, T: Pod> {
    /// Where each row's room begins, then where the last one's ends.
    pub offsets: View<'a, u32>,
    /// How many items each row was offered.
    pub counts: ViewMut<'a, u32>,
    /// The room for all rows.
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

/// Rows of different lengths, owned by the host.
#[cfg(feature = "std")]
#[derive(Clone, Debug, PartialEq)]
pub struct Jagged<T> {
    offsets: Vec<u32>,
    items: Vec<T>,
}

#[cfg(feature = "std")]
impl<T> Default for Jagged<T> {
    fn default() -> Self {
        Self { offsets: vec![0], items: Vec::new() }
    }
}

#[cfg(feature = "std")]
impl<T> Jagged<T> {
    /// Appends a row.
    ///
    /// # Panics
    /// If that makes 2^32 items or more.
    pub fn push_row(&mut self, row: impl IntoIterator<Item = T>) {
        self.items.extend(row);
        self.offsets.push(self.items.len().try_into().expect("fewer than 2^32 items in all rows"));
    }

    /// Appends rows, copying on all cores. Panics as [`push_row`](Self::push_row) does.
    pub fn push_rows(&mut self, rows: &[&[T]])
    where
        T: Copy + Send + Sync,
    {
        use rayon::prelude::*;
        let (first_row, first) = (self.rows(), self.items.len());
        let mut end = first;
        self.offsets.extend(rows.iter().map(|row| {
            end += row.len();
            u32::try_from(end).expect("fewer than 2^32 items in all rows")
        }));
        let offsets = &self.offsets[first_row..];
        let item = |row: &mut usize, index: u32| {
            if !(offsets[*row]..offsets[*row + 1]).contains(&index) {
                *row = offsets.partition_point(|&offset| offset <= index) - 1;
            }
            rows[*row][(index - offsets[*row]) as usize]
        };
        let indices = (first as u32..end as u32).into_par_iter().with_min_len(4096);
        self.items.par_extend(indices.map_init(|| 0, item));
    }

    /// Removes all rows, and keeps their memory.
    pub fn clear(&mut self) {
        self.offsets.truncate(1);
        self.items.clear();
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.offsets.len() - 1
    }

    /// One row. Panics if there is no such row.
    pub fn row(&self, row: usize) -> &[T] {
        &self.items[self.offsets[row] as usize..self.offsets[row + 1] as usize]
    }

    /// The rows in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[T]> {
        (0..self.rows()).map(|row| self.row(row))
    }

    /// Where each row begins in [`items`](Self::items), then where the last one ends.
    pub fn offsets(&self) -> &[u32] {
        &self.offsets
    }

    /// The rows, one after another.
    pub fn items(&self) -> &[T] {
        &self.items
    }

    /// A view for kernels on the CPU.
    pub fn view(&self) -> JaggedView<'_, T>
    where
        T: Pod,
    {
        JaggedView { offsets: View::new(&self.offsets), items: View::new(&self.items) }
    }
}

#[cfg(feature = "std")]
impl<T, Row: IntoIterator<Item = T>> FromIterator<Row> for Jagged<T> {
    fn from_iter<Rows: IntoIterator<Item = Row>>(rows: Rows) -> Self {
        let mut jagged = Self::default();
        rows.into_iter().for_each(|row| jagged.push_row(row));
        jagged
    }
}
