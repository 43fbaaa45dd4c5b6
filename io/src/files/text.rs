//! Decodes text: UTF-8 or UTF-16 with a byte order mark, and for a whole file Latin-1.

use std::io::Read;

use encoding_rs_io::DecodeReaderBytesBuilder;

/// Text in UTF-8, in UTF-16 with a byte order mark, or else in Latin-1. A mark is dropped.
pub fn decode(bytes: Vec<u8>) -> String {
    match String::from_utf8(bytes) {
        // It needs no second copy.
        Ok(mut text) => {
            text.drain(..text.len() - text.trim_start_matches('\u{feff}').len());
            text
        }
        // A mark overrides the encoding.
        Err(other) => encoding_rs::WINDOWS_1252.decode(other.as_bytes()).0.into_owned(),
    }
}

/// A stream in UTF-16 with a byte order mark becomes UTF-8, and any other is passed on unchecked.
/// A mark is dropped.
pub(crate) fn decode_stream(bytes: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes)
}
