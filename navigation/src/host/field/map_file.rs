//! Chooses the reader for a field map.

use std::io::Cursor;
use std::path::Path;

use navray_io::files::{self, Content, FileError, Output};
use navray_io::table::{Table, file_and_tree};

use super::{FieldMap, TableUnits, columns, covfie};

impl FieldMap {
    /// Reads a covfie file or a table of columns, as its content tells. Either may be gzipped.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, FileError> {
        Self::read_in(path, TableUnits::default())
    }

    /// The same for a table in these units. Fails if the file states others.
    pub(super) fn read_in(path: impl AsRef<Path>, units: TableUnits) -> Result<Self, FileError> {
        let path = path.as_ref();
        Content::expect(&[Content::FieldMap], path, || Self::decode(path, units))
    }

    fn decode(path: &Path, units: TableUnits) -> Result<Self, FileError> {
        if file_and_tree(path).1.is_some() {
            return columns::from_table(path, Table::open(path, &[])?, units);
        }
        let bytes = files::read(path)?;
        if Table::is_binary(&bytes) {
            columns::from_table(path, Table::from_reader(Cursor::new(bytes), path, &[])?, units)
        } else if !covfie::is_covfie(&bytes) {
            columns::parse(path, bytes, units)
        } else if units == TableUnits::default() {
            covfie::decode(path, &bytes)
        } else {
            Err(FileError::new(path, "this is a covfie file, whose units are fixed; give none"))
        }
    }

    /// Writes a covfie file. Fails unless the map is Cartesian with regular axes.
    pub fn write_cvf(&self, path: impl AsRef<Path>) -> Result<(), FileError> {
        let path = path.as_ref();
        let bytes = covfie::encode(path, self)?;
        let mut output = Output::create_as(path, &[".cvf"])?;
        output.append(&bytes)?;
        output.finish()
    }
}
