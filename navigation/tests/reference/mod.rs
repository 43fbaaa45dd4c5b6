//! Reference answers that are kept outside the repository.

use std::path::{Path, PathBuf};

/// The file with this name, which must exist.
pub fn file(name: &str) -> PathBuf {
    let path =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/reference/tracks").join(name);
    assert!(path.exists(), "there is no {}", path.display());
    path
}

/// The text of a file that may be gzipped.
pub fn text(path: &Path) -> String {
    String::from_utf8(navray_io::files::read(path).unwrap()).unwrap()
}
