//! Writes CSV files, formatting on all cores.

use std::path::Path;

use rayon::prelude::*;

use crate::files::{FileError, Output};
use navray_core::{Precision, Real};

/// The items that one thread formats at a time.
const CHUNK: usize = 512;

/// A CSV file being written. Like an [`Output`], it appears only when it is finished.
#[derive(Debug)]
pub struct TableWriter {
    output: Output,
    /// Text that is written while the next is formatted.
    ready: Vec<Cells>,
    /// Text that has been written, kept for its memory.
    spare: Vec<Cells>,
}

impl TableWriter {
    /// Starts the file with its header.
    pub fn create<Name: AsRef<str>>(
        path: &Path,
        columns: impl IntoIterator<Item = Name>,
    ) -> Result<Self, FileError> {
        let (mut output, mut header) = (Output::create(path)?, Cells::default());
        columns.into_iter().fold(&mut header, |header, name| header.text(name.as_ref())).end_row();
        output.append(&header.text)?;
        Ok(Self { output, ready: Vec::new(), spare: Vec::new() })
    }

    /// Appends the rows of `count` items, in order. `format` writes any number of rows for one item.
    /// A later call may report the failure to write them.
    pub fn append(
        &mut self,
        count: usize,
        format: impl Fn(usize, &mut Cells) + Sync,
    ) -> Result<(), FileError> {
        let round = 8 * rayon::current_num_threads() * CHUNK;
        for first in (0..count).step_by(round) {
            let end = count.min(first + round);
            let Self { output, ready, spare } = self;
            spare.resize_with((end - first).div_ceil(CHUNK), Cells::default);
            let fill = |(chunk, slot): (usize, &mut Cells)| {
                // Neighbouring slots share a cache line, so each is filled elsewhere.
                let mut cells = std::mem::take(slot);
                cells.text.clear();
                (first + chunk * CHUNK..end).take(CHUNK).for_each(|item| format(item, &mut cells));
                *slot = cells;
            };
            let fill_all = || spare.par_iter_mut().enumerate().for_each(fill);
            rayon::join(|| write(output, ready), fill_all).0?;
            std::mem::swap(ready, spare);
        }
        Ok(())
    }

    /// Completes the file and gives it its name.
    pub fn finish(mut self) -> Result<(), FileError> {
        write(&mut self.output, &self.ready)?;
        self.output.finish()
    }
}

fn write(output: &mut Output, chunks: &[Cells]) -> Result<(), FileError> {
    chunks.iter().try_for_each(|cells| output.append(&cells.text))
}

/// The text of some rows of a [`TableWriter`].
#[derive(Debug, Default)]
pub struct Cells {
    /// Every cell is followed by a comma, until the row's end replaces the last one.
    text: Vec<u8>,
}

impl Cells {
    /// Adds a whole number.
    pub fn integer(&mut self, value: impl Into<u64>) -> &mut Self {
        self.push(itoa::Buffer::new().format(value.into()))
    }

    /// Adds the shortest decimal that reads back as the same `R`.
    pub fn real<R: Real>(&mut self, value: R) -> &mut Self {
        let mut digits = zmij::Buffer::new();
        self.push(match R::PRECISION {
            Precision::Single => digits.format(value.to_f64() as f32),
            Precision::Double => digits.format(value.to_f64()),
        })
    }

    /// Adds a cell for each value.
    pub fn reals<R: Real>(&mut self, values: impl IntoIterator<Item = R>) -> &mut Self {
        values.into_iter().fold(self, Self::real)
    }

    /// Adds text, in quotes if it needs them.
    pub fn text(&mut self, text: &str) -> &mut Self {
        if text.contains([',', '"', '\n', '\r']) {
            self.push(&format!("\"{}\"", text.replace('"', "\"\"")))
        } else {
            self.push(text)
        }
    }

    /// Ends a row that has at least one cell.
    #[inline]
    pub fn end_row(&mut self) {
        self.text.pop();
        self.text.push(b'\n');
    }

    #[inline]
    fn push(&mut self, cell: &str) -> &mut Self {
        self.text.extend_from_slice(cell.as_bytes());
        self.text.push(b',');
        self
    }
}
