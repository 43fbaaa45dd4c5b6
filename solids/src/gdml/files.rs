//! Finds files and turns their bytes into text.

use std::path::{Path, PathBuf};

use navray_core::files::read_within;

use super::Result;
use super::limits::Budget;

/// The text of a file in UTF-8, in UTF-16 with a byte-order mark, or else in Latin-1.
pub fn load(path: &Path, budget: &Budget) -> Result<String> {
    let bytes = read_within(path, budget.bytes.left() as u64)?;
    Ok(String::from_utf8(bytes)
        .unwrap_or_else(|other| encoding_rs::WINDOWS_1252.decode(other.as_bytes()).0.into_owned()))
}

/// The file that `parent` includes under this name.
pub fn beside(parent: &Path, name: &str) -> std::result::Result<PathBuf, String> {
    if name.contains(':') || name.starts_with(['/', '\\']) {
        return Err(format!("'{name}' is not read: an included file needs a relative path"));
    }
    let path = parent.parent().unwrap_or(Path::new("")).join(name);
    // A pipe or a device might never end.
    if path.is_file() { Ok(path) } else { Err(format!("there is no file {}", path.display())) }
}

/// The same path for every spelling of a file's name.
pub fn identity(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}
