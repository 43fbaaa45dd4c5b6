//! Flat Parquet files. The numbers of fields and codes are those of `parquet.thrift`, in Apache's
//! parquet-format.

mod decoding;
mod footer;
mod pages;
mod thrift;
mod writer;

pub use footer::read as read_table;
pub use writer::Writer;

/// What a file begins and ends with.
pub const MAGIC: &[u8] = b"PAR1";

/// Codes of `FieldRepetitionType`.
const REQUIRED: i64 = 0;
const OPTIONAL: i64 = 1;

/// Codes of `Type`.
mod physical {
    pub const BOOLEAN: i64 = 0;
    pub const INT32: i64 = 1;
    pub const INT64: i64 = 2;
    pub const FLOAT: i64 = 4;
    pub const DOUBLE: i64 = 5;
    pub const BYTE_ARRAY: i64 = 6;
    pub const FIXED_LEN_BYTE_ARRAY: i64 = 7;
}

/// Codes of `ConvertedType`.
mod converted {
    pub const UTF8: i64 = 0;
    pub const DECIMAL: i64 = 5;
    pub const TIMESTAMP_MICROS: i64 = 10;
    pub const UINT_8: i64 = 11;
    pub const UINT_32: i64 = 13;
    pub const UINT_64: i64 = 14;
}

/// Codes of `Encoding`.
mod encoding {
    pub const PLAIN: i64 = 0;
    pub const PLAIN_DICTIONARY: i64 = 2;
    pub const RLE: i64 = 3;
    pub const DELTA_BINARY_PACKED: i64 = 5;
    pub const RLE_DICTIONARY: i64 = 8;
    pub const BYTE_STREAM_SPLIT: i64 = 9;
}

/// Codes of `CompressionCodec`.
mod codec {
    pub const NONE: i64 = 0;
    pub const SNAPPY: i64 = 1;
    pub const GZIP: i64 = 2;
    pub const ZSTD: i64 = 6;
    pub const LZ4_RAW: i64 = 7;
}

/// Codes of `PageType`.
mod page {
    pub const DATA: i64 = 0;
    pub const DICTIONARY: i64 = 2;
    pub const DATA_V2: i64 = 3;
}
