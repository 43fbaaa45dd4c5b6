//! A geometry that is ready for rays, with the look of each of its parts.

use navray_core::algebra::{Vector3, cast};
use navray_device::Device;
use navray_geometry::Transform;
use navray_navigation::Status;
use navray_optics::{DeviceGeometry, OpticksPhoton, PhotonGeometry, Segment};
use navray_solids::{Bounds, LogicalVolume, NONE, Placement, Solid, World};

use crate::picture::PictureError;
use crate::picture::canvas::Colour;

/// The material of the top volume, or that around the first mesh.
const BACKDROP: Colour = Colour(0xeef3f8);
/// Soft enough for paths to stand out. Later materials take the same ones, darker.
const PALETTE: [u32; 12] = [
    0x8db8e0, 0xf2b872, 0x93cf9b, 0xc3a6dd, 0xe8dc7a, 0x7fd0cf, 0xeba3b8, 0xbfa184, 0xaab4bf,
    0xc4dd80, 0xf09c85, 0x9c9fe6,
];
/// A ray is not followed beyond this many faces.
const MOST_SEGMENTS: u32 = 1 << 16;
/// The most segments that one launch records.
const BATCH: usize = 1 << 20;

#[derive(Clone, Copy, PartialEq)]
pub enum Look {
    Hidden,
    Clear,
    Opaque,
}

/// A start and a unit direction.
pub type Ray = [Vector3<f64>; 2];

pub struct Stage {
    geometry: DeviceGeometry<f64>,
    materials: Vec<(String, Colour)>,
    /// By logical volume, or for meshes by material.
    looks: Vec<Look>,
}

/// A box around what there is to see. A top volume is often far larger than its content.
pub fn subject(geometry: &PhotonGeometry) -> Result<Bounds, PictureError> {
    let bounds = match geometry {
        PhotonGeometry::World(world) => {
            world.check()?;
            let of = |volume: usize| {
                let solid = &world.volumes[volume].solid;
                solid.check().map(|()| solid.bounds())
            };
            let (mut known, mut content) = (vec![None; world.volumes.len()], Bounds::EMPTY);
            for Placement { volume, frame, .. } in &world.volumes[world.top].daughters {
                let bounds = known[*volume].map_or_else(|| of(*volume), Ok)?;
                known[*volume] = Some(bounds);
                content = content.union(bounds.placed(frame));
            }
            if content.is_empty() { of(world.top)? } else { content }
        }
        PhotonGeometry::Scene(scene) => scene.assembly().bounds(),
        _ => Bounds::EMPTY,
    };
    if bounds.is_empty() || bounds.size().amax() == 0.0 {
        Err(PictureError::NoBodies)
    } else {
        Ok(bounds)
    }
}

impl Stage {
    /// Rays may start anywhere within `reach` of the origin along each axis.
    pub fn new(
        geometry: &PhotonGeometry,
        device: &Device,
        reach: f64,
        see_through: &[String],
    ) -> Result<Self, PictureError> {
        // The names that each look goes by, and that look.
        let (names, backdrop, mut looks, uploaded): (Vec<_>, _, Vec<_>, _) = match geometry {
            PhotonGeometry::World(world) => {
                let look = |(index, volume): (usize, &LogicalVolume)| match index == world.top {
                    true => Look::Hidden,
                    false if volume.daughters.is_empty() => Look::Opaque,
                    false => Look::Clear,
                };
                let aliases =
                    world.volumes.iter().map(|it| [&it.name, &world.substances[it.substance].name]);
                (
                    world.substances.iter().map(|it| &it.name).collect(),
                    world.volumes[world.top].substance,
                    aliases.zip(world.volumes.iter().enumerate().map(look)).collect(),
                    PhotonGeometry::from(in_a_hall(world, reach)).upload(device),
                )
            }
            PhotonGeometry::Scene(scene) => {
                let names: Vec<_> = scene.model().materials().iter().map(|it| &it.name).collect();
                let looks = names.iter().map(|&name| ([name; 2], Look::Opaque)).collect();
                let backdrop =
                    scene.assembly().kinds().first().map_or(0, |sides| sides.outer as usize);
                (names, backdrop, looks, geometry.upload(device))
            }
            _ => return Err(PictureError::GeometryKind),
        };
        for name in see_through {
            let named = looks.iter_mut().filter(|(aliases, _)| aliases.contains(&name));
            if named.map(|(_, look)| *look = Look::Clear).count() == 0 {
                return Err(PictureError::NoSuchName(name.clone()));
            }
        }
        let mut is_used = vec![matches!(geometry, PhotonGeometry::Scene(_)); names.len()];
        if let PhotonGeometry::World(world) = geometry {
            world.volumes.iter().for_each(|volume| is_used[volume.substance] = true);
        }
        let mut palette = (0..).map(|number: usize| {
            let darkness = [0.0, 0.3, 0.15, 0.45][number / PALETTE.len() % 4];
            Colour(PALETTE[number % PALETTE.len()]).towards(Colour::INK, darkness)
        });
        let materials = names.into_iter().enumerate().map(|(index, name)| {
            let own = (is_used[index] && index != backdrop).then(|| palette.next()).flatten();
            (name.clone(), own.unwrap_or(BACKDROP))
        });
        Ok(Self {
            geometry: uploaded?,
            materials: materials.collect(),
            looks: looks.into_iter().map(|(_, look)| look).collect(),
        })
    }

    /// Whether its parts are bodies, which show a face where they are cut, and not sheets.
    pub fn has_volumes(&self) -> bool {
        self.geometry.world().is_some()
    }

    /// The material of a segment, or [`NONE`] outside the world.
    pub fn material_of(&self, segment: &Segment<f64>) -> u32 {
        if self.has_volumes() && segment.volume == 0 { NONE } else { segment.material }
    }

    pub fn material(&self, index: u32) -> Option<(&str, Colour)> {
        self.materials.get(index as usize).map(|(name, colour)| (&**name, *colour))
    }

    pub fn colour(&self, material: u32) -> Colour {
        // Meshes have no world to be outside of.
        let outside = if self.has_volumes() { Colour::PAPER } else { BACKDROP };
        self.material(material).map_or(outside, |(_, colour)| colour)
    }

    pub fn look(&self, segment: &Segment<f64>) -> Look {
        let index = match self.geometry.world() {
            Some(world) => world.volume(segment.volume).map(|volume| volume.logical),
            None => Some(segment.material as usize),
        };
        index.and_then(|index| self.looks.get(index)).copied().unwrap_or(Look::Hidden)
    }

    /// Follows each ray until `settle` makes something of its number and its segments so far. It
    /// must do so once it is told that there are no more.
    pub fn follow<T>(
        &self,
        rays: &[Ray],
        mut settle: impl FnMut(usize, &[Segment<f64>], bool) -> Option<T>,
    ) -> Result<Vec<T>, PictureError> {
        let mut results: Vec<_> = rays.iter().map(|_| None).collect();
        let (mut pending, mut capacity) = ((0..rays.len()).collect::<Vec<_>>(), 4);
        while !pending.is_empty() {
            for batch in pending.chunks(BATCH / capacity as usize) {
                let photons = batch.iter().map(|&ray| {
                    let [start, direction] =
                        rays[ray].map(|vector| cast::<f64, f32>(vector).into());
                    OpticksPhoton::input(start, direction, [0.0; 3], 0.0)
                });
                let found = self.geometry.scan_rays(&photons.collect::<Vec<_>>(), capacity)?;
                for (row, &ray) in batch.iter().enumerate() {
                    let is_all =
                        found.statuses[row] != Status::PathLimit || capacity == MOST_SEGMENTS;
                    results[ray] = settle(ray, found.segments.row(row), is_all);
                }
            }
            pending.retain(|&ray| results[ray].is_none());
            capacity *= 4;
        }
        Ok(results.into_iter().flatten().collect())
    }
}

/// The world within a new top volume, since a ray that starts outside would meet nothing.
fn in_a_hall(world: &World, reach: f64) -> World {
    let mut world = world.clone();
    let top = &world.volumes[world.top];
    let half = Vector3::repeat(2.0 * reach.max(top.solid.bounds().reach()));
    let mut hall = LogicalVolume::new("", Solid::Box { half }, top.substance);
    hall.daughters.push(Placement::new("", world.top, Transform::identity()));
    world.top = world.volumes.len();
    world.volumes.push(hall);
    world.borders.clear();
    world
}
