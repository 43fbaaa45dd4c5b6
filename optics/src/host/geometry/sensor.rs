//! What detects photons, and where it is in its geometry.

use std::collections::HashMap;
use std::sync::Arc;

use navray_core::Real;
use navray_solids::tree::DeviceWorld;
use navray_solids::{PlacementId, World};

/// Something that detects photons. Its number is its place in
/// [`DeviceGeometry::sensors`](crate::DeviceGeometry::sensors).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sensor {
    /// The name of its logical volume or its mesh.
    pub name: String,
    /// The origin of its frame, in mm.
    pub position: [f64; 3],
    /// The name of its placement, or of its mesh.
    pub placement: String,
    /// Its placement's copy number, or its place among the copies of its mesh.
    pub copy: i32,
    mother: Option<Arc<Touchable>>,
}

/// A volume that holds sensors, which share it so that deep trees take no more memory.
#[derive(Debug, PartialEq)]
struct Touchable {
    placement: String,
    copy: i32,
    mother: Option<Arc<Touchable>>,
}

impl Sensor {
    /// Each placement and copy number from the top volume down to its own, as in
    /// `/World_PV:0/tank:0/pmt:7`.
    pub fn path(&self) -> String {
        let mothers = std::iter::successors(self.mother.as_deref(), |it| it.mother.as_deref());
        let mut steps = vec![(&self.placement, self.copy)];
        steps.extend(mothers.map(|mother| (&mother.placement, mother.copy)));
        steps.iter().rev().map(|(placement, copy)| format!("/{placement}:{copy}")).collect()
    }

    pub(crate) fn of_mesh(name: &str, copy: usize, position: [f64; 3]) -> Self {
        let (name, copy) = (name.to_owned(), copy as i32);
        Self { placement: name.clone(), name, position, copy, mother: None }
    }

    /// Those of a world, in the order of their numbers.
    pub(crate) fn all_in<R: Real>(world: &World, packed: &DeviceWorld<R>) -> Vec<Self> {
        let placed = |id| match id {
            PlacementId::Top => (format!("{}_PV", world.volumes[world.top].name), 0),
            PlacementId::Daughter { mother, index } => {
                let placement = &world.volumes[mother].daughters[index];
                (placement.name.clone(), placement.copy)
            }
        };
        let mut known = HashMap::<u32, Arc<Touchable>>::new();
        let volumes = packed.sensors().iter().filter_map(|&number| packed.volume(number));
        let sensors = volumes.map(|volume| {
            let (mut unknown, mut above) = (Vec::new(), volume.mother);
            while let Some(next) = packed.volume(above).filter(|_| !known.contains_key(&above)) {
                unknown.push((above, next.placement));
                above = next.mother;
            }
            let mut mother = known.get(&above).cloned();
            for (number, id) in unknown.into_iter().rev() {
                let (placement, copy) = placed(id);
                let touchable = Arc::new(Touchable { placement, copy, mother });
                known.insert(number, touchable.clone());
                mother = Some(touchable);
            }
            let (placement, copy) = placed(volume.placement);
            let name = world.volumes[volume.logical].name.clone();
            Self { name, position: volume.frame.origin.into(), placement, copy, mother }
        });
        sensors.collect()
    }
}
