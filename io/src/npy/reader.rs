//! Reads an array piece by piece.

use std::io::{BufRead, Cursor, ErrorKind, Read};
use std::path::{Path, PathBuf};

use crate::files::{self, FileError};
use navray_core::bytemuck;
use npyz::{NpyHeader, Order};

use super::number::{Encoding, Number};
use super::shape_text;

/// Values converted at a time.
const PIECE: usize = 1 << 16;
/// NumPy's own limit.
const HEADER_BYTES: u32 = 10_000;
/// An array of plain numbers has two.
const HEADER_BRACKETS: usize = 8;

/// An open array. One in C order streams; one in Fortran order is held in memory.
pub struct Reader {
    path: PathBuf,
    bytes: Box<dyn BufRead + Send>,
    encoding: Encoding,
    shape: Vec<usize>,
    len: usize,
    position: usize,
    may_have_labels: bool,
}

impl std::fmt::Debug for Reader {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Reader").field("path", &self.path).finish_non_exhaustive()
    }
}

impl Reader {
    /// Reads the header.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let path = path.as_ref();
        Self::of_stream(path, files::open(path)?)
    }

    /// The same for a file that may have [labels](super::Writer::append_labels) after its array.
    pub fn open_labelled(path: impl AsRef<Path>) -> Result<Self, FileError> {
        Ok(Self { may_have_labels: true, ..Self::open(path)? })
    }

    /// The shape in the header that these bytes begin with.
    pub(crate) fn shape_in(mut start: &[u8]) -> Option<Vec<usize>> {
        Some(read_header(&mut start).ok()?.shape().iter().map(|&len| len as usize).collect())
    }

    /// The label of each row, if the file has them.
    ///
    /// # Panics
    /// If values are left to read.
    pub fn into_labels(mut self) -> Result<Option<Vec<u32>>, FileError> {
        assert_eq!(self.position, self.len, "labels follow the last value");
        if self
            .bytes
            .fill_buf()
            .map_err(|cause| FileError::caused_by(&self.path, cause))?
            .is_empty()
        {
            return Ok(None);
        }
        match Self::of_stream(&self.path, self.bytes) {
            Ok(labels) if self.shape.get(..1) == Some(&labels.shape) => {
                labels.read_to_end().map(Some)
            }
            _ => {
                let cause = "more follows its array, and that is not an array of one number a row";
                Err(FileError::new(self.path, cause))
            }
        }
    }

    fn of_stream(path: &Path, mut bytes: Box<dyn BufRead + Send>) -> Result<Self, FileError> {
        let header = read_header(&mut bytes).map_err(|cause| FileError::new(path, cause))?;
        let encoding = Encoding::of(&header.dtype()).ok_or_else(|| {
            let cause = format!("found {}; expected integers or floats", header.dtype().descr());
            FileError::at(path, "dtype", cause)
        })?;
        let shape: Vec<usize> = header.shape().iter().map(|&len| len as usize).collect();
        let size = (shape.iter().try_fold(encoding.size, |size, &len| size.checked_mul(len)))
            .ok_or_else(|| FileError::at(path, "shape", format!("{shape:?} is too large")))?;
        let len = size / encoding.size;
        let mut reader = Self {
            path: path.to_owned(),
            bytes,
            encoding,
            shape,
            len,
            position: 0,
            may_have_labels: false,
        };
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

    /// The `N` of an array of photons, whose shape is `(N, 4, 4)`.
    pub fn photon_rows(&self) -> Result<usize, FileError> {
        if matches!(&*self.dtype(), "u4" | "i4") {
            let cause = "32-bit integers may be numbers or the bits of floats; save the photons with \
                         astype('f4') or view('f4')";
            return Err(FileError::at(&self.path, "dtype", cause));
        }
        self.rows_of_shape(&[4, 4])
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
            let more = PIECE.min(self.len - self.position);
            values.try_reserve(more).map_err(|_| self.no_memory())?;
            values.resize(start + more, T::zeroed());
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
            _ => FileError::caused_by(&self.path, cause),
        })?;
        self.encoding.reorder(bytes);
        Ok(())
    }

    /// This also makes gzip check its sum.
    fn expect_end(&mut self) -> Result<(), FileError> {
        let rest =
            self.bytes.fill_buf().map_err(|cause| FileError::caused_by(&self.path, cause))?;
        if rest.is_empty() || self.may_have_labels && rest[0] == 0x93 {
            Ok(())
        } else {
            Err(self.wrong_length("more"))
        }
    }

    fn wrong_length(&self, how: &str) -> FileError {
        let cause = format!("it holds {how} values than the {} of its shape", self.len);
        FileError::new(&self.path, cause)
    }

    fn no_memory(&self) -> FileError {
        FileError::new(&self.path, format!("there is no memory for its {} values", self.len))
    }

    /// Replaces the bytes by those of the same array in C order.
    fn transpose(&mut self) -> Result<(), FileError> {
        let size = self.encoding.size;
        let mut stored = Vec::new();
        let mut rest = self.bytes.by_ref().take(((self.len * size) as u64).saturating_add(1));
        rest.read_to_end(&mut stored).map_err(|cause| FileError::caused_by(&self.path, cause))?;
        if stored.len() != self.len * size {
            let how = if stored.len() < self.len * size { "fewer" } else { "more" };
            return Err(self.wrong_length(how));
        }
        let mut ordered = Vec::new();
        ordered.try_reserve_exact(stored.len()).map_err(|_| self.no_memory())?;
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

/// The library would take whatever memory a header claims, and exponential time for nested brackets.
fn read_header(bytes: &mut impl Read) -> Result<NpyHeader, String> {
    let not_npy = |cause| format!("not an npy array: {cause}");
    let mut header = Vec::new();
    let mut read_to = |len: usize, header: &mut Vec<u8>| {
        let more = len.saturating_sub(header.len()) as u64;
        bytes.by_ref().take(more).read_to_end(header).map_err(not_npy)
    };
    read_to(12, &mut header)?;
    let (start, len) = match header[..] {
        [b'P', b'K', ..] => {
            return Err("this is an npz archive; save one array with np.save".into());
        }
        [0x93, _, _, _, _, _, 1, _, a, b, ..] => (10, u32::from_le_bytes([a, b, 0, 0])),
        [0x93, _, _, _, _, _, _, _, a, b, c, d] => (12, u32::from_le_bytes([a, b, c, d])),
        _ => (0, 0),
    };
    if len > HEADER_BYTES {
        return Err(format!("its header is longer than {HEADER_BYTES} bytes, the limit"));
    }
    read_to(start + len as usize, &mut header)?;
    if header[start..].iter().filter(|byte| b"([{".contains(byte)).count() > HEADER_BRACKETS {
        return Err("its header has too many brackets for an array of plain numbers".into());
    }
    NpyHeader::from_reader(&header[..]).map_err(not_npy)
}
