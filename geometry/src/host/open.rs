//! Opens a detector of any kind.

use std::path::{Path, PathBuf};

use navray_io::files::{self, FileError};

use crate::host::model::{Detector, DetectorBuilder};
use crate::host::{acts, builtin, detray};

/// Reads ACTS's geometry JSON or [detray's files](detray::read), as their content
/// tells. If nothing has that path, it may name a built-in detector: `toy`, `toy7`,
/// `wire-chamber`, `straw-chamber` or `telescope`.
pub fn open(name_or_path: impl AsRef<Path>) -> Result<Detector, FileError> {
    Opening::default().open(name_or_path)
}

/// What [`open`] can be asked for beside the detector itself.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Opening {
    /// One of ACTS's JSON material maps. It gives surfaces their material by geometry id.
    pub material_map: Option<PathBuf>,
    /// See [`DetectorBuilder::allow_gaps`].
    pub allow_gaps: bool,
}

impl Opening {
    /// As [`open`], with these options.
    pub fn open(&self, name_or_path: impl AsRef<Path>) -> Result<Detector, FileError> {
        let path = name_or_path.as_ref();
        let empty = DetectorBuilder { allow_gaps: self.allow_gaps, ..Default::default() };
        let (detector, origins) = if !path.try_exists().unwrap_or(true) {
            (builtin::named(path)?, Default::default())
        } else if path.is_file()
            && let text = files::read_text(path)?
            && acts::is_acts(&text)
        {
            acts::parse(path, &text, empty)?
        } else {
            (detray::read_into(path, empty)?, Default::default())
        };
        match &self.material_map {
            Some(map) => acts::with_material_map(detector, &origins, map),
            None => Ok(detector),
        }
    }
}
