//! Tells GDML files and mesh scenes from detectors of surfaces, for the commands that take both.

use std::io::Read;
use std::path::Path;

use navray_io::files::{self, FileError};
use navray_jobs::DetectorFiles;
use navray_optics::scene::Scene;
use navray_optics::{PhotonGeometry, builtin};
use navray_solids::gdml;

/// The help on DETECTOR for the commands that take any geometry.
pub const WITH_BODIES: &str = "A GDML file, a mesh scene, ACTS's geometry JSON, a folder of detray \
    JSON files, its geometry file, or one of tank, toy, toy7, wire-chamber, straw-chamber and telescope";

/// The GDML file or mesh scene that was given in place of a detector, if one was.
pub fn in_place_of(files: &DetectorFiles) -> Result<Option<PhotonGeometry>, FileError> {
    match (open(&files.detector)?, &files.material_map) {
        (Some(_), Some(map)) => {
            Err(FileError::new(map, "a material map is not for GDML files and mesh scenes"))
        }
        (bodies, _) => Ok(bodies),
    }
}

/// The geometry at `path`, going by its content; `None` if it is of another kind.
pub fn open(path: &Path) -> Result<Option<PhotonGeometry>, FileError> {
    if !path.is_file() {
        let is_meant = path == Path::new(builtin::TANK) || has_gdml_name(path);
        return (is_meant && !path.is_dir()).then(|| PhotonGeometry::open(path)).transpose();
    }
    let mut start = Vec::new();
    let read = files::open(path)?.take(4096).read_to_end(&mut start);
    read.map_err(|cause| FileError::new(path, cause))?;
    // This passes over a byte-order mark, and the zeros of UTF-16.
    Ok(match start.iter().find(|byte| byte.is_ascii_graphic()) {
        first if first == Some(&b'<') || has_gdml_name(path) => Some(gdml::read(path)?.into()),
        Some(b'{') if files::read_text(path)?.contains("\"meshes\"") => {
            Some(Scene::read(path)?.into())
        }
        _ => None,
    })
}

fn has_gdml_name(path: &Path) -> bool {
    path.to_string_lossy().to_lowercase().trim_end_matches(".gz").ends_with(".gdml")
}
