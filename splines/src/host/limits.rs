//! What files may hold at most. Sets that a program builds are not bound by these.

use crate::host::error::SplineError;
use crate::host::set::SplineSet;

/// A prior has a dense matrix, and names are looked up in lists.
const PARAMETERS: usize = 1 << 13;
/// Events without splines take no room in a file, so one wrong number could claim any memory.
const IDLE_EVENTS: usize = 1 << 24;
/// Of the different entries of `SampleNames`.
pub const PATTERNS: usize = 1 << 10;
pub const PATTERN_BYTES: usize = 200;
/// Of a flattened binned file's samples, and of their channels.
pub const SAMPLES: usize = 1 << 16;
pub const MODES: usize = 1 << 10;
pub const BINS: usize = 1 << 22;
pub const VECTORS: usize = 1 << 20;
pub const VALUES: usize = 1 << 26;
pub const LABEL_BYTES: usize = 200;
pub const CONFIGURATION_BYTES: u64 = 128 << 20;
pub const MODE_FILE_BYTES: u64 = 1 << 20;

pub fn check_parameters(count: usize) -> Result<(), SplineError> {
    SplineError::check_count("parameters", count, PARAMETERS)
}

pub fn check_events<R>(set: &SplineSet<R>) -> Result<(), SplineError> {
    let responses = set.series.iter().map(|series| series.events.len()).sum();
    let idle = (set.events as usize).saturating_sub(responses);
    SplineError::check_count("more events than splines", idle, IDLE_EVENTS)
}
