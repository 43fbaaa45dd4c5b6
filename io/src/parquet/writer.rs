//! Writes row groups with one plain page for each column: the digits of floats hardly compress.

use super::thrift::Builder;
use super::{MAGIC, REQUIRED, codec, converted, encoding, page, physical};
use crate::column::{Encoded, Kind};
use crate::files::{FileError, Output};

#[derive(Debug)]
pub struct Writer {
    columns: Vec<(String, Kind)>,
    /// The `RowGroup`s so far.
    groups: Vec<Builder>,
    rows: u64,
    /// The length of the file so far.
    end: u64,
}

impl Writer {
    pub fn start(output: &mut Output, columns: Vec<(String, Kind)>) -> Result<Self, FileError> {
        output.append(MAGIC)?;
        Ok(Self { columns, groups: Vec::new(), rows: 0, end: MAGIC.len() as u64 })
    }

    pub fn write_group(
        &mut self,
        output: &mut Output,
        rows: usize,
        values: &[Encoded],
    ) -> Result<(), FileError> {
        let (start, mut chunks) = (self.end, Vec::new());
        for ((name, kind), Encoded { bytes, .. }) in self.columns.iter().zip(values) {
            let data = Builder::default().int32(1, rows as i64).int32(2, encoding::PLAIN);
            let data = data.int32(3, encoding::RLE).int32(4, encoding::RLE);
            let page = Builder::default().int32(1, page::DATA).int32(2, bytes.len() as i64);
            let page = page.int32(3, bytes.len() as i64).nested(5, data).end();
            output.append(&page)?;
            output.append(bytes)?;

            let size = (page.len() + bytes.len()) as u64;
            let about = Builder::default().int32(1, codes(*kind).0).one_int32(2, encoding::PLAIN);
            let about = about.one_text(3, name).int32(4, codec::NONE).int64(5, rows as u64);
            let about = about.int64(6, size).int64(7, size).int64(9, self.end);
            chunks.push(Builder::default().int64(2, 0).nested(3, about));
            self.end += size;
        }
        let group = Builder::default().structs(1, chunks).int64(2, self.end - start);
        self.groups.push(group.int64(3, rows as u64));
        self.rows += rows as u64;
        Ok(())
    }

    pub fn finish(self, output: &mut Output) -> Result<(), FileError> {
        let mut schema =
            vec![Builder::default().text(4, "navray").int32(5, self.columns.len() as i64)];
        for (name, kind) in &self.columns {
            let (physical, converted) = codes(*kind);
            let element = Builder::default().int32(1, physical).int32(3, REQUIRED).text(4, name);
            schema
                .push(converted.into_iter().fold(element, |element, code| element.int32(6, code)));
        }
        let footer = Builder::default().int32(1, 1).structs(2, schema).int64(3, self.rows);
        let writer = concat!("navray version ", env!("CARGO_PKG_VERSION"));
        let footer = footer.structs(4, self.groups).text(6, writer).end();
        output.append(&[&footer[..], &(footer.len() as u32).to_le_bytes(), MAGIC].concat())
    }
}

/// The `Type` and any `ConvertedType`.
fn codes(kind: Kind) -> (i64, Option<i64>) {
    match kind {
        Kind::U32 => (physical::INT32, Some(converted::UINT_32)),
        Kind::U64 => (physical::INT64, Some(converted::UINT_64)),
        Kind::I32 => (physical::INT32, None),
        Kind::I64 => (physical::INT64, None),
        Kind::F32 => (physical::FLOAT, None),
        Kind::F64 => (physical::DOUBLE, None),
        Kind::Text => (physical::BYTE_ARRAY, Some(converted::UTF8)),
    }
}
