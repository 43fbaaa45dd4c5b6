//! Reads GDML files, with the meaning that Geant4 11 gives them.
//!
//! ```
//! let world = navray_solids::gdml::parse(
//!     r#"<gdml>
//!          <solids> <box name="room" x="2" y="2" z="sqrt(9)" lunit="m"/> </solids>
//!          <structure>
//!            <volume name="Room"> <materialref ref="G4_AIR"/> <solidref ref="room"/> </volume>
//!          </structure>
//!          <setup name="Default" version="1.0"> <world ref="Room"/> </setup>
//!        </gdml>"#,
//!     "room.gdml",
//! )?;
//! assert_eq!(world.volumes[world.top].name, "Room");
//! # Ok::<(), navray_io::files::FileError>(())
//! ```

mod build;
mod composition;
mod defines;
mod doctype;
mod element;
mod expression;
mod files;
mod frames;
mod limits;
mod loops;
mod materials;
mod names;
mod nist;
mod primitives;
mod properties;
mod repeats;
mod slices;
mod solids;
mod structure;
mod surfaces;
mod units;
mod unread;
mod warnings;
mod xml;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use navray_io::files::FileError;

use self::defines::Defines;
use self::element::{Element, Site};
use self::limits::{Budget, shortened};
use self::names::undefined;
use self::structure::Target;
use self::warnings::Warnings;
use crate::host::world::World;

type Result<T> = std::result::Result<T, FileError>;

/// Reads a file, which may be gzipped, and the files that it includes.
///
/// The world holds the volumes that its setup reaches, and every material and optical surface in
/// Geant4's order. What Geant4 passes over is listed in its warnings, and what is faulty is
/// refused with its file and line.
pub fn read(path: impl AsRef<Path>) -> Result<World> {
    parse(&files::load(path.as_ref(), &Budget::default())?, path)
}

/// As [`read`], for a file's text. Messages call it `name`, and included files lie beside `name`.
pub fn parse(text: &str, name: impl AsRef<Path>) -> Result<World> {
    let path = name.as_ref();
    let mut reader = Reader::default();
    let top = reader.document(text, path, None)?;
    let top = reader.world_volume(top)?;
    let mut world = reader.build(top)?;
    world.name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    Ok(world)
}

/// What has been read so far. Included documents share all of it but the defines.
#[derive(Default)]
struct Reader {
    defines: Defines,
    materials: materials::Materials,
    solids: names::Names<solids::Shape>,
    structure: structure::Structure,
    surfaces: surfaces::Surfaces,
    /// The documents being read, outermost first.
    open: Vec<Document>,
    /// The setup of each document that has been read.
    included: HashMap<PathBuf, Option<Setup>>,
    budget: Budget,
    warnings: Warnings,
}

struct Document {
    path: PathBuf,
    identity: PathBuf,
}

/// Names the volume that a document stands for, which may be defined after it.
#[derive(Clone)]
struct Setup {
    world: String,
    site: Site,
}

impl Reader {
    /// Reads a document, and returns the volume of this name, or else that of its setup.
    fn document(&mut self, text: &str, path: &Path, volume: Option<&str>) -> Result<Target> {
        let root = xml::parse(text, path, &mut self.budget)?;
        if !root.tag().starts_with("gdml") {
            return Err(root.fault("the outermost element must be <gdml>"));
        }
        let identity = files::identity(path);
        let outer_defines = std::mem::take(&mut self.defines);
        self.open.push(Document { path: path.into(), identity: identity.clone() });
        let mut setups = Vec::new();
        self.each(&root, &mut |reader, section| match section.tag() {
            "define" => reader.each(section, &mut Self::define),
            "materials" => reader.each(section, &mut Self::matter),
            "solids" => reader.each(section, &mut Self::solid),
            "structure" => reader.each(section, &mut Self::structure),
            "setup" => {
                let world = reader.defines.reference(section.required_child("world")?)?;
                let name = section.text_of("name").unwrap_or_default().to_owned();
                setups.push((name, Setup { world, site: section.site.clone() }));
                section.ignore(&["version"]);
                Ok(())
            }
            "userinfo" | "extension" => section.skip(),
            _ => Err(section.unknown("define, materials, solids, structure, setup, userinfo")),
        })?;
        self.open.pop();
        self.defines = outer_defines;
        // Of setups with one name the last counts, and only the chosen one is looked up.
        let is_sole = setups.iter().all(|setup| setup.0 == setups[0].0);
        let setup = setups.into_iter().rfind(|(name, _)| is_sole || name == "Default");
        let setup = setup.map(|setup| setup.1);
        self.included.insert(identity, setup.clone());
        self.chosen_volume(setup, volume, &root)
    }

    fn chosen_volume(
        &mut self,
        setup: Option<Setup>,
        name: Option<&str>,
        at: &Element,
    ) -> Result<Target> {
        match (name, setup) {
            (Some(name), _) => self.outermost(name).ok_or_else(|| undefined("volume", name, at)),
            (None, Some(Setup { world, site })) => self.outermost(&world).ok_or_else(|| {
                site.fault(format_args!("<setup>: no volume is named '{}'", shortened(&world)))
            }),
            (None, None) => Err(
                at.fault("the file needs one <setup>, or among several one that is named Default")
            ),
        }
    }

    /// The volume that a `<file>` stands for. Each document is read once.
    fn include(&mut self, element: &Element) -> Result<Target> {
        let parents = self.open.iter().map(|open| &*open.path).chain([&*element.site.file]);
        let path = files::find(parents, element.required("name")?, element, &mut self.warnings)?;
        let volume = element.text_of("volname").filter(|name| !name.is_empty());
        let identity = files::identity(&path);
        if let Some(setup) = self.included.get(&identity) {
            return self.chosen_volume(setup.clone(), volume, element);
        }
        if self.open.iter().any(|open| open.identity == identity) {
            return Err(element.fault("this file includes itself"));
        }
        limits::INCLUDE_DEPTH.check(self.open.len()).map_err(|cause| element.fault(cause))?;
        let text = files::load(&path, &self.budget).map_err(|cause| element.fault(cause))?;
        self.document(&text, &path, volume)
    }
}
