//! YAML files, within limits that aliases cannot get around.

use std::path::Path;

use serde::de::DeserializeOwned;

use super::{FileError, decode, read_within};

const MOST_BYTES: u64 = 16 << 20;
/// Of scalars, lists and maps, and of those that aliases repeat.
const MOST_NODES: usize = 1 << 20;
const DEEPEST: usize = 16;

/// Reads a file of at most 16 MiB, 2^20 values and 16 levels. Only `true` and `false` are booleans.
pub fn read<T: DeserializeOwned>(path: &Path) -> Result<T, FileError> {
    parse(path, &read_text(path)?)
}

/// The text that [`read`] would parse, for a caller that parses it twice.
pub fn read_text(path: &Path) -> Result<String, FileError> {
    read_within(path, MOST_BYTES).map(decode)
}

/// As [`read`], for a file's text.
pub fn parse<T: DeserializeOwned>(path: &Path, text: &str) -> Result<T, FileError> {
    // A volume may be called `no` or `y`.
    let mut options = serde_saphyr::options! { strict_booleans: true, with_snippet: false };
    options.budget = serde_saphyr::budget! {
        max_nodes: MOST_NODES,
        max_events: 2 * MOST_NODES,
        max_total_scalar_bytes: MOST_BYTES as usize,
        max_depth: DEEPEST,
        // One table may well serve every sensor.
        enforce_alias_anchor_ratio: false,
    };
    options.alias_limits.max_total_replayed_events = MOST_NODES;
    serde_saphyr::from_str_with_options(text, options).map_err(|cause| {
        FileError::new(path, cause.render_with_formatter(&serde_saphyr::UserMessageFormatter))
    })
}
