//! Writing a file whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, IoSlice, Seek, Write};
use std::path::{Path, PathBuf};

use super::draft::Draft;
use super::gzip::Gzip;
use super::{FileError, Ledger, format};

/// A file that appears under its name only when [`Output::finish`] succeeds, so a failed run
/// leaves no half-written file and spares an older one. A name that ends in `.gz` is compressed.
/// A pipe or a device such as `/dev/stdout` is written directly. Within a run, the file waits for
/// that run's [`Ledger`].
#[derive(Debug)]
pub struct Output {
    path: PathBuf,
    sink: Sink,
    draft: Option<Draft>,
}

#[derive(Debug)]
enum Sink {
    Plain(BufWriter<File>),
    Gzip(Gzip),
}

impl Output {
    /// Starts the file. Fails at once if its folder cannot be written.
    pub fn create(path: &Path) -> Result<Self, FileError> {
        Ledger::current().map_or(Ok(()), |ledger| ledger.start_output(path))?;
        Self::try_create(path).map_err(|cause| FileError::caused_by(path, cause))
    }

    /// The same for content that has just one format, whose `endings` are like `.html`. A name that
    /// promises another format is refused.
    pub fn create_as(path: &Path, endings: &[&str]) -> Result<Self, FileError> {
        format::check_ending(path, endings)?;
        Self::create(path)
    }

    fn try_create(path: &Path) -> io::Result<Self> {
        let (file, draft) = match stream(path)? {
            Some(stream) => (stream, None),
            None => Draft::create(path).map(|(file, draft)| (file, Some(draft)))?,
        };
        let sink = if format::ending(path).1 {
            Sink::Gzip(Gzip::start(file)?)
        } else {
            Sink::Plain(BufWriter::new(file))
        };
        Ok(Self { path: path.to_owned(), sink, draft })
    }

    /// The name that the file will have.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Appends bytes; unlike [`Write::write_all`], its error names the file.
    pub fn append(&mut self, bytes: &[u8]) -> Result<(), FileError> {
        self.write_all(bytes).map_err(|cause| FileError::caused_by(&self.path, cause))
    }

    /// Appends many blocks in few calls. Linux caches a long write in large pages, which takes a
    /// third less time than the same bytes in pieces of 512 kB.
    pub(crate) fn append_all(&mut self, blocks: &[Vec<u8>]) -> Result<(), FileError> {
        let filled = blocks.iter().filter(|block| !block.is_empty());
        let mut slices: Vec<_> = filled.map(|block| IoSlice::new(block)).collect();
        #[cfg(target_os = "linux")]
        if let (Sink::Plain(file), Some(_)) = (&mut self.sink, &self.draft) {
            reserve(file, blocks.iter().map(|block| block.len() as u64).sum());
        }
        let mut left = &mut slices[..];
        while !left.is_empty() {
            let cause = match self.writer().write_vectored(left) {
                Ok(0) => io::ErrorKind::WriteZero.into(),
                Ok(written) => {
                    IoSlice::advance_slices(&mut left, written);
                    continue;
                }
                Err(cause) => cause,
            };
            if cause.kind() != io::ErrorKind::Interrupted {
                return Err(FileError::caused_by(&self.path, cause));
            }
        }
        Ok(())
    }

    /// Whether it is an uncompressed file, and no pipe or device.
    pub(crate) fn can_seek(&self) -> bool {
        self.draft.is_some() && !self.is_compressed()
    }

    pub(crate) fn is_compressed(&self) -> bool {
        matches!(self.sink, Sink::Gzip(_))
    }

    /// Replaces the first bytes of an output that [can seek](Self::can_seek), as its last write.
    pub(crate) fn overwrite_start(&mut self, bytes: &[u8]) -> Result<(), FileError> {
        let Sink::Plain(file) = &mut self.sink else { unreachable!("gzip cannot seek") };
        file.rewind().map_err(|cause| FileError::caused_by(&self.path, cause))?;
        self.append(bytes)
    }

    /// Completes the file and gives it its name.
    pub fn finish(self) -> Result<(), FileError> {
        let Self { path, sink, draft } = self;
        let complete = || -> io::Result<()> {
            match sink {
                Sink::Plain(writer) => drop(writer.into_inner()?),
                Sink::Gzip(writer) => writer.finish()?,
            }
            draft.map_or(Ok(()), Draft::finish)
        };
        complete().map_err(|cause| FileError::caused_by(path, cause))
    }

    fn writer(&mut self) -> &mut dyn Write {
        match &mut self.sink {
            Sink::Plain(writer) => writer,
            Sink::Gzip(writer) => writer,
        }
    }
}

/// Has the disk's blocks for a long write found at once. Otherwise ext4 books them one by one, which
/// is a quarter of the write's time. If this fails, the write will tell whether it matters.
#[cfg(target_os = "linux")]
fn reserve(file: &mut BufWriter<File>, bytes: u64) {
    use rustix::fs::{FallocateFlags, fallocate};
    const WORTH_A_CALL: u64 = 4 << 20;
    if bytes >= WORTH_A_CALL
        && let Ok(end) = file.stream_position()
    {
        let _ = fallocate(file.get_ref(), FallocateFlags::KEEP_SIZE, end, bytes);
    }
}

/// What has no content to replace: a pipe, a device, or whatever a descriptor was redirected to.
fn stream(path: &Path) -> io::Result<Option<File>> {
    // A copy of the descriptor shares its place in a log file with whatever else writes there.
    #[cfg(unix)]
    if ["/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"].map(Path::new).contains(&path) {
        let copy = std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned()?;
        return Ok(Some(copy.into()));
    }
    let is_descriptor =
        ["/dev/stderr", "/dev/fd", "/proc/self/fd"].iter().any(|it| path.starts_with(it));
    match fs::metadata(path) {
        Ok(found) if found.is_file() && !is_descriptor => Ok(None),
        Ok(_) => File::options().append(true).open(path).map(Some),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(cause) => Err(cause),
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer().flush()
    }
}
