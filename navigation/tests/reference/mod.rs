//! Reference answers that are kept outside the repository.

use std::path::{Path, PathBuf};

/// The file with this name, or `None` and a note that its test was skipped.
pub fn file(name: &str) -> Option<PathBuf> {
    let path =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/reference/tracks").join(name);
    if !path.exists() {
        eprintln!("skipped: there is no {}", path.display());
    }
    path.exists().then_some(path)
}

/// The text of a file that may be gzipped.
pub fn text(path: &Path) -> String {
    String::from_utf8(navray_io::files::read(path).unwrap()).unwrap()
}
