//! YAML files, within limits that aliases cannot get around.

use std::path::Path;

use serde::de::DeserializeOwned;
pub use serde_saphyr::DuplicateKeyPolicy;
use serde_saphyr::NonFiniteFloatPolicy;

use super::{FileError, decode, read_within};

const MOST_BYTES: u64 = 16 << 20;
/// Of scalars, lists and maps, and of those that aliases repeat.
const MOST_NODES: usize = 1 << 20;
const DEEPEST: usize = 16;

/// What another program allows in its files. Aliases may still repeat only 2^20 values.
#[derive(Clone, Copy, Debug)]
pub struct Dialect {
    /// Of all the scalars.
    pub most_bytes: usize,
    /// Of scalars, lists and maps.
    pub most_nodes: usize,
    /// The levels of lists and maps.
    pub deepest: usize,
    /// What a key means that a map has twice.
    pub repeated_keys: DuplicateKeyPolicy,
    /// Whether words such as `no` and `y` stay text.
    pub strict_booleans: bool,
}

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
    let own = Dialect {
        most_bytes: MOST_BYTES as usize,
        most_nodes: MOST_NODES,
        deepest: DEEPEST,
        repeated_keys: DuplicateKeyPolicy::Error,
        // A volume may be called `no` or `y`.
        strict_booleans: true,
    };
    parse_with(path, text, own.options())
}

impl Dialect {
    /// As [`parse`], by these rules. A number may be `.inf`.
    pub fn parse<T: DeserializeOwned>(self, path: &Path, text: &str) -> Result<T, FileError> {
        let mut options = self.options();
        options.non_finite_float_policy = NonFiniteFloatPolicy::PassThrough;
        parse_with(path, text, options)
    }

    fn options(self) -> serde_saphyr::Options {
        let mut options = serde_saphyr::options! {
            strict_booleans: self.strict_booleans,
            duplicate_keys: self.repeated_keys,
            with_snippet: false,
        };
        options.budget = serde_saphyr::budget! {
            max_nodes: self.most_nodes,
            max_events: 2 * self.most_nodes,
            max_total_scalar_bytes: self.most_bytes,
            max_depth: self.deepest,
            max_aliases: MOST_NODES,
            // One table may well serve every sensor.
            enforce_alias_anchor_ratio: false,
        };
        options.alias_limits.max_total_replayed_events = MOST_NODES;
        options
    }
}

fn parse_with<T: DeserializeOwned>(
    path: &Path,
    text: &str,
    options: serde_saphyr::Options,
) -> Result<T, FileError> {
    serde_saphyr::from_str_with_options(text, options).map_err(|cause| {
        FileError::new(path, cause.render_with_formatter(&serde_saphyr::UserMessageFormatter))
    })
}
