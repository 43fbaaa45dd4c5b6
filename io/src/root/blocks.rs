//! ROOT's compressed blocks.

use std::borrow::Cow;
use std::io::{self, Read};

use super::{Cursor, Fault};

/// ROOT writes no larger record.
const RECORD_BYTES: usize = 1 << 30;
/// Twice the dictionary of LZMA's highest level.
const LZMA_KIB: u32 = 128 << 10;

/// A record's `len` bytes of content. If fewer are stored, they are a run of blocks.
pub fn unpack(stored: &[u8], len: usize) -> Result<Cow<'_, [u8]>, Fault> {
    if let Some(plain) = stored.get(..len) {
        return Ok(plain.into());
    }
    let (mut blocks, mut content) = (Cursor::new(stored, 0), Vec::new());
    if len > RECORD_BYTES {
        return Err(format!("a record unpacks to {len} bytes, but the limit is 1 GiB"));
    }
    // With the byte by which a block that is too long shows.
    (content.try_reserve_exact(len + 1))
        .map_err(|_| format!("there is no memory for a record of {len} bytes"))?;
    while content.len() < len {
        let header = blocks.bytes(9)?;
        let size = |at: usize| {
            u32::from_le_bytes([header[at], header[at + 1], header[at + 2], 0]) as usize
        };
        let (packed, end) = (blocks.bytes(size(3))?, content.len() + size(6));
        // One byte more makes a decoder go on to its checksum, and shows a block that is too long.
        let mut append =
            |decoder: &mut dyn Read| decoder.take(size(6) as u64 + 1).read_to_end(&mut content);
        let (method, outcome) = match &header[..2] {
            b"ZL" => ("zlib", append(&mut flate2::bufread::ZlibDecoder::new(packed))),
            b"XZ" => {
                ("LZMA", append(&mut lzma_rust2::XzReader::new_mem_limit(packed, false, LZMA_KIB)))
            }
            b"ZS" => {
                let block = zstd::bulk::decompress(packed, size(6));
                ("zstd", block.and_then(|block| append(&mut &block[..])))
            }
            b"L4" => ("LZ4", lz4(packed, size(6)).and_then(|block| append(&mut &block[..]))),
            other => {
                let name = other.escape_ascii();
                return Err(format!(
                    "compression `{name}` is not supported, only zlib, LZMA, LZ4 and zstd"
                ));
            }
        };
        outcome.map_err(|cause| format!("a block of {method} is damaged: {cause}"))?;
        if content.len() != end || end > len {
            return Err(format!("a block of {method} does not have the length that it claims"));
        }
    }
    Ok(content.into())
}

fn lz4(packed: &[u8], len: usize) -> io::Result<Vec<u8>> {
    match packed.split_first_chunk() {
        Some((&hash, block))
            if u64::from_be_bytes(hash) == twox_hash::XxHash64::oneshot(0, block) =>
        {
            lz4_flex::block::decompress(block, len).map_err(io::Error::other)
        }
        _ => Err(io::Error::other("its checksum is wrong")),
    }
}
