//! Reads one column, a batch of rows at a time.

use std::collections::VecDeque;
use std::sync::Arc;

use parquet::basic::ConvertedType::{UINT_8, UINT_16, UINT_32, UINT_64};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl, get_column_reader};
use parquet::data_type::{ByteArray, DataType};
use parquet::errors::Result as ParquetResult;
use parquet::file::metadata::ParquetMetaData;

use super::guard::{damaged, guarded, refusal};
use super::pages::Pages;
use crate::source::{Fault, Source, Value, Values};

/// Few, since a table may have thousands of columns.
const BATCH_ROWS: usize = 256;

pub struct Column {
    file: Arc<ParquetMetaData>,
    /// Its place in each row group.
    leaf: usize,
    next_group: usize,
    /// Of the current row group, with the number of rows that it has yet to give.
    reader: Option<Box<ColumnReader>>,
    rows: usize,
    cells: VecDeque<Value>,
    /// One for each of the `cells` that is text.
    texts: VecDeque<ByteArray>,
}

impl Column {
    pub fn new(file: Arc<ParquetMetaData>, leaf: usize) -> Self {
        let (cells, texts) = Default::default();
        Self { file, leaf, next_group: 0, reader: None, rows: 0, cells, texts }
    }

    fn read_batch(&mut self, source: &Source) -> ParquetResult<()> {
        let about = self.file.file_metadata().schema_descr().column(self.leaf);
        let too_short = || refusal(damaged("the column ends too soon"));
        while self.rows == 0 {
            let group = self.file.row_groups().get(self.next_group).ok_or_else(too_short)?;
            (self.rows, self.next_group) = (group.num_rows().try_into()?, self.next_group + 1);
            let pages = Pages::new(source, group.column(self.leaf), self.rows)?;
            self.reader = Some(Box::new(get_column_reader(about.clone(), Box::new(pages))));
        }
        let is_unsigned = [UINT_8, UINT_16, UINT_32, UINT_64].contains(&about.converted_type());
        let (rows, cells) = (self.rows.min(BATCH_ROWS), &mut self.cells);
        match self.reader.as_deref_mut().expect("a row group is open") {
            ColumnReader::BoolColumnReader(reader) => {
                decode(reader, rows, cells, |value| Value::Unsigned(value.into()))
            }
            ColumnReader::Int32ColumnReader(reader) => {
                decode(reader, rows, cells, |value| match is_unsigned {
                    true => Value::Unsigned(value.cast_unsigned().into()),
                    false => Value::Signed(value.into()),
                })
            }
            ColumnReader::Int64ColumnReader(reader) => {
                decode(reader, rows, cells, |value| match is_unsigned {
                    true => Value::Unsigned(value.cast_unsigned()),
                    false => Value::Signed(value),
                })
            }
            ColumnReader::FloatColumnReader(reader) => decode(reader, rows, cells, Value::Single),
            ColumnReader::DoubleColumnReader(reader) => decode(reader, rows, cells, Value::Double),
            ColumnReader::FixedLenByteArrayColumnReader(reader) => {
                decode(reader, rows, cells, |value| {
                    let bytes = value.data();
                    Value::Single(half::f16::from_le_bytes([bytes[0], bytes[1]]).into())
                })
            }
            ColumnReader::ByteArrayColumnReader(reader) => decode(reader, rows, cells, |text| {
                self.texts.push_back(text);
                Value::Text
            }),
            ColumnReader::Int96ColumnReader(_) => unreachable!("the footer's check refuses it"),
        }?;
        self.rows -= rows;
        if cells.len() == rows { Ok(()) } else { Err(too_short()) }
    }
}

impl Values for Column {
    fn next(&mut self, source: &Source, text: &mut Vec<u8>) -> Result<Value, Fault> {
        if self.cells.is_empty() {
            guarded(|| self.read_batch(source))?;
        }
        let cell = self.cells.pop_front().expect("a batch has rows");
        if let Value::Text = cell {
            self.texts.pop_front().expect("a text is kept for the cell").data().clone_into(text);
        }
        Ok(cell)
    }
}

/// Appends the cells of up to so many rows.
fn decode<T: DataType>(
    reader: &mut ColumnReaderImpl<T>,
    rows: usize,
    cells: &mut VecDeque<Value>,
    convert: impl FnMut(T::T) -> Value,
) -> ParquetResult<()> {
    let (mut levels, mut values) = (Vec::new(), Vec::with_capacity(rows));
    let (rows, ..) = reader.read_records(rows, Some(&mut levels), None, &mut values)?;
    // Only a column that may have nulls has levels.
    levels.resize(rows, 1);
    let mut values = values.into_iter().map(convert);
    for level in levels {
        cells.push_back(match level {
            0 => Value::Null,
            _ => values.next().ok_or_else(|| refusal(damaged("a page lacks values")))?,
        });
    }
    Ok(())
}
