//! Finds a file's columns, and checks the counts and offsets that its footer gives.

use std::sync::Arc;

use parquet::basic::{ConvertedType, LogicalType, Type};
use parquet::file::metadata::{ParquetMetaData, ParquetMetaDataReader};
use parquet::schema::types::ColumnDescriptor;

use super::MAGIC;
use super::column::Column;
use super::guard::{damaged, guarded};
use crate::source::{Contents, Fault, Source, Values};

/// The crate's description of a file takes several times the bytes of its footer.
const FOOTER_BYTES: u32 = 64 << 20;

pub fn read(source: &Source) -> Result<Contents, Fault> {
    let footer = footer_bytes(source)?;
    let file = Arc::new(guarded(|| ParquetMetaDataReader::decode_metadata(&footer))?);
    let rows = checked_rows(&file, source.len)?;

    let schema = file.file_metadata().schema_descr();
    let fields = schema.root_schema().get_fields().iter();
    let nested = || Err("it holds lists or groups, and not one value a row".into());
    let mut columns: Vec<_> = fields.map(|field| (field.name().to_owned(), nested())).collect();
    for (leaf, about) in schema.columns().iter().enumerate() {
        if about.path().parts().len() == 1 && about.max_rep_level() == 0 {
            let column = || Box::new(Column::new(file.clone(), leaf)) as Box<dyn Values>;
            columns[schema.get_column_root_idx(leaf)].1 = check_type(about).map(|()| column());
        }
    }
    Ok(Contents { rows, columns })
}

fn footer_bytes(source: &Source) -> Result<Vec<u8>, Fault> {
    let end = source.len.saturating_sub(8);
    let tail = source.read(end, 8)?;
    if !tail.ends_with(MAGIC) {
        return Err(
            "it lacks the end of a Parquet file; it is cut short, or its writer did not close it"
                .into(),
        );
    }
    let len = u32::from_le_bytes([tail[0], tail[1], tail[2], tail[3]]);
    let start = end.checked_sub(len.into()).ok_or_else(|| damaged("the footer is too long"))?;
    if len > FOOTER_BYTES {
        return Err(format!("its footer has {len} bytes, but the limit is 64 MiB"));
    }
    source.read(start, len as usize)
}

/// The number of rows, if the row groups have as many and lie within the file's `len` bytes.
fn checked_rows(file: &ParquetMetaData, len: u64) -> Result<u64, Fault> {
    let count = |number| u64::try_from(number).map_err(|_| damaged("a count is negative"));
    let mut rows = 0_u64;
    for group in file.row_groups() {
        if group.num_columns() != file.file_metadata().schema_descr().num_columns() {
            return Err(damaged("a row group lacks a column"));
        }
        rows = rows.saturating_add(count(group.num_rows())?);
        for chunk in group.columns() {
            if chunk.file_path().is_some_and(|path| !path.is_empty()) {
                return Err("its rows are kept in other files; name one of those".into());
            }
            let start = chunk.dictionary_page_offset().unwrap_or(chunk.data_page_offset());
            if count(start)? + count(chunk.compressed_size())? > len {
                return Err(damaged("a column lies beyond the end"));
            }
        }
    }
    if rows != count(file.file_metadata().num_rows())? {
        return Err(damaged("the row groups do not add up to the number of rows"));
    }
    Ok(rows)
}

fn check_type(column: &ColumnDescriptor) -> Result<(), Fault> {
    use ConvertedType::{
        DATE, DECIMAL, TIME_MICROS, TIME_MILLIS, TIMESTAMP_MICROS, TIMESTAMP_MILLIS,
    };
    let logical = column.logical_type_ref();
    // Nanoseconds have no converted type.
    let is_scaled = matches!(logical, Some(LogicalType::Time(_) | LogicalType::Timestamp(_)))
        || [DECIMAL, DATE, TIME_MILLIS, TIME_MICROS, TIMESTAMP_MILLIS, TIMESTAMP_MICROS]
            .contains(&column.converted_type());
    match column.physical_type() {
        _ if is_scaled => Err("it holds decimals, dates or times; store integers or floats".into()),
        Type::FIXED_LEN_BYTE_ARRAY if logical == Some(&LogicalType::Float16) => Ok(()),
        Type::FIXED_LEN_BYTE_ARRAY | Type::INT96 => {
            Err("it holds neither integers, floats nor text".into())
        }
        _ => Ok(()),
    }
}
