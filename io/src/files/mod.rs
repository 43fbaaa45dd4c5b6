//! How every reader and writer opens files and reports faults in them.

#[doc(hidden)]
pub mod drafts;
mod format;
mod input;
pub mod json;
mod output;

use std::fmt::Display;
use std::path::{Path, PathBuf};

pub use format::Format;
pub use input::{decode, open, read, read_text, read_within};
pub use output::Output;

/// A file that could not be read, understood or written. It prints as `file: place: cause`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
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
