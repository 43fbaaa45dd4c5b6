//! Finds files and turns their bytes into text.

use std::path::{Path, PathBuf};

use navray_core::files::{decode, read_within};

use super::Result;
use super::limits::Budget;

pub fn load(path: &Path, budget: &Budget) -> Result<String> {
    read_within(path, budget.bytes.left() as u64).map(decode)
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
