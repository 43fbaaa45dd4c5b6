//! The error of every reader and writer.

use std::error::Error;
use std::fmt::{self, Display};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// A file that could not be read, understood or written. It prints as `file: place: cause`.
///
/// Where the system or a parser found the fault, [`Error::source`] gives its error. The text already
/// has that error's, so print a chain of errors with [`describe`].
#[derive(Clone, Debug)]
pub struct FileError {
    /// The file or folder at fault.
    pub file: PathBuf,
    /// Where in it, such as `line 3` or `volumes[2].surfaces[17]`.
    pub place: Option<String>,
    /// What was found, and what would have been accepted.
    pub cause: String,
    source: Option<Arc<dyn Error + Send + Sync>>,
}

impl FileError {
    /// A fault of the file as a whole.
    pub fn new(file: impl AsRef<Path>, cause: impl Display) -> Self {
        Self { file: file.as_ref().to_owned(), place: None, cause: cause.to_string(), source: None }
    }

    /// A fault at one place in the file.
    pub fn at(file: impl AsRef<Path>, place: impl Display, cause: impl Display) -> Self {
        Self { place: Some(place.to_string()), ..Self::new(file, cause) }
    }

    /// A fault that the system or a library reported. Its error is kept as the source.
    pub fn caused_by(file: impl AsRef<Path>, source: impl Error + Send + Sync + 'static) -> Self {
        Self::new(file, &source).with_source(source)
    }

    /// The same text, with the error behind it.
    pub fn with_source(self, source: impl Error + Send + Sync + 'static) -> Self {
        Self { source: Some(Arc::new(source)), ..self }
    }

    /// The operating system's error, if it refused the file. There is none if the content or the
    /// name is at fault.
    pub fn os_error(&self) -> Option<&io::Error> {
        let mut errors = chain(self).filter_map(|error| error.downcast_ref::<io::Error>());
        errors.find(|error| error.raw_os_error().is_some())
    }

    /// Whether the file, or its folder, is not there.
    pub fn is_not_found(&self) -> bool {
        self.os_error().is_some_and(|error| error.kind() == io::ErrorKind::NotFound)
    }

    /// Whether this user may not read or write it.
    pub fn is_permission_denied(&self) -> bool {
        self.os_error().is_some_and(|error| error.kind() == io::ErrorKind::PermissionDenied)
    }
}

impl Display for FileError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}: ", self.file.display())?;
        self.place.iter().try_for_each(|place| write!(out, "{place}: "))?;
        out.write_str(&self.cause)
    }
}

impl Error for FileError {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        self.source.as_deref().map(|source| source as _)
    }
}

/// Errors that read the same are equal.
impl PartialEq for FileError {
    fn eq(&self, other: &Self) -> bool {
        (&self.file, &self.place, &self.cause) == (&other.file, &other.place, &other.cause)
    }
}

impl Eq for FileError {}

/// An error and its sources on one line, without those whose text it already has.
pub fn describe(error: &(dyn Error + 'static)) -> String {
    chain(error).skip(1).fold(error.to_string(), |text, source| match source.to_string() {
        said if text.contains(&said) => text,
        more => format!("{text}: {more}"),
    })
}

fn chain<'a>(error: &'a (dyn Error + 'static)) -> impl Iterator<Item = &'a (dyn Error + 'static)> {
    std::iter::successors(Some(error), |&error| error.source())
}
