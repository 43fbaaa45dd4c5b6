//! Detectors from files, from blocks and from parameters.

mod blocks;
mod builtin;
mod faults;
mod round_trip;

use std::path::{Path, PathBuf};

/// The folder of detectors written by detray, which is kept outside the repository.
fn reference_detectors() -> PathBuf {
    let folder =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/reference/tracks/detectors");
    assert!(folder.is_dir(), "there is no {}", folder.display());
    folder
}
