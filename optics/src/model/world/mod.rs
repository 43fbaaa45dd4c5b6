//! Reads Geant4's properties of a world under each set of rules.

mod material;
mod reader;
mod surface;

use navray_solids::{PlacementId, World};

use self::reader::Reader;
use super::{Finish, Material, ModelError, OpticalModel, Surface};
use crate::Rules;

impl OpticalModel {
    /// The model of a world, with its indices. Materials and surfaces that the world has not placed
    /// are left blank, so their faults do not matter.
    pub fn from_world(world: &World, rules: Rules) -> Result<Self, ModelError> {
        let (used_materials, used_surfaces) = in_use(world);
        let (mut materials, mut surfaces, mut warnings) = (Vec::new(), Vec::new(), Vec::new());
        for (substance, used) in world.substances.iter().zip(used_materials) {
            let name = &substance.name;
            if !used {
                materials.push(Material::new(name, None));
                continue;
            }
            let mut reader = Reader::new(&substance.properties, rules);
            let read = material::read(substance, &mut reader);
            materials.push(read.map_err(|cause| ModelError::in_material(name, cause))?);
            warnings.extend(reader.notes().map(|note| format!("material \"{name}\": {note}")));
        }
        for (surface, used) in world.surfaces.iter().zip(used_surfaces) {
            let name = &surface.name;
            if !used {
                surfaces.push(Surface::new(name, Finish::default()));
                continue;
            }
            let mut reader = Reader::new(&surface.properties, rules);
            let read = surface::read(surface, &mut reader);
            surfaces.push(read.map_err(|cause| ModelError::in_surface(name, cause))?);
            warnings.extend(reader.notes().map(|note| format!("surface \"{name}\": {note}")));
        }
        let mut model = Self::new(rules, materials, surfaces)?;
        model.warnings.extend(warnings);
        Ok(model)
    }
}

/// Whether the top volume holds each material, and each surface.
fn in_use(world: &World) -> (Vec<bool>, Vec<bool>) {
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
    (materials, surfaces)
}
