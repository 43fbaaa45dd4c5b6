//! Finds a file's columns and their chunks.

use super::decoding::Scalar;
use super::pages::{Chunk, Pages};
use super::thrift::{Struct, damaged};
use super::{MAGIC, OPTIONAL, REQUIRED, converted, physical};
use crate::source::{Contents, Fault, Source, Values};

const MOST_COLUMNS: usize = 1 << 20;

/// A column at the top of the schema.
struct Field {
    name: String,
    /// With whether it may be null.
    scalar: Result<(Scalar, bool), Fault>,
    /// Its chunks in each row group. Only a group of fields has other than one.
    leaves: usize,
    chunks: Vec<Chunk>,
}

pub fn read(source: &mut Source) -> Result<Contents, Fault> {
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
    let footer = source.read(start, len as usize)?;
    let footer = Struct::read(&mut &footer[..])?;

    let (mut fields, mut total) = (fields(&footer)?, 0_u64);
    for group in footer.structs(4)? {
        let group = group?;
        let (rows, mut chunks) = (group.count(3)?, group.structs(1)?);
        total = total.saturating_add(rows as u64);
        for field in &mut fields {
            for _ in 0..field.leaves {
                let chunk =
                    chunks.next().ok_or_else(|| damaged("a row group lacks a column"))??;
                if field.scalar.is_ok() && rows > 0 {
                    field.chunks.push(read_chunk(&chunk, rows)?);
                }
            }
        }
    }
    if total != footer.count(3)? as u64 {
        return Err(damaged("the row groups do not add up to the number of rows"));
    }
    let column = |Field { name, scalar, chunks, .. }| {
        let pages = |(scalar, is_optional)| Pages::new(scalar, is_optional, chunks);
        (name, scalar.map(pages).map(|pages| Box::new(pages) as Box<dyn Values>))
    };
    Ok(Contents { rows: total, columns: fields.into_iter().map(column).collect() })
}

/// The schema lists a tree of `SchemaElement`s, each before its children.
fn fields(footer: &Struct<'_>) -> Result<Vec<Field>, Fault> {
    let mut elements = footer.structs(2)?;
    let mut next = || elements.next().ok_or_else(|| damaged("the schema ends too soon"))?;
    let count = next()?.count(5)?;
    if count > MOST_COLUMNS {
        return Err(format!("there are {count} columns, but the limit is {MOST_COLUMNS}"));
    }
    let field = |_| {
        let element = next()?;
        let children = |element: &Struct<'_>| element.count(5).unwrap_or(0);
        let (mut below, mut leaves) = (children(&element), usize::from(element.has(1)));
        let scalar = match element.integer(3) {
            Some(repetition @ (REQUIRED | OPTIONAL)) if below == 0 => {
                scalar(&element).map(|scalar| (scalar, repetition == OPTIONAL))
            }
            _ => Err("it holds lists or groups, and not one value a row".into()),
        };
        let has_one_chunk = below == 0 && leaves == 1;
        while below > 0 {
            let inner = next()?;
            below = (below - 1).saturating_add(children(&inner));
            leaves += usize::from(children(&inner) == 0);
        }
        if leaves == 0 || scalar.is_ok() && !has_one_chunk {
            return Err(damaged("a column has no type"));
        }
        let name = String::from_utf8_lossy(element.bytes(4)?).into();
        Ok(Field { name, scalar, leaves, chunks: Vec::new() })
    };
    (0..count).map(field).collect()
}

fn scalar(element: &Struct<'_>) -> Result<Scalar, Fault> {
    // Members of the union `LogicalType`.
    const DECIMAL_TO_TIMESTAMP: std::ops::RangeInclusive<usize> = 5..=8;
    const INTEGER: usize = 10;
    const FLOAT16: usize = 15;
    let (logical, converted) = (element.nested(10).ok(), element.integer(6).unwrap_or(-1));
    let is = |member| logical.as_ref().is_some_and(|logical| logical.has(member));
    let integer = logical.as_ref().and_then(|logical| logical.nested(INTEGER).ok());
    let is_unsigned = (converted::UINT_8..=converted::UINT_64).contains(&converted)
        || integer.is_some_and(|integer| integer.flag(2) == Some(false));
    let is_scaled = (converted::DECIMAL..=converted::TIMESTAMP_MICROS).contains(&converted)
        || DECIMAL_TO_TIMESTAMP.into_iter().any(is);
    Ok(match element.integer(1) {
        _ if is_scaled => {
            return Err("it holds decimals, dates or times; store integers or floats".into());
        }
        Some(physical::BOOLEAN) => Scalar::Bool,
        Some(physical::INT32) if is_unsigned => Scalar::U32,
        Some(physical::INT32) => Scalar::I32,
        Some(physical::INT64) if is_unsigned => Scalar::U64,
        Some(physical::INT64) => Scalar::I64,
        Some(physical::FLOAT) => Scalar::F32,
        Some(physical::DOUBLE) => Scalar::F64,
        Some(physical::BYTE_ARRAY) => Scalar::Text,
        Some(physical::FIXED_LEN_BYTE_ARRAY) if is(FLOAT16) => Scalar::F16,
        _ => return Err("it holds neither integers, floats nor text".into()),
    })
}

fn read_chunk(chunk: &Struct<'_>, rows: usize) -> Result<Chunk, Fault> {
    if chunk.bytes(1).is_ok_and(|path| !path.is_empty()) {
        return Err("its rows are kept in other files; name one of those".into());
    }
    let about = chunk.nested(3)?;
    // Some writers give a dictionary that is not there the offset 0.
    let dictionary = about.count(11).ok().filter(|&offset| offset > 0);
    let offset = about.count(9)?.min(dictionary.unwrap_or(usize::MAX)) as u64;
    let end = offset + about.count(7)? as u64;
    Ok(Chunk { offset, end, rows, codec: about.count(4)? as i64 })
}
