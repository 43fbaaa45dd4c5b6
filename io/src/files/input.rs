//! Reading a file, which may be gzipped.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use flate2::bufread::MultiGzDecoder;

use super::{FileError, Ledger, Trace, decode, open_file};

const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
const MIB: u64 = 1 << 20;
/// The limit of [`read`].
const LARGEST_FILE: u64 = 1024 * MIB;
/// Gzip that unpacks to more than this is measured before it is given any more memory.
const UNPACKED_ON_TRUST: u64 = 64 * MIB;

/// Opens a file as it is stored, as an input of the [current run](Ledger).
pub fn open_stored(path: &Path) -> Result<File, FileError> {
    Ledger::current().map_or(Ok(()), |ledger| ledger.add_input(path))?;
    open_file(path).map_err(|cause| FileError::caused_by(path, cause))
}

/// Looks into files without making them inputs of a run, or entries of a [`Trace`].
pub fn peek<T>(look: impl FnOnce() -> T) -> T {
    Ledger::within(None, || Trace::default().follow(look))
}

/// Opens a file for reading, through gzip if it begins as gzip does.
pub fn open(path: &Path) -> Result<Box<dyn BufRead + Send>, FileError> {
    let fault = |cause| FileError::caused_by(path, cause);
    let mut file = BufReader::new(open_stored(path)?);
    Ok(if file.fill_buf().map_err(fault)?.starts_with(&GZIP_MAGIC) {
        Box::new(BufReader::new(MultiGzDecoder::new(file)))
    } else {
        Box::new(file)
    })
}

/// Reads a whole file of at most 1 GiB, through gzip if it begins as gzip does.
pub fn read(path: &Path) -> Result<Vec<u8>, FileError> {
    read_within(path, LARGEST_FILE)
}

/// The same with a limit in bytes. A file that is longer, or unpacks to more, is refused before it
/// takes that much memory.
pub fn read_within(path: &Path, limit: u64) -> Result<Vec<u8>, FileError> {
    let file = open_stored(path)?;
    let unpacked = || {
        // A pipe has no length, and shows it only as it is read.
        let len = file.metadata()?.len();
        let stored = read_all(file, len, limit)?;
        if stored.starts_with(&GZIP_MAGIC) { gunzip(&stored, limit) } else { Ok(stored) }
    };
    unpacked().map_err(|cause| FileError::caused_by(path, cause))
}

/// As [`read`], for text in one of the encodings of [`decode`].
pub fn read_text(path: &Path) -> Result<String, FileError> {
    read(path).map(decode)
}

/// What is left of a stream, within the limit of [`read`].
pub(crate) fn read_stream(source: impl Read) -> io::Result<Vec<u8>> {
    read_all(source, 0, LARGEST_FILE)
}

fn gunzip(packed: &[u8], limit: u64) -> io::Result<Vec<u8>> {
    let (mut source, mut bytes) = (MultiGzDecoder::new(packed), Vec::new());
    let begun = source.by_ref().take(UNPACKED_ON_TRUST).read_to_end(&mut bytes)? as u64;
    let rest = io::copy(&mut source.take(limit.saturating_sub(begun) + 1), &mut io::sink())?;
    if rest == 0 && begun <= limit {
        return Ok(bytes);
    }
    drop(bytes);
    read_all(MultiGzDecoder::new(packed), begun + rest, limit)
}

fn read_all(source: impl Read, expected: u64, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if expected <= limit {
        bytes.try_reserve_exact(expected as usize).map_err(|_| {
            io::Error::other(format!("there is no memory for its {expected} bytes"))
        })?;
        if source.take(limit + 1).read_to_end(&mut bytes)? as u64 <= limit {
            return Ok(bytes);
        }
    }
    let most = limit as f64 / MIB as f64;
    Err(io::Error::other(format!("it holds more than {most} MiB, the limit for this kind of file")))
}
