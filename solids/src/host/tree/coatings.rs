//! The surfaces between placements, and the numbers that follow from them.

use std::collections::{BTreeMap, HashMap, HashSet};

use navray_geometry::flat::NONE;

use crate::host::world::{PlacementId, World};
use crate::kernel::ids::{MaterialId, SurfaceId};
use crate::kernel::tree::records::{BorderRecord, VolumeRecord};

/// Opticks's photon has 15 bits for a boundary's number, so later ones share the last.
const LAST_BOUNDARY: usize = (1 << 15) - 1;

pub(crate) struct Coatings<'a> {
    world: &'a World,
    /// The number of each logical volume's first daughter's placement; the top one's is 0.
    first_placements: Vec<u32>,
    borders: Vec<BorderRecord>,
    /// The placements that a detecting border leads into.
    detecting: HashSet<u32>,
    /// By outer material, outer surface, inner surface and inner material.
    boundaries: HashMap<(MaterialId, SurfaceId, SurfaceId, MaterialId), u16>,
}

impl<'a> Coatings<'a> {
    pub fn new(world: &'a World) -> Self {
        let mut next = 1;
        let first_placements = (world.volumes.iter())
            .map(|volume| {
                next += volume.daughters.len() as u32;
                next - volume.daughters.len() as u32
            })
            .collect();
        let mut coatings = Self {
            world,
            first_placements,
            borders: Vec::new(),
            detecting: HashSet::new(),
            boundaries: HashMap::new(),
        };

        // Of two borders between the same placements, Geant4 keeps the first.
        let mut by_ends = BTreeMap::new();
        for border in &world.borders {
            let ends = (coatings.number(border.from), coatings.number(border.to));
            by_ends.entry(ends).or_insert(border.surface);
        }
        for ((from, to), surface) in by_ends {
            coatings.borders.push(BorderRecord {
                from,
                to,
                surface: SurfaceId(surface as u32),
                end: 0,
            });
            if world.surfaces[surface].detects() {
                coatings.detecting.insert(to);
            }
        }
        let mut end = 0;
        for group in coatings.borders.chunk_by_mut(|a, b| a.from == b.from) {
            end += group.len() as u32;
            group.iter_mut().for_each(|border| border.end = end);
        }
        coatings
    }

    pub fn number(&self, placement: PlacementId) -> u32 {
        match placement {
            PlacementId::Top => 0,
            PlacementId::Daughter { mother, index } => self.first_placements[mother] + index as u32,
        }
    }

    pub fn borders(&self) -> &[BorderRecord] {
        &self.borders
    }

    pub fn first_border(&self, placement: u32) -> u32 {
        let first = self.borders.partition_point(|border| border.from < placement);
        let found = self.borders.get(first).is_some_and(|border| border.from == placement);
        if found { first as u32 } else { NONE }
    }

    pub fn detects(&self, volume: &VolumeRecord) -> bool {
        self.detecting.contains(&volume.placement)
            || self.world.surfaces.get(volume.skin.0 as usize).is_some_and(|skin| skin.detects())
    }

    pub fn boundary(&mut self, mother: &VolumeRecord, volume: &VolumeRecord) -> u16 {
        let surface = |from: &VolumeRecord, to: &VolumeRecord| {
            let ends = (from.placement, to.placement);
            let found = self.borders.binary_search_by_key(&ends, |border| (border.from, border.to));
            found.map_or(volume.skin, |found| self.borders[found].surface)
        };
        let key =
            (mother.material, surface(mother, volume), surface(volume, mother), volume.material);
        let next = self.boundaries.len().min(LAST_BOUNDARY) as u16;
        *self.boundaries.entry(key).or_insert(next)
    }
}
