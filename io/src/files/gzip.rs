//! Compresses on all cores, into one ordinary gzip member (RFC 1952).
//!
//! Blocks of a fixed length are deflated apart, and each ends on a whole byte, so they can simply be
//! joined. The bytes depend neither on the threads nor on the lengths of the writes.

use std::fs::File;
use std::io::{self, Write};

use flate2::{Compress, Compression, Crc, FlushCompress};
use rayon::prelude::*;

const BLOCK_BYTES: usize = 1 << 19;
/// Deflate, with no name and no time, by the fastest method, on an unknown system.
const HEADER: [u8; 10] = [0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 4, 255];
/// An empty block with the fixed codes, marked as the last (RFC 1951, 3.2.6).
const LAST_BLOCK: [u8; 2] = [3, 0];

#[derive(Debug)]
pub struct Gzip {
    file: File,
    waiting: Vec<u8>,
    /// Of all that has been compressed.
    crc: Crc,
}

/// Outside a job, rayon would start its global threads, which do not survive a fork.
fn threads() -> usize {
    rayon::current_thread_index().map_or(1, |_| rayon::current_num_threads())
}

fn deflate(block: &[u8]) -> io::Result<(Vec<u8>, Crc)> {
    // The fixed codes take at most 9 bits a byte.
    let mut bytes = Vec::with_capacity(block.len() + block.len() / 4 + 64);
    let (mut deflater, mut crc) = (Compress::new(Compression::fast(), false), Crc::new());
    deflater.compress_vec(block, &mut bytes, FlushCompress::Sync)?;
    assert!(bytes.len() < bytes.capacity(), "a block has room to end");
    crc.update(block);
    Ok((bytes, crc))
}

impl Gzip {
    pub fn start(mut file: File) -> io::Result<Self> {
        file.write_all(&HEADER)?;
        Ok(Self { file, waiting: Vec::new(), crc: Crc::new() })
    }

    fn compress_waiting(&mut self) -> io::Result<()> {
        let blocks: Vec<_> = match threads() {
            1 => self.waiting.chunks(BLOCK_BYTES).map(deflate).collect(),
            _ => self.waiting.par_chunks(BLOCK_BYTES).map(deflate).collect(),
        };
        self.waiting.clear();
        for block in blocks {
            let (bytes, crc) = block?;
            self.crc.combine(&crc);
            self.file.write_all(&bytes)?;
        }
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.compress_waiting()?;
        let [sum, len] = [self.crc.sum(), self.crc.amount()].map(u32::to_le_bytes);
        self.file.write_all(&[&LAST_BLOCK[..], &sum, &len].concat())
    }
}

impl Write for Gzip {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // The thread that writes may change, and with it the number of threads.
        let full = BLOCK_BYTES * (2 * threads()).max(self.waiting.len() / BLOCK_BYTES + 1);
        let taken = bytes.len().min(full - self.waiting.len());
        self.waiting.extend_from_slice(&bytes[..taken]);
        if self.waiting.len() == full {
            self.compress_waiting()?;
        }
        Ok(taken)
    }

    /// What waits stays, since a shorter block would change the file.
    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}
