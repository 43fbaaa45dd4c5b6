//! Jagged rows in host memory.

use bytemuck::Pod;

use crate::kernel::jagged::JaggedView;
use crate::kernel::view::View;

/// Rows of different lengths, owned by the host.
#[derive(Clone, Debug, PartialEq)]
pub struct Jagged<T> {
    offsets: Vec<u32>,
    items: Vec<T>,
}

impl<T> Default for Jagged<T> {
    fn default() -> Self {
        Self { offsets: vec![0], items: Vec::new() }
    }
}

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
        /// Those that one task copies.
        const ROWS: usize = 256;
        let first = self.items.len();
        let mut end = first;
        self.offsets.extend(rows.iter().map(|row| {
            end += row.len();
            u32::try_from(end).expect("fewer than 2^32 items in all rows")
        }));
        self.items.reserve(end - first);
        let mut spare = &mut self.items.spare_capacity_mut()[..end - first];
        let split = |rows: &[&[T]]| spare.split_off_mut(..rows.iter().map(|row| row.len()).sum());
        let parts: Vec<_> = rows.chunks(ROWS).map_while(split).collect();
        parts.into_par_iter().zip(rows.par_chunks(ROWS)).for_each(|(mut part, rows)| {
            for row in rows {
                let (own, rest) = part.split_at_mut(row.len());
                own.write_copy_of_slice(row);
                part = rest;
            }
        });
        // SAFETY: the parts cover the items up to `end`, and each was filled by its rows.
        unsafe { self.items.set_len(end) };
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

impl<T, Row: IntoIterator<Item = T>> FromIterator<Row> for Jagged<T> {
    fn from_iter<Rows: IntoIterator<Item = Row>>(rows: Rows) -> Self {
        let mut jagged = Self::default();
        rows.into_iter().for_each(|row| jagged.push_row(row));
        jagged
    }
}
