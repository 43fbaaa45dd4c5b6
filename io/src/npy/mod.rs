//! NumPy's `.npy` arrays. Any integers or floats are read, in either byte order, in C or Fortran
//! order, gzipped or not. Arrays are written little-endian in C order.

mod number;
mod reader;
mod writer;

use std::path::Path;

use crate::files::FileError;

pub use self::number::Number;
pub use self::reader::Reader;
pub use self::writer::Writer;

/// A whole array.
#[derive(Clone, Debug, PartialEq)]
pub struct Array<T> {
    /// The length of each axis.
    pub shape: Vec<usize>,
    /// The values in C order.
    pub values: Vec<T>,
}

/// Reads an array of any shape. Floats are rounded to a float `T`; a value that an integer `T`
/// cannot hold is an error.
pub fn read<T: Number>(path: impl AsRef<Path>) -> Result<Array<T>, FileError> {
    let reader = Reader::open(path)?;
    Ok(Array { shape: reader.shape().to_vec(), values: reader.read_to_end()? })
}

/// Reads an array of shape `(N, row_shape...)` as `N` rows of `LEN` values.
pub fn read_rows<T: Number, const LEN: usize>(
    path: impl AsRef<Path>,
    row_shape: &[usize],
) -> Result<Vec<[T; LEN]>, FileError> {
    assert_eq!(row_shape.iter().product::<usize>(), LEN, "the shape of a row");
    let reader = Reader::open(path)?;
    reader.rows_of_shape(row_shape)?;
    Ok(reader.read_to_end::<T>()?.as_chunks().0.to_vec())
}

/// Writes `values` as an array of this shape, which has at least one axis.
pub fn write<T: Number>(
    path: impl AsRef<Path>,
    shape: &[usize],
    values: &[T],
) -> Result<(), FileError> {
    let mut writer = Writer::<T>::create(path, Some(shape[0] as u64), &shape[1..])?;
    writer.append(values)?;
    writer.finish()
}

/// A shape as Python prints it, after a first axis.
fn shape_text(first: impl ToString, rest: &[usize]) -> String {
    let rest: String = rest.iter().map(|len| format!(", {len}")).collect();
    format!("({}{})", first.to_string(), if rest.is_empty() { "," } else { &rest })
}
