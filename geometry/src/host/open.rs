//! Opens a detector of any kind.

use std::path::{Path, PathBuf};

use navray_io::files::{self, Content, FileError};

use crate::host::detray::family;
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
    /// Whether to take a detector with no material although a map of ACTS's that fits it lies
    /// beside it, and is not the `material_map`.
    pub allow_unused_map: bool,
}

impl Opening {
    /// As [`open`], with these options.
    pub fn open(&self, name_or_path: impl AsRef<Path>) -> Result<Detector, FileError> {
        let path = name_or_path.as_ref();
        let (detector, origins) = Content::expect(&[Content::Detector], path, || self.read(path))?;
        if let Some(map) = &self.material_map {
            let apply = || acts::with_material_map(detector, &origins, map);
            return Content::expect(&[Content::MaterialMap], map, apply);
        }
        if !self.allow_unused_map {
            refuse_unused_map(path, &detector, &origins)?;
        }
        Ok(detector)
    }

    fn read(&self, path: &Path) -> Result<(Detector, acts::Origins), FileError> {
        let empty = DetectorBuilder { allow_gaps: self.allow_gaps, ..Default::default() };
        if !path.try_exists().unwrap_or(true) {
            Ok((builtin::named(path)?, Default::default()))
        } else if path.is_file()
            && let text = files::read_text(path)?
            && acts::is_acts(&text)
        {
            acts::parse(path, &text, empty)
        } else {
            Ok((detray::read_into(path, empty)?, Default::default()))
        }
    }
}

/// A map does not name its detector, and one of another detector may well fit, so none is taken unasked.
fn refuse_unused_map(
    path: &Path,
    detector: &Detector,
    origins: &acts::Origins,
) -> Result<(), FileError> {
    let has_material = detector.volumes().iter().any(|volume| {
        volume.material.is_some()
            || volume.surfaces.iter().any(|surface| surface.material.is_some())
    });
    if has_material {
        return Ok(());
    }
    let others = if path.is_dir() { family::json_files(path) } else { family::beside(path) };
    let fits = |map: &PathBuf| {
        family::begins_with_any(map, &acts::MAP_KEYS)
            && files::peek(|| acts::with_material_map(detector.clone(), origins, map)).is_ok()
    };
    let Some(map) = others.unwrap_or_default().into_iter().find(fits) else { return Ok(()) };
    let cause = format!(
        "it has no material, but the map {} lies beside it and fits it; give that with \
         --material-map, or move it away",
        map.display()
    );
    Err(FileError::new(path, cause))
}
