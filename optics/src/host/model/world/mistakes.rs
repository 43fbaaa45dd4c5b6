//! Likely mistakes in a world, which would leave a run with no hits and no reason.

use std::collections::{BTreeSet, HashSet};

use navray_geometry::material::G_PER_CM3;
use navray_solids::{LogicalVolume, PlacementId, World};

use super::{InUse, Notes};
use crate::host::model::material::Material;

/// Above common glass and below aluminium. What is denser and has no index is taken for a wall.
const WALL_DENSITY: f64 = 2.6 * G_PER_CM3;

pub(super) fn note<'a>(
    world: &'a World,
    used: &InUse,
    materials: &[Material],
    notes: &mut Notes<'a>,
) {
    let placed = || world.volumes.iter().enumerate().filter(|&(index, _)| used.volumes[index]);
    let is_clear = |volume: &LogicalVolume| {
        materials.get(volume.substance).is_some_and(|it| it.refractive_index.is_some())
    };
    let bordered: HashSet<_> = world.borders.iter().map(|border| border.from).collect();
    let holds_bare_medium = |mother: usize, volume: &LogicalVolume| {
        volume.daughters.iter().enumerate().any(|(index, daughter)| {
            world.volumes.get(daughter.volume).is_some_and(|it| is_clear(it) && it.skin.is_none())
                && !bordered.contains(&PlacementId::Daughter { mother, index })
        })
    };
    let holders: BTreeSet<_> = placed()
        .filter(|&(index, it)| !is_clear(it) && it.skin.is_none() && holds_bare_medium(index, it))
        .map(|(_, volume)| volume.substance)
        .collect();
    for substance in holders.into_iter().filter_map(|index| world.substances.get(index)) {
        if substance.bulk.mass_density() < WALL_DENSITY {
            let note = "it has no RINDEX, so it absorbs all light from the volumes that it holds";
            notes.push("material", &substance.name, note.into());
        }
    }

    if !world.surfaces.iter().zip(&used.surfaces).any(|(it, &used)| used && it.detects()) {
        let is_tagged = |it: &LogicalVolume| it.auxiliary.iter().any(|tag| tag.kind == "SensDet");
        let tagged: BTreeSet<_> =
            placed().filter(|(_, it)| is_tagged(it)).map(|(_, it)| it.name.as_str()).collect();
        for name in tagged {
            let note = "a SensDet tag makes no sensor; name the tag under sensors in an optics \
                        file (--optics), or give the volume a surface with an EFFICIENCY";
            notes.push("volume", name, note.into());
        }
    }
}
