//! Reads an array piece by piece.

use std::io::{BufRead, Cursor, ErrorKind, Read};
use std::path::{Path, PathBuf};

use navray_core::bytemuck;
use navray_core::files::{self, FileError};
use npyz::{NpyHeader, Order};

use super::number::Encoding;
use super::{Number, shape_text};

/// Values converted at a time.
const PIECE: usize = 1 << 16;

/// An open array. One in C order streams; one in Fortran order is held in memory.
pub struct Reader {
    path: PathBuf,
    bytes: Box<dyn BufRead + Send>,
    encoding: Encoding,
    shape: Vec<usize>,
    len: usize,
    position: usize,
}

impl std::fmt::Debug for Reader {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Reader").field("path", &self.path).finish_non_exhaustive()
    }
}

impl Reader {
    /// Reads the header.
    pub fn open(path: &Path) -> Result<Self, FileError> {
        let mut bytes = files::open(path)?;
        if bytes.fill_buf().is_ok_and(|start| start.starts_with(b"PK")) {
            return Err(FileError::new(
                path,
                "this is an npz archive; save one array with np.save",
            ));
        }
        let header = NpyHeader::from_reader(&mut bytes)
            .map_err(|cause| FileError::new(path, format!("not an npy array: {cause}")))?;
        let encoding = Encoding::of(&header.dtype()).ok_or_else(|| {
            let cause = format!("found {}; expected integers or floats", header.dtype().descr());
            FileError::at(path, "dtype", cause)
        })?;
        let shape: Vec<usize> = header.shape().iter().map(|&len| len as usize).collect();
        let size = (shape.iter().try_fold(encoding.size, |size, &len| size.checked_mul(len)))
            .ok_or_else(|| FileError::at(path, "shape", format!("{shape:?} is too large")))?;
        let len = size / encoding.size;
        let mut reader = Self { path: path.to_owned(), bytes, encoding, shape, len, position: 0 };
        if header.order() == Order::Fortran && reader.shape.len() > 1 {
            reader.transpose()?;
        }
        Ok(reader)
    }

    /// The file's name.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The length of each axis.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// NumPy's name for the stored scalar, such as `f4`.
    pub fn dtype(&self) -> String {
        self.encoding.code()
    }

    /// The `N` of a shape that must be `(N, row_shape...)`.
    pub fn rows_of_shape(&self, row_shape: &[usize]) -> Result<usize, FileError> {
        let found = match self.shape.split_first() {
            Some((&rows, rest)) if rest == row_shape => return Ok(rows),
            Some((rows, rest)) => shape_text(rows, rest),
            None => "one number".to_owned(),
        };
        let cause = format!("found {found}; expected {}", shape_text("N", row_shape));
        Err(FileError::at(&self.path, "shape", cause))
    }

    /// Fills `values` with the next ones in C order. Values stored as `T` keep every bit.
    ///
    /// # Panics
    /// If the shape has fewer left.
    pub fn read_into<T: Number>(&mut self, values: &mut [T]) -> Result<(), FileError> {
        assert!(values.len() <= self.len - self.position, "read past the end of an array");
        if self.encoding.is::<T>() {
            self.fill(bytemuck::cast_slice_mut(values))?;
            self.position += values.len();
        } else {
            values.chunks_mut(PIECE).try_for_each(|piece| self.convert(piece))?;
        }
        if self.position == self.len { self.expect_end() } else { Ok(()) }
    }

    /// All the values that are left.
    pub fn read_to_end<T: Number>(mut self) -> Result<Vec<T>, FileError> {
        // Memory grows with what the file holds, whatever its header claims.
        let mut values = Vec::new();
        while self.position < self.len {
            let start = values.len();
            values.resize(start + PIECE.min(self.len - self.position), T::zeroed());
            self.read_into(&mut values[start..])?;
        }
        Ok(values)
    }

    fn convert<T: Number>(&mut self, values: &mut [T]) -> Result<(), FileError> {
        let mut bytes = vec![0; values.len() * self.encoding.size];
        self.fill(&mut bytes)?;
        for (value, stored) in values.iter_mut().zip(bytes.chunks_exact(self.encoding.size)) {
            *value = self.encoding.convert(stored).map_err(|found| {
                let cause = format!("{found} is not a {}", std::any::type_name::<T>());
                FileError::at(&self.path, format!("value {}", self.position), cause)
            })?;
            self.position += 1;
        }
        Ok(())
    }

    fn fill(&mut self, bytes: &mut [u8]) -> Result<(), FileError> {
        self.bytes.read_exact(bytes).map_err(|cause| match cause.kind() {
            ErrorKind::UnexpectedEof => self.wrong_length("fewer"),
            _ => FileError::new(&self.path, cause),
        })?;
        self.encoding.reorder(bytes);
        Ok(())
    }

    /// This also makes gzip check its sum.
    fn expect_end(&mut self) -> Result<(), FileError> {
        let rest = self.bytes.fill_buf().map_err(|cause| FileError::new(&self.path, cause))?;
        if rest.is_empty() { Ok(()) } else { Err(self.wrong_length("more")) }
    }

    fn wrong_length(&self, how: &str) -> FileError {
        let cause = format!("it holds {how} values than the {} of its shape", self.len);
        FileError::new(&self.path, cause)
    }

    /// Replaces the bytes by those of the same array in C order.
    fn transpose(&mut self) -> Result<(), FileError> {
        let size = self.encoding.size;
        let mut stored = Vec::new();
        self.bytes.read_to_end(&mut stored).map_err(|cause| FileError::new(&self.path, cause))?;
        if stored.len() != self.len * size {
            let how = if stored.len() < self.len * size { "fewer" } else { "more" };
            return Err(self.wrong_length(how));
        }
        let mut ordered = Vec::with_capacity(stored.len());
        for mut rest in 0..self.len {
            let mut place = 0;
            for &len in self.shape.iter().rev() {
                (place, rest) = (place * len + rest % len, rest / len);
            }
            ordered.extend_from_slice(&stored[place * size..][..size]);
        }
        self.bytes = Box::new(Cursor::new(ordered));
        Ok(())
    }
}
