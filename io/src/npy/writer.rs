//! Writes an array piece by piece.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::marker::PhantomData;
use std::path::Path;

use crate::files::{FileError, Format, Output};
use navray_core::{Pod, bytemuck};

use super::number::Number;
use super::shape_text;

/// An array of `T` that grows by rows, and appears under its name only when it is finished.
#[derive(Debug)]
pub struct Writer<T> {
    output: Output,
    row_shape: Vec<usize>,
    length: Length,
    bytes: u64,
    /// They wait in a nameless file, and are counted.
    labels: Option<(File, u64)>,
    scalar: PhantomData<T>,
}

#[derive(Debug)]
enum Length {
    Rows(u64),
    /// The header comes first and an output cannot seek, so the values wait in a nameless file.
    Open(File),
}

impl<T: Number> Writer<T> {
    /// Starts an array of shape `(rows, row_shape...)`; `None` leaves the rows to be counted. A name
    /// that promises another format than `.npy` or `.npy.gz` is refused.
    pub fn create(
        path: impl AsRef<Path>,
        rows: Option<u64>,
        row_shape: &[usize],
    ) -> Result<Self, FileError> {
        let path = path.as_ref();
        Format::among(path, &[Format::Npy])?;
        let mut output = Output::create(path)?;
        let length = match rows {
            Some(rows) => {
                output.append(&header::<T>(rows, row_shape))?;
                Length::Rows(rows)
            }
            None => {
                Length::Open(spool_beside(path).map_err(|cause| FileError::caused_by(path, cause))?)
            }
        };
        Ok(Self {
            output,
            row_shape: row_shape.to_vec(),
            length,
            bytes: 0,
            labels: None,
            scalar: PhantomData,
        })
    }

    /// Appends values, or records that are made of them.
    pub fn append<P: Pod>(&mut self, values: &[P]) -> Result<(), FileError> {
        self.bytes += size_of_val(values) as u64;
        match &mut self.length {
            Length::Rows(_) => self.output.append(bytemuck::cast_slice(values)),
            Length::Open(spool) => (spool.write_all(bytemuck::cast_slice(values)))
                .map_err(|cause| FileError::caused_by(self.output.path(), cause)),
        }
    }

    /// Appends to a second array, of one number for each row, that follows the first in the file.
    /// NumPy's `load` gives the first, and the second when it is called again on an open file.
    pub fn append_labels(&mut self, labels: &[u32]) -> Result<(), FileError> {
        let fault = |cause| FileError::caused_by(self.output.path(), cause);
        let (spool, count) = match &mut self.labels {
            Some(labels) => labels,
            none => none.insert((spool_beside(self.output.path()).map_err(fault)?, 0)),
        };
        *count += labels.len() as u64;
        spool.write_all(bytemuck::cast_slice(labels)).map_err(fault)
    }

    /// Completes the file and gives it its name.
    pub fn finish(self) -> Result<(), FileError> {
        let Self { mut output, row_shape, length, bytes, labels, .. } = self;
        let row_bytes = (row_shape.iter().product::<usize>() * size_of::<T>()) as u64;
        let rows = match length {
            Length::Rows(rows) => rows,
            Length::Open(spool) => {
                let rows = bytes / row_bytes.max(1);
                copy(&header::<T>(rows, &row_shape), spool, &mut output)?;
                rows
            }
        };
        if rows * row_bytes != bytes {
            let cause = format!("{bytes} bytes are not {}", shape_text(rows, &row_shape));
            return Err(FileError::new(output.path(), cause));
        }
        if let Some((spool, count)) = labels {
            copy(&header::<u32>(count, &[]), spool, &mut output)?;
        }
        output.finish()
    }
}

fn copy(header: &[u8], mut values: File, output: &mut Output) -> Result<(), FileError> {
    output.append(header)?;
    let copied = values.rewind().and_then(|()| io::copy(&mut values, output));
    copied.map(drop).map_err(|cause| FileError::caused_by(output.path(), cause))
}

/// On the output's own disk if possible, since the temporary folder may be small.
fn spool_beside(path: &Path) -> io::Result<File> {
    let folder = std::path::absolute(path)?.with_file_name("");
    tempfile::tempfile_in(folder).or_else(|_| tempfile::tempfile())
}

/// Version 1.0 of the format, padded so that the values are aligned to 64 bytes.
fn header<T: Number>(rows: u64, row_shape: &[usize]) -> Vec<u8> {
    const MAGIC: &[u8] = b"\x93NUMPY\x01\x00";
    let (code, shape) = (T::CODE, shape_text(rows, row_shape));
    let fields = format!("{{'descr': '<{code}', 'fortran_order': False, 'shape': {shape}, }}");
    let before = MAGIC.len() + size_of::<u16>();
    let len = (before + fields.len() + 1).next_multiple_of(64) - before;
    [MAGIC, &(len as u16).to_le_bytes(), format!("{fields:<0$}\n", len - 1).as_bytes()].concat()
}
