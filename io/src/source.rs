//! What the readers of Parquet and ROOT tables share: a file to seek in, and a column's cells.

use std::io::{Read, Seek, SeekFrom};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};

/// What is wrong with some bytes. The caller knows the file and the place.
pub type Fault = String;

/// Of a page, a basket, or the description of a file's columns.
const BLOCK_BYTES: usize = 512 << 20;
/// Of the pages or baskets that all the columns hold at one time.
const HELD_BYTES: usize = 4 << 30;

pub trait Seekable: Read + Seek + Send {}

impl<T: Read + Seek + Send> Seekable for T {}

/// Its clones share the file, and the count of bytes held.
#[derive(Clone)]
pub struct Source {
    bytes: Arc<Mutex<dyn Seekable>>,
    pub len: u64,
    held: Arc<AtomicUsize>,
}

impl Source {
    pub fn new(bytes: impl Seekable + 'static, len: u64) -> Self {
        Self { bytes: Arc::new(Mutex::new(bytes)), len, held: Arc::default() }
    }

    pub fn read(&self, offset: u64, len: usize) -> Result<Vec<u8>, Fault> {
        if len as u64 > self.len.saturating_sub(offset) {
            return Err(format!(
                "{len} bytes are needed from byte {offset}, but the file has {}; it is cut short or damaged",
                self.len
            ));
        }
        let mut bytes = reserved(len)?;
        bytes.resize(len, 0);
        let mut file = self.bytes.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(offset)).map_err(|cause| cause.to_string())?;
        file.read_exact(&mut bytes).map_err(|cause| cause.to_string())?;
        Ok(bytes)
    }

    /// Fewer bytes, if the file ends sooner.
    pub fn read_up_to(&self, offset: u64, len: usize) -> Result<Vec<u8>, Fault> {
        self.read(offset, self.len.saturating_sub(offset).min(len as u64) as usize)
    }

    /// Notes that a column is about to replace a block by another.
    pub fn exchange(&self, old: usize, new: usize) -> Result<(), Fault> {
        self.release(old);
        match self.held.fetch_add(check_block(new)?, Relaxed) + new {
            ..=HELD_BYTES => Ok(()),
            _ => {
                Err("the columns' pages or baskets need more than 4 GiB together, the limit".into())
            }
        }
    }

    /// Notes that a block has been dropped.
    pub fn release(&self, len: usize) {
        self.held.update(Relaxed, Relaxed, |held| held.saturating_sub(len));
    }
}

pub fn check_block(len: usize) -> Result<usize, Fault> {
    match len {
        ..=BLOCK_BYTES => Ok(len),
        _ => Err(format!("a block has {len} bytes, but the limit is 512 MiB")),
    }
}

/// The memory for a block.
pub fn reserved(len: usize) -> Result<Vec<u8>, Fault> {
    let mut bytes = Vec::new();
    (bytes.try_reserve_exact(check_block(len)?))
        .map_err(|_| format!("there is no memory for a block of {len} bytes"))?;
    Ok(bytes)
}

/// One cell.
#[derive(Clone, Copy, Debug)]
pub enum Value {
    Null,
    Signed(i64),
    Unsigned(u64),
    Single(f32),
    Double(f64),
    /// Its bytes are in the buffer that was given.
    Text,
}

/// The cells of one column, from the top. It reads nothing until it is asked.
pub trait Values: Send {
    /// The next cell. It is not called again after a fault.
    fn next(&mut self, source: &Source, text: &mut Vec<u8>) -> Result<Value, Fault>;
}

/// A column's cells, or why they cannot be read.
pub type Readable = Result<Box<dyn Values>, Fault>;

/// What a file says of its table.
pub struct Contents {
    pub rows: u64,
    pub columns: Vec<(String, Readable)>,
}
