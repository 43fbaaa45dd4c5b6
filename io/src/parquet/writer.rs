//! Writes row groups with one plain page for each column: the digits of floats hardly compress.
//!
//! The cells were put into that encoding on all cores, so they go to the crate as whole pages.

use std::io::BufWriter;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bytes::Bytes;
use parquet::basic::{Encoding, LogicalType, Repetition, Type};
use parquet::column::page::{CompressedPage, Page, PageWriter};
use parquet::column::writer::ColumnCloseResult;
use parquet::errors::{ParquetError, Result as ParquetResult};
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedFileWriter, SerializedPageWriter, TrackedWrite};
use parquet::schema::types::{self, ColumnDescPtr, TypePtr};

use crate::column::{Encoded, Kind};
use crate::files::{FileError, Output};

/// The crate hands on 8 KiB at a time, too little for a call to the system.
const BUFFER_BYTES: usize = 1 << 18;

#[derive(Debug)]
pub struct Writer {
    path: PathBuf,
    file: Box<SerializedFileWriter<BufWriter<Output>>>,
}

impl Writer {
    pub fn start(output: Output, columns: &[(String, Kind)]) -> Result<Self, FileError> {
        let path = output.path().to_owned();
        let start = || {
            let fields = columns.iter().map(field).collect::<ParquetResult<_>>()?;
            let schema = types::Type::group_type_builder("navray").with_fields(fields).build()?;
            let writer = concat!("navray version ", env!("CARGO_PKG_VERSION"));
            let properties = WriterProperties::builder().set_created_by(writer.into()).build();
            let output = BufWriter::with_capacity(BUFFER_BYTES, output);
            SerializedFileWriter::new(output, schema.into(), properties.into())
        };
        let file = start().map_err(|cause| failure(&path, cause))?.into();
        Ok(Self { path, file })
    }

    pub fn write_group(&mut self, rows: usize, values: &[Encoded]) -> Result<(), FileError> {
        let columns = self.file.schema_descr().columns().to_vec();
        let write = || {
            let mut group = self.file.next_row_group()?;
            for (column, values) in columns.into_iter().zip(values) {
                let (bytes, about) = chunk(column, rows, &values.bytes)?;
                group.append_column(&bytes, about)?;
            }
            group.close()
        };
        write().map(drop).map_err(|cause| failure(&self.path, cause))
    }

    /// Writes the footer, and gives the output back.
    pub fn finish(self) -> Result<Output, FileError> {
        let buffer = self.file.into_inner().map_err(|cause| failure(&self.path, cause))?;
        buffer.into_inner().map_err(|cause| FileError::caused_by(&self.path, cause.into_error()))
    }
}

fn field((name, kind): &(String, Kind)) -> ParquetResult<TypePtr> {
    let (physical, logical) = match kind {
        Kind::U32 => (Type::INT32, Some(LogicalType::integer(32, false))),
        Kind::U64 => (Type::INT64, Some(LogicalType::integer(64, false))),
        Kind::I32 => (Type::INT32, None),
        Kind::I64 => (Type::INT64, None),
        Kind::F32 => (Type::FLOAT, None),
        Kind::F64 => (Type::DOUBLE, None),
        Kind::Text => (Type::BYTE_ARRAY, Some(LogicalType::String)),
    };
    let field = types::Type::primitive_type_builder(name, physical).with_logical_type(logical);
    field.with_repetition(Repetition::REQUIRED).build().map(Arc::new)
}

/// One column of a row group, and what the footer will say of it.
fn chunk(
    column: ColumnDescPtr,
    rows: usize,
    plain: &[u8],
) -> ParquetResult<(Bytes, ColumnCloseResult)> {
    let page = Page::DataPage {
        buf: Bytes::copy_from_slice(plain),
        num_values: rows.try_into()?,
        encoding: Encoding::PLAIN,
        def_level_encoding: Encoding::RLE,
        rep_level_encoding: Encoding::RLE,
        statistics: None,
    };
    let mut bytes = TrackedWrite::new(Vec::new());
    let page = CompressedPage::new(page, plain.len());
    let len = SerializedPageWriter::new(&mut bytes).write_page(page)?.bytes_written;
    let metadata = ColumnChunkMetaData::builder(column)
        .set_encodings(vec![Encoding::PLAIN])
        .set_num_values(rows.try_into()?)
        .set_total_compressed_size(len.try_into()?)
        .set_total_uncompressed_size(len.try_into()?)
        .set_data_page_offset(0)
        .build()?;
    let about = ColumnCloseResult {
        bytes_written: len,
        rows_written: rows as u64,
        metadata,
        bloom_filter: None,
        column_index: None,
        offset_index: None,
    };
    Ok((bytes.into_inner()?.into(), about))
}

/// The system's error is given in its own words.
fn failure(path: &Path, error: ParquetError) -> FileError {
    match &error {
        ParquetError::External(cause) => FileError::new(path, cause).with_source(error),
        _ => FileError::caused_by(path, error),
    }
}
