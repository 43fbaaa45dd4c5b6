//! Flat Parquet files. The numbers of fields and codes are those of `parquet.thrift`, in Apache's
//! parquet-format.

mod thrift;
mod writer;

pub use writer::Writer;

/// What a file begins and ends with.
pub const MAGIC: &[u8] = b"PAR1";

/// Codes of `Type`.
mod physical {
    pub const INT32: i64 = 1;
    pub const INT64: i64 = 2;
    pub const FLOAT: i64 = 4;
    pub const DOUBLE: i64 = 5;
    pub const BYTE_ARRAY: i64 = 6;
}

/// Codes of `ConvertedType`.
mod converted {
    pub const UTF8: i64 = 0;
    pub const UINT_32: i64 = 13;
    pub const UINT_64: i64 = 14;
}

/// Codes of `Encoding`.
mod encoding {
    pub const PLAIN: i64 = 0;
    pub const RLE: i64 = 3;
}

const REQUIRED: i64 = 0;
const UNCOMPRESSED: i64 = 0;
const DATA_PAGE: i64 = 0;
