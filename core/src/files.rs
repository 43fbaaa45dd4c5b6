//! How every reader and writer opens files and reports faults in them.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::bufread::MultiGzDecoder;
use flate2::write::GzEncoder;
use tempfile::TempPath;

/// A file that could not be read, understood or written. It prints as `file: place: cause`.
#[derive(Debug, thiserror::Error)]
#[error("{}: {}{cause}", file.display(), place.as_ref().map_or(String::new(), |place| format!("{place}: ")))]
#[non_exhaustive]
pub struct FileError {
    /// The file or folder at fault.
    pub file: PathBuf,
    /// Where in it, such as `line 3` or `volumes[2].surfaces[17]`.
    pub place: Option<String>,
    /// What was found, and what would have been accepted.
    pub cause: String,
}

impl FileError {
    /// A fault of the file as a whole.
    pub fn new(file: impl AsRef<Path>, cause: impl Display) -> Self {
        Self { file: file.as_ref().to_owned(), place: None, cause: cause.to_string() }
    }

    /// A fault at one place in the file.
    pub fn at(file: impl AsRef<Path>, place: impl Display, cause: impl Display) -> Self {
        Self { place: Some(place.to_string()), ..Self::new(file, cause) }
    }
}

/// Opens a file for reading, through gzip if it begins as gzip does.
pub fn open(path: &Path) -> Result<Box<dyn BufRead + Send>, FileError> {
    let fault = |cause| FileError::new(path, cause);
    let mut file = BufReader::new(File::open(path).map_err(fault)?);
    Ok(if file.fill_buf().map_err(fault)?.starts_with(&[0x1f, 0x8b]) {
        Box::new(BufReader::new(MultiGzDecoder::new(file)))
    } else {
        Box::new(file)
    })
}

/// Reads a whole file, through gzip if it begins as gzip does.
pub fn read(path: &Path) -> Result<Vec<u8>, FileError> {
    let mut bytes = Vec::new();
    open(path)?.read_to_end(&mut bytes).map_err(|cause| FileError::new(path, cause))?;
    Ok(bytes)
}

/// A file that appears under its name only when [`Output::finish`] succeeds, so a failed run
/// leaves no half-written file and spares an older one. A name that ends in `.gz` is compressed.
/// A pipe or a device such as `/dev/stdout` is written directly.
#[derive(Debug)]
pub struct Output {
    path: PathBuf,
    sink: Sink,
    /// The file being written and the one it will replace, with links followed.
    rename: Option<(TempPath, PathBuf)>,
}

#[derive(Debug)]
enum Sink {
    Plain(BufWriter<File>),
    Gzip(Box<BufWriter<GzEncoder<File>>>),
}

impl Output {
    /// Starts the file. Fails at once if its folder cannot be written.
    pub fn create(path: &Path) -> Result<Self, FileError> {
        Self::try_create(path).map_err(|cause| FileError::new(path, cause))
    }

    fn try_create(path: &Path) -> io::Result<Self> {
        let (file, rename) = if fs::metadata(path).is_ok_and(|found| !found.is_file()) {
            (File::create(path)?, None)
        } else {
            let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
            let folder = target.parent().unwrap_or(Path::new("."));
            let draft = tempfile::Builder::new()
                .prefix(".navray-")
                .make_in(folder, |draft| File::create_new(draft));
            let (file, draft) = draft?.into_parts();
            (file, Some((draft, target)))
        };
        let sink = if path.extension().is_some_and(|extension| extension == "gz") {
            Sink::Gzip(Box::new(BufWriter::new(GzEncoder::new(file, Compression::fast()))))
        } else {
            Sink::Plain(BufWriter::new(file))
        };
        Ok(Self { path: path.to_owned(), sink, rename })
    }

    /// The name that the file will have.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Appends bytes; unlike [`Write::write_all`], its error names the file.
    pub fn append(&mut self, bytes: &[u8]) -> Result<(), FileError> {
        self.write_all(bytes).map_err(|cause| FileError::new(&self.path, cause))
    }

    /// Completes the file and gives it its name.
    pub fn finish(self) -> Result<(), FileError> {
        let Self { path, sink, rename } = self;
        let complete = || -> io::Result<()> {
            match sink {
                Sink::Plain(writer) => writer.into_inner()?,
                Sink::Gzip(writer) => writer.into_inner()?.finish()?,
            };
            rename.map_or(Ok(()), |(draft, target)| Ok(draft.persist(target)?))
        };
        complete().map_err(|cause| FileError::new(path, cause))
    }

    fn writer(&mut self) -> &mut dyn Write {
        match &mut self.sink {
            Sink::Plain(writer) => writer,
            Sink::Gzip(writer) => writer,
        }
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
