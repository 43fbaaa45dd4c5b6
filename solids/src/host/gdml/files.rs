//! Finds files and turns their bytes into text.

use std::path::{Path, PathBuf};

use navray_io::files::{decode, read_within};

use super::Result;
use super::element::Element;
use super::limits::Budget;
use super::warnings::Warnings;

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

/// The file that a `<file>` names, given the documents that lead to it from the top one.
///
/// Geant4 looks in the folder that it runs in, which is the top file's or else one above it. Files
/// that were written for other readers have paths from their own folder.
pub fn find<'a>(
    mut parents: impl DoubleEndedIterator<Item = &'a Path>,
    name: &str,
    at: &Element,
    warnings: &mut Warnings,
) -> Result<PathBuf> {
    let top = parents.next().unwrap_or(Path::new(""));
    let near = parents.rev().find_map(|parent| beside(parent, name).ok());
    match (beside(top, name), near) {
        (Ok(path), Some(near)) if identity(&path) != identity(&near) => {
            let (taken, other) = (path.display(), near.display());
            warnings.add(at.fault(format_args!("as in Geant4 it is {taken}, and not {other}")));
            Ok(path)
        }
        (Ok(path), _) | (Err(_), Some(path)) => Ok(path),
        (Err(cause), None) => {
            let top = identity(top);
            let above = top.ancestors().skip(1).find_map(|folder| beside(folder, name).ok());
            let path = above.ok_or_else(|| at.fault(cause))?;
            warnings.add(at.fault("it is not beside the top file, but in a folder above"));
            Ok(path)
        }
    }
}

/// The same path for every spelling of a file's name.
pub fn identity(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}
