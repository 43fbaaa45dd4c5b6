//! Writes row groups with one page of values for each column, after a dictionary if they repeat.
//! Nothing is compressed: the digits of floats hardly shrink.
//!
//! The crate's own file writer takes one column after another and copies each several times. So it
//! is given only the pages' headers and the footer to write.

use std::sync::Arc;

use bytes::Bytes;
use parquet::basic::{Encoding, LogicalType, Repetition, Type};
use parquet::column::page::{CompressedPage, Page, PageWriter};
use parquet::errors::{ParquetError, Result as ParquetResult};
use parquet::file::metadata::{
    ColumnChunkMetaData, FileMetaData, ParquetMetaData, ParquetMetaDataWriter, RowGroupMetaData,
};
use parquet::file::writer::{SerializedPageWriter, TrackedWrite};
use parquet::schema::types::{self, SchemaDescPtr, SchemaDescriptor, TypePtr};

use super::MAGIC;
use super::dictionary::{Dictionary, put_text};
use crate::column::{Kind, Series};
use crate::files::{FileError, Output};
use crate::spare::Spare;

#[derive(Debug)]
pub struct Writer {
    schema: SchemaDescPtr,
    groups: Vec<RowGroupMetaData>,
    /// Those of a group that is not yet whole.
    columns: Vec<ColumnChunkMetaData>,
    /// The length of the file so far.
    end: i64,
    /// A dictionary and a page.
    scratch: Spare<(Dictionary, Vec<u8>)>,
}

/// The pages of one column of a row group.
pub struct Chunk {
    rows: usize,
    bytes: Vec<u8>,
    /// 0 if it has none.
    dictionary_bytes: usize,
}

impl Writer {
    pub fn start(output: &mut Output, columns: &[(String, Kind)]) -> Result<Self, FileError> {
        let schema = columns.iter().map(field).collect::<ParquetResult<_>>().and_then(|fields| {
            types::Type::group_type_builder("navray").with_fields(fields).build()
        });
        let schema = schema.map_err(|cause| FileError::caused_by(output.path(), cause))?;
        output.append(MAGIC)?;
        Ok(Self {
            schema: SchemaDescriptor::new(schema.into()).into(),
            groups: Vec::new(),
            columns: Vec::new(),
            end: MAGIC.len() as i64,
            scratch: Spare::default(),
        })
    }

    /// A column's pages, in the memory of the empty `bytes`.
    pub fn encode(&self, series: &Series, mut bytes: Vec<u8>) -> Result<Chunk, String> {
        let ((mut dictionary, mut page), rows) = (self.scratch.take(), series.rows());
        let (mut encoding, mut dictionary_bytes) = (Encoding::PLAIN, 0);
        if let Some(entries) = dictionary.build(series, &mut page) {
            put_page(&mut bytes, &mut page, |buf| Page::DictionaryPage {
                buf,
                num_values: entries as u32,
                encoding: Encoding::PLAIN,
                is_sorted: false,
            })?;
            (encoding, dictionary_bytes) = (Encoding::RLE_DICTIONARY, bytes.len());
            dictionary.put_indices(entries, &mut page);
        } else if series.kind == Kind::Text {
            series.texts().for_each(|text| put_text(&mut page, text));
        } else {
            page.extend_from_slice(&series.bytes);
        }
        put_page(&mut bytes, &mut page, |buf| Page::DataPage {
            buf,
            num_values: rows as u32,
            encoding,
            def_level_encoding: Encoding::RLE,
            rep_level_encoding: Encoding::RLE,
            statistics: None,
        })?;
        self.scratch.give_back((dictionary, page));
        Ok(Chunk { rows, bytes, dictionary_bytes })
    }

    /// Notes the file's next chunk for the footer, and gives its bytes. The columns take turns.
    pub fn place(&mut self, chunk: Chunk) -> Result<Vec<u8>, String> {
        self.note(&chunk).map(|()| chunk.bytes).map_err(|cause| cause.to_string())
    }

    fn note(&mut self, chunk: &Chunk) -> ParquetResult<()> {
        let (rows, len) = (chunk.rows as i64, chunk.bytes.len() as i64);
        let has_dictionary = chunk.dictionary_bytes > 0;
        let indexed = has_dictionary.then_some(Encoding::RLE_DICTIONARY);
        let column = ColumnChunkMetaData::builder(self.schema.column(self.columns.len()))
            .set_encodings([Encoding::PLAIN].into_iter().chain(indexed).collect())
            .set_num_values(rows)
            .set_total_compressed_size(len)
            .set_total_uncompressed_size(len)
            .set_dictionary_page_offset(has_dictionary.then_some(self.end))
            .set_data_page_offset(self.end + chunk.dictionary_bytes as i64);
        self.columns.push(column.build()?);
        self.end += len;
        if self.columns.len() == self.schema.num_columns() {
            let len = self.columns.iter().map(ColumnChunkMetaData::compressed_size).sum();
            let group = RowGroupMetaData::builder(self.schema.clone())
                .set_column_metadata(std::mem::take(&mut self.columns))
                .set_num_rows(rows)
                .set_total_byte_size(len)
                .set_file_offset(self.end - len);
            self.groups.push(group.build()?);
        }
        Ok(())
    }

    /// Writes the footer.
    pub fn finish(self, output: &mut Output) -> Result<(), FileError> {
        let rows = self.groups.iter().map(RowGroupMetaData::num_rows).sum();
        let writer = concat!("navray version ", env!("CARGO_PKG_VERSION"));
        let file = FileMetaData::new(1, rows, Some(writer.into()), None, self.schema, None);
        let mut footer = Vec::new();
        ParquetMetaDataWriter::new(&mut footer, &ParquetMetaData::new(file, self.groups))
            .finish()
            .map_err(|cause| FileError::caused_by(output.path(), cause))?;
        output.append(&footer)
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

/// Appends a page with its header, and leaves its `content` empty.
fn put_page(
    bytes: &mut Vec<u8>,
    content: &mut Vec<u8>,
    page: impl FnOnce(Bytes) -> Page,
) -> Result<(), String> {
    let (lent, mut sink) = (Bytes::from(std::mem::take(content)), TrackedWrite::new(bytes));
    let page = CompressedPage::new(page(lent.clone()), lent.len());
    let written = SerializedPageWriter::new(&mut sink).write_page(page);
    written.and(sink.into_inner()).map_err(|cause: ParquetError| cause.to_string())?;
    // The page is gone, so this is the same memory again.
    *content = lent.into();
    content.clear();
    Ok(())
}
