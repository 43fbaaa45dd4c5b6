//! Records that come in order, from memory or from a file.

use std::borrow::Cow;
use std::marker::PhantomData;
use std::path::Path;

use navray_core::{Pod, bytemuck};
use navray_io::files::FileError;
use navray_io::npy::{Number, Reader};
use rayon::prelude::*;

/// The records that one thread copies at a time.
const CHUNK: usize = 1 << 14;

/// Records `T`, which a file holds as numbers `N`.
#[derive(Debug)]
pub(crate) struct Rows<'a, T: Clone, N> {
    store: Store<'a, T>,
    left: usize,
    number: PhantomData<N>,
}

#[derive(Debug)]
enum Store<'a, T: Clone> {
    Memory(Cow<'a, [T]>),
    File(Reader),
}

impl<'a, T: Pod + Send + Sync, N: Number> Rows<'a, T, N> {
    pub fn of(rows: Cow<'a, [T]>) -> Self {
        Self { left: rows.len(), store: Store::Memory(rows), number: PhantomData }
    }

    pub fn open(
        path: &Path,
        count: fn(&Reader) -> Result<usize, FileError>,
    ) -> Result<Self, FileError> {
        let reader = Reader::open(path)?;
        let left = count(&reader)?;
        Ok(Self::of_file(reader, left))
    }

    pub fn of_file(reader: Reader, left: usize) -> Self {
        Self { store: Store::File(reader), left, number: PhantomData }
    }

    pub fn left(&self) -> usize {
        self.left
    }

    /// Fills `rows`, of which there are no more than are left.
    pub fn read(&mut self, rows: &mut [T]) -> Result<(), FileError> {
        match &mut self.store {
            Store::Memory(all) => {
                let next = &all[all.len() - self.left..][..rows.len()];
                if rows.len() <= CHUNK {
                    rows.copy_from_slice(next);
                } else {
                    let pairs = rows.par_chunks_mut(CHUNK).zip(next.par_chunks(CHUNK));
                    pairs.for_each(|(rows, next)| rows.copy_from_slice(next));
                }
            }
            Store::File(reader) => reader.read_into::<N>(bytemuck::cast_slice_mut(rows))?,
        }
        self.left -= rows.len();
        Ok(())
    }

    /// The next record; there must be one.
    pub fn next(&mut self) -> Result<T, FileError> {
        let mut row = [T::zeroed()];
        self.read(&mut row).map(|()| row[0])
    }
}
