//! Reads Geant4's properties of a world under each set of rules.

mod material;
mod measured;
mod mistakes;
mod reader;
mod surface;

use navray_solids::{PlacementId, World};

use self::measured::Library;
use self::reader::Reader;
use super::material::Material;
use super::surface::{Finish, Surface};
use super::{ModelError, OpticalModel};
use crate::kernel::tables::rules::Rules;

impl OpticalModel {
    /// The model of a world, with its indices. Materials and surfaces that the world has not placed
    /// are left blank, so their faults do not matter.
    pub fn from_world(world: &World, rules: Rules) -> Result<Self, ModelError> {
        let placed = in_use(world);
        let (mut materials, mut surfaces, mut notes) = (Vec::new(), Vec::new(), Notes::default());
        for (substance, &used) in world.substances.iter().zip(&placed.materials) {
            let name = &substance.name;
            if !used {
                materials.push(Material::new(name, None));
                continue;
            }
            let mut reader = Reader::new(&substance.properties, rules);
            let read = material::read(substance, &mut reader);
            materials.push(read.map_err(|cause| ModelError::in_material(name, cause))?);
            notes.add("material", name, reader);
        }
        let mut library = Library::default();
        for (surface, &used) in world.surfaces.iter().zip(&placed.surfaces) {
            let name = &surface.name;
            if !used {
                surfaces.push(Surface::new(name, Finish::default()));
                continue;
            }
            let mut reader = Reader::new(&surface.properties, rules);
            let read = surface::read(surface, &mut reader, &mut library);
            surfaces.push(read.map_err(|fault| fault.in_surface(name))?);
            notes.add("surface", name, reader);
        }
        mistakes::note(world, &placed, &materials, &mut notes);
        let mut model = Self::new(rules, materials, surfaces)?;
        model.warnings.extend(notes.lines());
        Ok(model)
    }
}

/// Each note with the kind and the names of all that it is about. A file may have a copy of one
/// surface for each of thousands of sensors.
#[derive(Default)]
struct Notes<'a>(Vec<(&'static str, String, Vec<&'a str>)>);

impl<'a> Notes<'a> {
    fn add(&mut self, kind: &'static str, name: &'a str, reader: Reader<'_>) {
        reader.notes().for_each(|note| self.push(kind, name, note));
    }

    fn push(&mut self, kind: &'static str, name: &'a str, note: String) {
        match self.0.iter_mut().find(|other| other.0 == kind && other.1 == note) {
            Some((_, _, names)) => names.push(name),
            None => self.0.push((kind, note, vec![name])),
        }
    }

    fn lines(self) -> impl Iterator<Item = String> {
        const MOST_NAMES: usize = 5;
        self.0.into_iter().map(|(kind, note, names)| {
            let listed = names[..names.len().min(MOST_NAMES)].join("\", \"");
            match names.len().saturating_sub(MOST_NAMES) {
                0 => format!("{kind} \"{listed}\": {note}"),
                more => format!("{kind} \"{listed}\" and {more} more: {note}"),
            }
        })
    }
}

/// Whether the top volume holds each item of a world's lists.
pub(crate) struct InUse {
    pub volumes: Vec<bool>,
    pub materials: Vec<bool>,
    surfaces: Vec<bool>,
}

pub(crate) fn in_use(world: &World) -> InUse {
    let mut volumes = vec![false; world.volumes.len()];
    let mut materials = vec![false; world.substances.len()];
    let mut surfaces = vec![false; world.surfaces.len()];
    let set = |list: &mut [bool], index: usize| {
        list.get_mut(index).is_some_and(|used| !std::mem::replace(used, true))
    };
    let mut waiting = vec![world.top];
    while let Some(index) = waiting.pop() {
        if set(&mut volumes, index) {
            let volume = &world.volumes[index];
            set(&mut materials, volume.substance);
            if let Some(skin) = volume.skin {
                set(&mut surfaces, skin);
            }
            waiting.extend(volume.daughters.iter().map(|daughter| daughter.volume));
        }
    }
    let placed = |placement| match placement {
        PlacementId::Top => true,
        PlacementId::Daughter { mother, .. } => volumes.get(mother) == Some(&true),
    };
    for border in world.borders.iter().filter(|border| placed(border.from) && placed(border.to)) {
        set(&mut surfaces, border.surface);
    }
    InUse { volumes, materials, surfaces }
}
