//! A table of results, in the format that its file's name asks for.

use std::path::Path;

use navray_core::Real;
use navray_io::files::FileError;
use navray_io::table::{Cells, TableWriter};

/// What a column holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Id,
    Integer,
    Real,
    Text,
}

/// Takes the cells of rows, each by the method for its column's [`Kind`].
pub trait RowSink {
    fn id(&mut self, id: u64) -> &mut Self;
    /// [`NONE`](navray_geometry::flat::NONE) is written as -1.
    fn integer(&mut self, value: u32) -> &mut Self;
    fn real<R: Real>(&mut self, value: R) -> &mut Self;
    fn text(&mut self, text: &'static str) -> &mut Self;
    fn end_row(&mut self);

    fn reals<R: Real>(&mut self, values: impl IntoIterator<Item = R>) -> &mut Self {
        values.into_iter().fold(self, Self::real)
    }
}

/// Tracks that each give any number of rows.
pub trait RowSource: Sync {
    fn tracks(&self) -> usize;
    fn write(&self, track: usize, sink: &mut impl RowSink);
}

#[derive(Debug)]
pub enum Table {
    Csv(TableWriter),
    #[cfg(feature = "parquet")]
    Parquet(Box<super::parquet::ParquetWriter>),
}

impl Table {
    pub fn create(path: &Path, columns: Vec<(String, Kind)>) -> Result<Self, FileError> {
        if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("parquet")) {
            return TableWriter::create(path, columns.iter().map(|(name, _)| name)).map(Self::Csv);
        }
        #[cfg(feature = "parquet")]
        return Ok(Self::Parquet(super::parquet::ParquetWriter::create(path, columns)?.into()));
        #[cfg(not(feature = "parquet"))]
        return Err(FileError::new(path, "writing Parquet needs navray's feature `parquet`"));
    }

    #[cfg_attr(not(feature = "parquet"), allow(clippy::extra_unused_type_parameters))]
    pub fn append<R: Real>(&mut self, rows: &impl RowSource) -> Result<(), FileError> {
        match self {
            Self::Csv(table) => {
                table.append(rows.tracks(), |track, cells| rows.write(track, cells))
            }
            #[cfg(feature = "parquet")]
            Self::Parquet(table) => table.append(R::PRECISION, rows),
        }
    }

    pub fn finish(self) -> Result<(), FileError> {
        match self {
            Self::Csv(table) => table.finish(),
            #[cfg(feature = "parquet")]
            Self::Parquet(table) => table.finish(),
        }
    }
}

impl RowSink for Cells {
    fn id(&mut self, id: u64) -> &mut Self {
        Cells::integer(self, id)
    }

    fn integer(&mut self, value: u32) -> &mut Self {
        match value {
            navray_geometry::flat::NONE => Cells::text(self, "-1"),
            _ => Cells::integer(self, value),
        }
    }

    fn real<R: Real>(&mut self, value: R) -> &mut Self {
        Cells::real(self, value)
    }

    fn text(&mut self, text: &'static str) -> &mut Self {
        Cells::text(self, text)
    }

    fn end_row(&mut self) {
        Cells::end_row(self);
    }
}
