//! The files of photons.

mod multifilm;
pub mod npy;
mod results;
mod torch;

use std::path::Path;

pub use multifilm::read_multifilm;
use navray_core::files::{self, FileError};
pub use results::{Content, ResultWriter, sensor_table};
use serde::de::DeserializeOwned;
pub use torch::read_torch;

/// Reads a JSON file. An error names the field at fault.
pub fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T, FileError> {
    parse_json(path, &files::read(path)?)
}

/// The text may be UTF-8, UTF-16 with a byte order mark, or Latin-1.
pub(crate) fn parse_json<T: DeserializeOwned>(path: &Path, bytes: &[u8]) -> Result<T, FileError> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    let text = if is_malformed { encoding_rs::WINDOWS_1252.decode(bytes).0 } else { text };
    let mut parser = serde_json::Deserializer::from_str(&text);
    let value = serde_path_to_error::deserialize(&mut parser).map_err(|error| {
        let place = error.path().iter().next().map(|_| error.path().to_string());
        let mut fault = FileError::new(path, error.inner());
        fault.place = place;
        fault
    })?;
    parser.end().map(|()| value).map_err(|cause| FileError::new(path, cause))
}
