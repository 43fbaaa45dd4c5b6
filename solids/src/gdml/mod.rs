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
//! # Ok::<(), navray_core::files::FileError>(())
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
mod xml;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use navray_core::files::FileError;

use self::defines::Defines;
use self::element::Element;
use self::limits::Budget;
use self::names::Warnings;
use crate::World;

type Result<T> = std::result::Result<T, FileError>;

/// Reads a file, which may be gzipped, and the files that it includes.
///
/// The world holds the volumes that its setup reaches, and every material and optical surface in
/// Geant4's order. Anything that is not understood is refused, with its file and line.
pub fn read(path: impl AsRef<Path>) -> Result<World> {
    parse(&files::load(path.as_ref(), &Budget::default())?, path)
}

/// As [`read`], for a file's text. Messages call it `name`, and included files lie beside `name`.
pub fn parse(text: &str, name: impl AsRef<Path>) -> Result<World> {
    let path = name.as_ref();
    let mut reader = Reader::default();
    let top = reader.document(text, path, None)?;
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
    open: Vec<PathBuf>,
    /// The volume that each included document stands for, unless another is asked for.
    included: HashMap<PathBuf, Option<usize>>,
    budget: Budget,
    warnings: Warnings,
}

impl Reader {
    /// Reads a document, and returns the volume of this name, or else that of its setup.
    fn document(&mut self, text: &str, path: &Path, volume: Option<&str>) -> Result<usize> {
        let root = xml::parse(text, path, &mut self.budget)?;
        if !root.tag().starts_with("gdml") {
            return Err(root.fault("the outermost element must be <gdml>"));
        }
        let identity = files::identity(path);
        let outer_defines = std::mem::take(&mut self.defines);
        self.open.push(identity.clone());
        let mut setups = Vec::new();
        self.each(&root, &mut |reader, section| match section.tag() {
            "define" => reader.each(section, &mut Self::define),
            "materials" => reader.each(section, &mut Self::matter),
            "solids" => reader.each(section, &mut Self::solid),
            "structure" => reader.each(section, &mut Self::structure),
            "setup" => {
                let world = reader.defines.reference(section.required_child("world")?)?;
                let volume = reader.volume_named(&world, section)?;
                setups.push((section.text_of("name") == Some("Default"), volume));
                section.ignore(&["version"]);
                Ok(())
            }
            "userinfo" | "extension" => section.skip(),
            _ => Err(section.unknown("define, materials, solids, structure, setup, userinfo")),
        })?;
        self.open.pop();
        self.defines = outer_defines;
        let top = match setups[..] {
            [(_, only)] => Some(only),
            _ => setups.iter().rfind(|(default, _)| *default).map(|setup| setup.1),
        };
        self.included.insert(identity, top);
        self.chosen_volume(top, volume, &root)
    }

    fn chosen_volume(&self, top: Option<usize>, name: Option<&str>, at: &Element) -> Result<usize> {
        match name {
            Some(name) => self.volume_named(name, at),
            None => top.ok_or_else(|| {
                at.fault("the file needs one <setup>, or among several one that is named Default")
            }),
        }
    }

    /// The volume that a `<file>` stands for. Each document is read once.
    fn include(&mut self, element: &Element) -> Result<usize> {
        let path = files::beside(&element.site.file, element.required("name")?)
            .map_err(|cause| element.fault(cause))?;
        let volume = element.text_of("volname").filter(|name| !name.is_empty());
        let identity = files::identity(&path);
        if let Some(&top) = self.included.get(&identity) {
            return self.chosen_volume(top, volume, element);
        }
        if self.open.contains(&identity) {
            return Err(element.fault("this file includes itself"));
        }
        limits::INCLUDE_DEPTH.check(self.open.len()).map_err(|cause| element.fault(cause))?;
        let text = files::load(&path, &self.budget).map_err(|cause| element.fault(cause))?;
        self.document(&text, &path, volume)
    }
}
