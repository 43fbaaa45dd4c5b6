//! A file that keeps every step as it is taken, so that chains go on after an interruption.
//!
//! It has 16 bytes of magic, and then the version and the chains' signature as `u32`. Each step
//! follows as every chain's row in `f64`, and the CRC-32 of those. All are little-endian. Unlike an
//! output it grows in place, and its checksums tell how much of it is whole.

use std::fs::{File, TryLockError};
use std::io::{BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use navray_io::files::FileError;

use super::Chains;
use crate::host::analysis::Analysis;

const MAGIC: &[u8; 16] = b"navray chains\0\0\0";
const VERSION: u32 = 1;

/// The steps of [`Chains`] on the disk.
pub struct Checkpoint {
    path: PathBuf,
    file: BufWriter<File>,
    bytes: Vec<u8>,
}

impl Checkpoint {
    /// Opens or creates the file for chains that have just started. It hands `take` the rows of each
    /// step that it has, up to `most_steps`, and leaves the chains after the last of those.
    ///
    /// Fails if the file is of other chains, or is in use.
    pub fn open<E: From<FileError>>(
        path: &Path,
        (chains, analysis): (&mut Chains, &Analysis),
        most_steps: u32,
        mut take: impl FnMut(&[f64]) -> Result<(), E>,
    ) -> Result<Self, E> {
        let fault = |cause| FileError::caused_by(path, cause);
        if path.exists() && !path.is_file() {
            return Err(FileError::new(path, "a checkpoint must be a plain file").into());
        }
        let mut options = File::options();
        let mut file = options.read(true).write(true).create(true).open(path).map_err(fault)?;
        // Some network file systems have no locks.
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            return Err(FileError::new(path, "another run is using this checkpoint").into());
        }
        let header = [&MAGIC[..], &VERSION.to_le_bytes(), &chains.signature.to_le_bytes()].concat();
        let (mut source, mut found) = (BufReader::new(&file), Vec::new());
        source.by_ref().take(header.len() as u64).read_to_end(&mut found).map_err(fault)?;
        if !header.starts_with(&found) {
            let cause = match found.get(..MAGIC.len() + 4) {
                Some(start) if header.starts_with(start) => {
                    "this checkpoint is of chains with other files, options or seed; remove it to begin again"
                }
                _ => "this is no checkpoint of a version that navray knows",
            };
            return Err(FileError::new(path, cause).into());
        }

        let (mut bytes, mut rows, mut steps) = (vec![0; 8 * chains.rows.len() + 4], Vec::new(), 0);
        while steps < most_steps {
            match source.read_exact(&mut bytes) {
                Err(cause) if cause.kind() == std::io::ErrorKind::UnexpectedEof => break,
                outcome => outcome.map_err(fault)?,
            }
            let (numbers, checksum) = bytes.as_chunks::<8>();
            if crc32fast::hash(numbers.as_flattened()).to_le_bytes() != checksum {
                break;
            }
            rows.clear();
            rows.extend(numbers.iter().copied().map(f64::from_le_bytes));
            take(&rows)?;
            steps += 1;
        }
        if steps > 0 {
            chains.restore(analysis, steps, &rows);
        }
        // What follows is torn, and will be written over; or it is later steps, which stay.
        file.rewind().and_then(|()| file.write_all(&header)).map_err(fault)?;
        file.seek(SeekFrom::Start(header.len() as u64 + u64::from(steps) * bytes.len() as u64))
            .map_err(fault)?;
        Ok(Self { path: path.into(), file: BufWriter::with_capacity(1 << 20, file), bytes })
    }

    /// Adds the chains' latest step. It may wait in memory until the next [`flush`](Self::flush).
    pub fn add(&mut self, chains: &Chains) -> Result<(), FileError> {
        let (numbers, checksum) = self.bytes.as_chunks_mut::<8>();
        numbers.iter_mut().zip(&chains.rows).for_each(|(bytes, own)| *bytes = own.to_le_bytes());
        checksum.copy_from_slice(&crc32fast::hash(numbers.as_flattened()).to_le_bytes());
        self.file.write_all(&self.bytes).map_err(|cause| FileError::caused_by(&self.path, cause))
    }

    /// Hands the steps so far to the system, where they outlast this process.
    pub fn flush(&mut self) -> Result<(), FileError> {
        self.file.flush().map_err(|cause| FileError::caused_by(&self.path, cause))
    }

    /// Deletes the file.
    pub fn remove(self) -> Result<(), FileError> {
        std::fs::remove_file(&self.path).map_err(|cause| FileError::caused_by(&self.path, cause))
    }
}
