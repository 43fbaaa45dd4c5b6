//! The YAML file that gives a GDML geometry optical properties, surfaces and sensors.

mod apply;
pub(super) mod names;
mod values;

use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use navray_io::files::{Content, FileError, yaml};
use serde::Deserialize;

use self::values::Value;
use crate::host::geometry::PhotonGeometry;

const VERSION: u32 = 1;

/// What to add to a GDML geometry's optical properties, or to replace in them.
///
/// ```
/// use navray_optics::PhotonGeometry;
/// use navray_optics::files::OpticsFile;
///
/// let mut tank = PhotonGeometry::open("tank")?;
/// let murky = OpticsFile::parse("{version: 1, materials: {'*': {ABSLENGTH: 500}}}", "murky")?;
/// murky.apply(&mut tank)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct OpticsFile {
    path: PathBuf,
    document: Document,
}

/// Read first, so that a later format is refused for its version and not for a new key.
#[derive(Deserialize)]
#[serde(expecting = "a map with the key version")]
struct Header {
    version: u32,
}

/// Values by Geant4's names; `None` removes one.
type Entry = IndexMap<String, Option<Value>>;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Document {
    #[serde(rename = "version")]
    _version: u32,
    #[serde(default)]
    materials: IndexMap<String, Entry>,
    #[serde(default)]
    surfaces: IndexMap<String, Entry>,
    #[serde(default)]
    skins: Vec<Skin>,
    #[serde(default)]
    borders: Vec<Border>,
    #[serde(default)]
    sensors: Vec<Sensor>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Skin {
    volumes: Option<String>,
    tag: Option<String>,
    surface: String,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Border {
    from: String,
    to: String,
    surface: String,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Sensor {
    volumes: Option<String>,
    tag: Option<String>,
    efficiency: Value,
}

impl OpticsFile {
    /// Reads a file. Its names and values are checked when it is [applied](Self::apply).
    pub fn read(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let path = path.as_ref();
        Content::expect(&[Content::Optics], path, || Self::parse(&yaml::read_text(path)?, path))
    }

    /// The same from text, which messages call `name`.
    pub fn parse(text: &str, name: impl AsRef<Path>) -> Result<Self, FileError> {
        let path = name.as_ref();
        let Header { version } = yaml::parse(path, text)?;
        if version != VERSION {
            let cause = format!("found {version}, but only {VERSION} is known");
            return Err(FileError::at(path, "version", cause));
        }
        Ok(Self { path: path.into(), document: yaml::parse(path, text)? })
    }

    /// Changes a geometry, entry by entry. A name that matches nothing placed in it is an error,
    /// after which it may be changed in part.
    pub fn apply(&self, geometry: &mut PhotonGeometry) -> Result<(), FileError> {
        let PhotonGeometry::World(world) = geometry else {
            let cause = "it is for GDML; a mesh scene's own file has its properties";
            return Err(FileError::new(&self.path, cause));
        };
        (self.document.apply(world))
            .map_err(|(place, cause)| FileError::at(&self.path, place, cause))?;
        // A later message about a material or a surface may be due to either file.
        world.name = format!("{} with {}", world.name, self.path.display());
        Ok(())
    }
}
