//! Detectors from files, from blocks and from parameters.

mod blocks;
mod builtin;
mod faults;
mod round_trip;

use std::io::Write;
use std::path::{Path, PathBuf};

/// The folder of detectors written by detray, where the reference data is at hand.
fn reference_detectors() -> Option<PathBuf> {
    let folder =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/reference/tracks/detectors");
    if !folder.is_dir() {
        // The test harness would hide `eprintln!`.
        let _ = writeln!(std::io::stderr(), "skipped: there is no {}", folder.display());
    }
    folder.is_dir().then_some(folder)
}
