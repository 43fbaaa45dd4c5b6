//! The JSON file of a scene.

use std::path::Path;

use navray_io::files::{self, FileError, json};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::Scene;
use super::entry::Fault;
use super::meshes::MeshEntry;
use super::properties::{Grid, MaterialEntry, SurfaceEntry};

const VERSION: u32 = 1;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a mesh scene")]
struct Document {
    #[serde(rename = "version")]
    _version: Option<IgnoredAny>,
    wavelength_start_nm: Option<f64>,
    wavelength_step_nm: Option<f64>,
    materials: Vec<MaterialEntry>,
    #[serde(default)]
    surfaces: Vec<SurfaceEntry>,
    meshes: Vec<MeshEntry>,
}

/// Read first, so that a later format is refused for its version and not for a new key.
#[derive(Deserialize)]
#[serde(expecting = "a mesh scene")]
struct Header {
    version: Option<u32>,
}

impl Scene {
    /// Reads a scene file, and the arrays and meshes that it names.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let path = path.as_ref();
        let text = files::read_text(path)?;
        if let Some(version) =
            json::parse::<Header>(path, &text)?.version.filter(|&found| found != VERSION)
        {
            return Err(FileError::at(
                path,
                "version",
                format!("it is {version}, but only {VERSION} can be read"),
            ));
        }
        let document: Document = json::parse(path, &text)?;
        let grid = Grid::new(document.wavelength_start_nm, document.wavelength_step_nm)
            .map_err(|fault| fault.in_file(path, ""))?;
        if document.meshes.is_empty() {
            return Err(FileError::at(path, "meshes", "there are none"));
        }

        let mut scene = Self::builder(path.display().to_string());
        let at = |list: &'static str, index: usize| {
            move |fault: Fault| fault.in_file(path, &format!("{list}[{index}]."))
        };
        for (index, entry) in document.materials.into_iter().enumerate() {
            scene.material(entry.material(index, grid).map_err(at("materials", index))?);
        }
        for (index, entry) in document.surfaces.into_iter().enumerate() {
            scene.surface(entry.surface(index, grid).map_err(at("surfaces", index))?);
        }
        let folder = path.parent().unwrap_or(Path::new(""));
        for (index, entry) in document.meshes.into_iter().enumerate() {
            scene.add(entry.part(index, folder).map_err(at("meshes", index))?);
        }
        scene.build().map_err(|cause| FileError::caused_by(path, cause))
    }
}
