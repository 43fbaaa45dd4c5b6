//! Unrolls a world's placements and sends it to a device.

mod coatings;
mod contacts;
mod daughters;
mod faces;
mod families;
mod gaps;
mod layers;
mod neighbours;
mod shared;

use std::collections::{HashMap, TryReserveError};
use std::rc::Rc;
use std::sync::Arc;

use navray_core::{Precision, Real, algebra};
use navray_device::{Arena, ArenaBuilder, Device, DeviceError, Section};
use navray_geometry::Transform;

use self::coatings::Coatings;
use self::contacts::ContactSearch;
use self::daughters::{Body, DaughterTrees};
use self::neighbours::NeighbourTable;
use self::shared::{Shape, Shared};
use crate::host::csg::table::{SolidSections, SolidTable};
use crate::host::solid::check::SolidError;
use crate::host::world::check::WorldError;
use crate::host::world::{LogicalVolume, PlacementId, World, frame_within};
use crate::kernel::bounds::Bounds;
use crate::kernel::bvh::node::Node;
use crate::kernel::counter::TestCounter;
use crate::kernel::csg::SolidRef;
use crate::kernel::ids::{MaterialId, SensorId, SurfaceId, VolumeId};
use crate::kernel::tree::daughters::Trees;
use crate::kernel::tree::records::{
    BorderRecord, BoxRecord, FrameRecord, Neighbours, TurnedTree, VolumeRecord, contact,
};
use crate::kernel::tree::view::WorldView;

/// The most placed volumes in a world, counting every copy of every daughter. Each takes 144 bytes.
pub const MAX_VOLUMES: usize = 1 << 24;

/// Why a world cannot go to a device.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum PackError {
    /// A link or a frame is faulty.
    #[error("{world}: {source}")]
    World { world: String, source: WorldError },
    /// A solid is faulty.
    #[error("{world}: solid {solid}: {source}")]
    Solid { world: String, solid: String, source: SolidError },
    /// The search for thin layers met a faulty solid.
    #[error("{world}: {source}")]
    Layers { world: String, source: SolidError },
    /// The host has too little memory.
    #[error("{world}: there is no memory for its {volumes} volumes")]
    Memory { world: String, volumes: usize, source: TryReserveError },
    /// It unrolls to more than [`MAX_VOLUMES`].
    #[error("{0}: its placements unroll to more than {MAX_VOLUMES} volumes, which is the limit")]
    TooManyVolumes(String),
    /// The device failed.
    #[error(transparent)]
    Device(#[from] DeviceError),
}

/// One copy of a logical volume.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct PlacedVolume {
    /// The index of the logical volume.
    pub logical: usize,
    /// The placement that made it.
    pub placement: PlacementId,
    /// The volume that holds it, or [`NONE`](crate::NONE).
    pub mother: u32,
    /// Its frame in the world's.
    pub frame: Transform,
    /// Whether `f32` cannot resolve a layer at it, so that its solid is tested in `f64`.
    pub is_at_thin_layer: bool,
}

/// A world on a device. Solids and hierarchies are stored once, however often they are placed.
pub struct DeviceWorld<R: Real> {
    arena: Arena,
    solids: SolidSections<R>,
    wide_solids: SolidSections<f64>,
    nodes: Section<Node>,
    turned_trees: Section<TurnedTree>,
    volumes: Section<VolumeRecord>,
    frames: Section<FrameRecord>,
    boxes: Section<BoxRecord>,
    borders: Section<BorderRecord>,
    first_faces: Section<u32>,
    neighbours: Section<Neighbours>,
    bounds: Bounds,
    has_rare: bool,
    has_thin_layers: bool,
    has_costly_solids: bool,
    has_only_boxes: bool,
    unrolled: Arc<Unrolled>,
}

#[derive(Default)]
struct Unrolled {
    volumes: Vec<VolumeRecord>,
    frames: Vec<FrameRecord>,
    /// Each volume's index among its mother's daughters.
    indices: Vec<u32>,
    sensors: Vec<u32>,
}

impl World {
    /// Checks it, builds its hierarchies and copies it to `device`.
    pub fn upload<R: Real>(&self, device: &Device) -> Result<DeviceWorld<R>, PackError> {
        self.check().map_err(|source| PackError::World { world: self.name.clone(), source })?;
        let copies = self.copies().ok_or_else(|| PackError::TooManyVolumes(self.name.clone()))?;

        let (mut table, mut trees) = (SolidTable::<R>::default(), DaughterTrees::new());
        let (mut shared, mut shapes, unused) = (Vec::new(), HashMap::new(), Rc::new(Shape::UNUSED));
        for (volume, &copies) in self.volumes.iter().zip(&copies) {
            let shape = if copies == 0 {
                &unused
            } else {
                let entry = self.add_solid(volume, &mut table)?;
                shapes
                    .entry(entry)
                    .or_insert_with(|| Rc::new(Shape::new(&volume.solid, &table, entry)))
            };
            shared.push(Shared::new(shape.clone()));
        }
        for (index, volume) in self.volumes.iter().enumerate().filter(|it| copies[it.0] > 0) {
            let bodies = volume.daughters.iter().map(|it| {
                let Shape { bounds, hollow, .. } = *shared[it.volume];
                Body { solid: &self.volumes[it.volume].solid, bounds, hollow, frame: it.frame }
            });
            shared[index].hierarchy = trees.add(&bodies.collect::<Vec<_>>());
        }

        let mut search = ContactSearch::new(table.view(), &trees, &shared);
        let contacts: Vec<Vec<u16>> = (self.volumes.iter().enumerate())
            .map(|(index, volume)| match copies[index] {
                0 => Vec::new(),
                copies => search.of_daughters(index, volume, copies),
            })
            .collect();

        let neighbours = NeighbourTable::new(self, &shared, &trees, &contacts);

        let wide = match R::PRECISION {
            Precision::Single => self.widen_thin_layers(&copies, &contacts, &mut shared)?,
            Precision::Double => SolidTable::default(),
        };

        families::assign(self, &table, &mut shared);

        let mut coatings = Coatings::new(self);
        let volumes = copies.iter().sum();
        let mut unrolled = Unrolled::with_capacity(volumes)
            .map_err(|source| PackError::Memory { world: self.name.clone(), volumes, source })?;
        self.unroll(&shared, &contacts, &mut coatings, &mut unrolled);
        unrolled.number_sensors(self, &coatings);
        let boxes: Vec<BoxRecord> = shared.iter().map(|shared| box_record(shared.bounds)).collect();
        let mut arena = ArenaBuilder::default();
        Ok(DeviceWorld {
            solids: table.push(&mut arena),
            wide_solids: wide.push(&mut arena),
            nodes: arena.push(trees.forest.nodes()),
            turned_trees: arena.push(&trees.turned),
            volumes: arena.push(&unrolled.volumes),
            frames: arena.push(&unrolled.frames),
            boxes: arena.push(&boxes),
            borders: arena.push(coatings.borders()),
            first_faces: arena.push(&neighbours.firsts),
            neighbours: arena.push(&neighbours.faces),
            arena: arena.upload(device)?,
            bounds: shared[self.top].bounds,
            has_rare: table.has_rare(),
            has_thin_layers: shared.iter().any(|shared| shared.is_at_thin_layer),
            has_costly_solids: shared.iter().any(Shared::is_costly),
            has_only_boxes: unrolled.volumes.iter().all(|volume| volume.has(contact::LONE_BOX)),
            unrolled: Arc::new(unrolled),
        })
    }

    fn add_solid<R: Real>(
        &self,
        volume: &LogicalVolume,
        table: &mut SolidTable<R>,
    ) -> Result<SolidRef, PackError> {
        table.add(&volume.solid).map_err(|source| PackError::Solid {
            world: self.name.clone(),
            solid: volume.solid_name.clone(),
            source,
        })
    }

    /// Marks the volumes at thin layers. If there are any, gives all solids again in `f64`, in the
    /// same order and so with the same references.
    fn widen_thin_layers(
        &self,
        copies: &[usize],
        contacts: &[Vec<u16>],
        shared: &mut [Shared],
    ) -> Result<SolidTable<f64>, PackError> {
        let order = self
            .daughters_first()
            .map_err(|source| PackError::World { world: self.name.clone(), source })?;
        let placed: Vec<_> = order.into_iter().rev().filter(|&index| copies[index] > 0).collect();
        let thin = layers::thin_volumes(self, &placed, contacts)
            .map_err(|source| PackError::Layers { world: self.name.clone(), source })?;
        let mut table = SolidTable::default();
        if thin.contains(&true) {
            for index in (0..shared.len()).filter(|&index| copies[index] > 0) {
                let solid = self.add_solid(&self.volumes[index], &mut table)?;
                assert_eq!(solid, shared[index].solid, "a program is the same in both precisions");
                shared[index].is_at_thin_layer = thin[index];
            }
        }
        Ok(table)
    }

    /// How often each logical volume is placed in all; `None` past the limit.
    fn copies(&self) -> Option<Vec<usize>> {
        let (mut copies, mut total) = (vec![0; self.volumes.len()], 1);
        let mut pending = vec![self.top];
        while let Some(logical) = pending.pop() {
            let daughters = &self.volumes[logical].daughters;
            copies[logical] += 1;
            total += daughters.len();
            if total > MAX_VOLUMES {
                return None;
            }
            pending.extend(daughters.iter().map(|daughter| daughter.volume));
        }
        Some(copies)
    }

    /// Lists the volumes level by level, so that each one's daughters are together.
    fn unroll(
        &self,
        shared: &[Shared],
        contacts: &[Vec<u16>],
        coatings: &mut Coatings<'_>,
        unrolled: &mut Unrolled,
    ) {
        let is_lined: Vec<bool> = (contacts.iter())
            .map(|daughters| daughters.iter().any(|contacts| contacts & contact::MOTHER != 0))
            .collect();
        let mut record =
            |logical: usize, placement: PlacementId, mother: Option<(VolumeId, VolumeRecord)>| {
                let outer_contacts = match placement {
                    PlacementId::Top => 0,
                    PlacementId::Daughter { mother, index } => contacts[mother][index],
                };
                let lining = if is_lined[logical] { contact::DAUGHTER } else { 0 };
                let (volume, placement) = (&self.volumes[logical], coatings.number(placement));
                let prevails = volume.skin.is_some_and(|skin| self.surfaces[skin].prevails);
                let skin_first = if prevails { contact::SKIN_PREVAILS } else { 0 };
                let mut record = VolumeRecord {
                    solid: shared[logical].solid,
                    trees: shared[logical].hierarchy.trees,
                    first_daughter: VolumeId::NONE,
                    mother: mother.map_or(VolumeId::NONE, |(number, _)| number),
                    material: MaterialId(volume.substance as u32),
                    skin: volume.skin.map_or(SurfaceId::NONE, |skin| SurfaceId(skin as u32)),
                    logical: logical as u32,
                    placement,
                    sensor: SensorId::NONE,
                    boundary: 0,
                    contacts: outer_contacts | lining | shared[logical].traits() | skin_first,
                    borders: coatings.first_border(placement),
                };
                record.boundary =
                    coatings.boundary(&mother.map_or(record, |(_, mother)| mother), &record);
                record
            };
        unrolled.push(record(self.top, PlacementId::Top, None), Transform::identity(), 0);
        let mut number = 0;
        while let Some(&mother) = unrolled.volumes.get(number) {
            let (logical, outer) = (mother.logical as usize, unrolled.frames[number].0);
            unrolled.volumes[number].first_daughter = VolumeId(unrolled.volumes.len() as u32);
            for &index in &shared[logical].hierarchy.order {
                let daughter = &self.volumes[logical].daughters[index as usize];
                let placement = PlacementId::Daughter { mother: logical, index: index as usize };
                let record =
                    record(daughter.volume, placement, Some((VolumeId(number as u32), mother)));
                unrolled.push(record, frame_within(&outer, &daughter.frame), index);
            }
            number += 1;
        }
    }
}

impl Unrolled {
    /// A small file may have millions of volumes, so too little memory is no abort.
    fn with_capacity(count: usize) -> Result<Self, TryReserveError> {
        let mut empty = Self::default();
        (empty.volumes.try_reserve_exact(count))
            .and(empty.frames.try_reserve_exact(count))
            .and(empty.indices.try_reserve_exact(count))?;
        Ok(empty)
    }

    fn push(&mut self, mut record: VolumeRecord, mut frame: Transform, index: u32) {
        record.contacts |= straighten(&mut frame);
        self.volumes.push(record);
        self.frames.push(FrameRecord(frame));
        self.indices.push(index);
    }

    /// Numbers the sensors depth first, in the order of the world's own lists.
    fn number_sensors(&mut self, world: &World, coatings: &Coatings<'_>) {
        let mut pending = vec![0];
        while let Some(number) = pending.pop() {
            let record = &mut self.volumes[number as usize];
            if coatings.detects(record) {
                record.sensor = SensorId(self.sensors.len() as u32);
                self.sensors.push(number);
            }
            let count = world.volumes[record.logical as usize].daughters.len() as u32;
            let earlier = pending.len();
            pending.extend((0..count).map(|place| record.daughter(place).0));
            pending[earlier..].sort_by_key(|&daughter| !self.indices[daughter as usize]);
        }
    }
}

/// Gives the [`contact`] bit for a frame's axes. Those that lie along the world's but for the
/// rounding of sin π are made exact.
fn straighten(frame: &mut Transform) -> u16 {
    let axes = [&mut frame.x_axis, &mut frame.y_axis, &mut frame.z_axis];
    let exact = [0, 1, 2].map(|axis| algebra::Vector3::ith(axis, axes[axis][axis].signum()));
    if (0..3).any(|axis| (*axes[axis] - exact[axis]).amax() > 4.0 * f64::EPSILON) {
        return contact::TURNED;
    }
    axes.into_iter().zip(exact).for_each(|(axis, exact)| *axis = exact);
    if exact.iter().any(|axis| axis.sum() < 0.0) { contact::FLIPPED } else { 0 }
}

/// A margin for the rounding of a face, and of a point or a line that is tested against it, in `f32`.
fn with_margin(bounds: Bounds) -> Bounds {
    if bounds.is_empty() {
        return Bounds::around([algebra::Vector3::zeros()]);
    }
    bounds.grown(margin_of(bounds))
}

fn margin_of(bounds: Bounds) -> f64 {
    32.0 * f64::from(f32::EPSILON) * bounds.reach() + 1e-8
}

fn box_record(bounds: Bounds) -> BoxRecord {
    let bounds = Bounds { low: algebra::cast(bounds.low), high: algebra::cast(bounds.high) };
    BoxRecord { bounds, spare: [0; 2] }
}

impl<R: Real> DeviceWorld<R> {
    /// The view for kernels.
    pub fn view(&self) -> WorldView<'_, R> {
        self.any_view()
    }

    /// The view for smaller and faster kernels, unless the world has a rare solid or a thin layer.
    #[doc(hidden)]
    pub fn common_view(&self) -> Option<WorldView<'_, R, false>> {
        (!self.has_rare && !self.has_thin_layers).then(|| self.any_view())
    }

    /// The view for kernels that test solids in one precision, unless the world has a thin layer.
    #[doc(hidden)]
    pub fn uniform_view(&self) -> Option<WorldView<'_, R, true, false>> {
        (!self.has_thin_layers).then(|| self.any_view())
    }

    /// Whether any volume [is costly](WorldView::is_costly).
    #[doc(hidden)]
    pub fn has_costly_solids(&self) -> bool {
        self.has_costly_solids
    }

    /// Whether every solid is a box.
    #[doc(hidden)]
    pub fn has_only_boxes(&self) -> bool {
        self.has_only_boxes
    }

    fn any_view<const RARE: bool, const THIN: bool>(&self) -> WorldView<'_, R, RARE, THIN> {
        WorldView {
            solids: self.solids.view(&self.arena),
            wide_solids: self.wide_solids.view(&self.arena),
            trees: Trees {
                nodes: self.arena.view(self.nodes),
                turned: self.arena.view(self.turned_trees),
            },
            counter: TestCounter::OFF,
            volumes: self.arena.view(self.volumes),
            frames: self.arena.view(self.frames),
            boxes: self.arena.view(self.boxes),
            borders: self.arena.view(self.borders),
            first_faces: self.arena.view(self.first_faces),
            neighbours: self.arena.view(self.neighbours),
            span: R::of(2.0 * algebra::norm(self.bounds.size())),
        }
    }

    /// The box around the top volume.
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// The number of placed volumes.
    pub fn volume_count(&self) -> u32 {
        self.unrolled.volumes.len() as u32
    }

    /// The volume with this number.
    pub fn volume(&self, number: u32) -> Option<PlacedVolume> {
        let Unrolled { volumes, frames, indices, .. } = &*self.unrolled;
        let (record, at) = (volumes.get(number as usize)?, number as usize);
        let placement = volumes.get(record.mother.0 as usize).map_or(PlacementId::Top, |mother| {
            PlacementId::Daughter { mother: mother.logical as usize, index: indices[at] as usize }
        });
        let (logical, mother) = (record.logical as usize, record.mother.0);
        let is_at_thin_layer = record.contacts & contact::THIN_LAYER != 0;
        Some(PlacedVolume { logical, placement, mother, frame: frames[at].0, is_at_thin_layer })
    }

    /// The volume of each sensor. A sensor is a volume whose skin has an `EFFICIENCY`, or that a
    /// border with one leads into. They are numbered depth first.
    pub fn sensors(&self) -> &[u32] {
        &self.unrolled.sensors
    }

    /// The memory that it takes on the device.
    pub fn bytes(&self) -> usize {
        self.arena.bytes()
    }

    /// The same on another device.
    pub fn copy_to(&self, device: &Device) -> Result<Self, DeviceError> {
        Ok(Self { arena: self.arena.copy_to(device)?, unrolled: self.unrolled.clone(), ..*self })
    }

    /// The device that holds it.
    pub fn device(&self) -> &Device {
        self.arena.device()
    }
}
