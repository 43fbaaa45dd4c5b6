//! Decodes text, for every reader: UTF-8, UTF-16 with a byte order mark, or else Latin-1.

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
        Err(other) => {
            let mut text = String::new();
            (to_utf8(other.as_bytes(), false).read_to_string(&mut text))
                .expect("a slice is readable, and its decoder gives UTF-8");
            text
        }
    }
}

/// The same for a stream, whose encoding is judged by its `start`. If that is UTF-8, the `rest` is
/// passed on unchecked.
pub(crate) fn decode_stream(start: Vec<u8>, rest: impl Read) -> impl Read {
    // The start may end within a character.
    let is_utf8 = str::from_utf8(&start).err().is_none_or(|error| error.error_len().is_none());
    to_utf8(std::io::Cursor::new(start).chain(rest), is_utf8)
}

fn to_utf8(bytes: impl Read, is_utf8: bool) -> impl Read {
    DecodeReaderBytesBuilder::new()
        .encoding((!is_utf8).then_some(encoding_rs::WINDOWS_1252))
        .utf8_passthru(is_utf8)
        .bom_override(true)
        .strip_bom(true)
        .build(bytes)
}
