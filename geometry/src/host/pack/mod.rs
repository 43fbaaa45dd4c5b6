//! Turns a checked detector into flat arrays on a device.

mod extent;
mod inspect;
mod materials;
mod placement;
mod portals;
mod search_grid;

use std::marker::PhantomData;

use navray_core::grid::{Binning, Bounds, GridTable};
use navray_core::{Jagged, Real};
use navray_device::{Arena, ArenaBuilder, Device, GridSections, JaggedSections, Section};

use self::extent::Extent;
pub use self::extent::WorldExtent;
pub use self::inspect::{Coordinate, SurfaceGrid};
use self::materials::MaterialSections;
use self::placement::{PlacedMasks, PlacementSections};
use crate::host::model::{Detector, Enclosure, GeometryError, GeometryFault};
use crate::kernel::flat::{DetectorView, Layout, PortalLink, Stock, VolumeId};
use crate::kernel::transform::Transform;

/// A detector in a device's memory, in the precision `R`.
pub struct DeviceDetector<R: Real, L: Layout = Stock> {
    arena: Arena,
    placement: PlacementSections<R>,
    portal_links: JaggedSections<PortalLink>,
    link_ends: Section<R>,
    locator: GridSections<R, 2>,
    locator_bins: JaggedSections<VolumeId>,
    materials: MaterialSections<R>,
    /// Each surface's link into the material.
    material_links: Vec<u32>,
    /// The numbers of volumes, surfaces and masks.
    size: [usize; 3],
    layout: PhantomData<L>,
}

/// Other places for some surfaces of a [`DeviceDetector`], with search grids of their own. It shares
/// the detector's portals and material, and any number of alignments can be in use at once.
pub struct Alignment<R: Real> {
    arena: Arena,
    placement: PlacementSections<R>,
    size: [usize; 3],
}

impl Detector {
    /// Builds the search grids, and copies everything to `device` as one allocation.
    ///
    /// Fails if the layout lacks a shape or a form of volume that this detector has.
    pub fn upload<R: Real, L: Layout>(
        &self,
        device: &Device,
    ) -> Result<DeviceDetector<R, L>, GeometryError> {
        self.upload_without(device, None)
    }

    /// As [`upload`](Self::upload), but no bin lists the surface `unlisted`. A validation plants
    /// this fault to show that it would be caught.
    #[doc(hidden)]
    pub fn upload_without<R: Real, L: Layout>(
        &self,
        device: &Device,
        unlisted: Option<u32>,
    ) -> Result<DeviceDetector<R, L>, GeometryError> {
        let (mut arena, mut masks) = (ArenaBuilder::default(), PlacedMasks::of(self, &[])?);
        masks.unlisted = unlisted;
        let (materials, material_links) = materials::pack(self, &mut arena)?;
        let placement = placement::pack::<R, L>(&masks, &material_links, &mut arena)?;
        let (links, link_ends) = portals::of(&masks);
        let (locator, locator_bins) = locator::<R>(&masks.volume_extents, self.enclosures())?;
        Ok(DeviceDetector {
            placement,
            portal_links: arena.push_jagged(&links),
            link_ends: arena.push(&link_ends.into_iter().map(R::of).collect::<Vec<_>>()),
            locator: arena.push_grids(&locator),
            locator_bins: arena.push_jagged(&locator_bins),
            materials,
            material_links,
            size: masks.size(),
            layout: PhantomData,
            arena: arena.upload(device)?,
        })
    }
}

impl<R: Real, L: Layout> DeviceDetector<R, L> {
    /// A view for kernels, with every surface where the detector has it.
    pub fn view(&self) -> DetectorView<'_, R, L> {
        self.view_with(&self.arena, &self.placement)
    }

    /// Gives the surfaces with these indices new transforms. `detector` is the one that was uploaded.
    pub fn align(
        &self,
        detector: &Detector,
        moves: &[(u32, Transform)],
    ) -> Result<Alignment<R>, GeometryError> {
        let (mut arena, masks) = (ArenaBuilder::default(), PlacedMasks::of(detector, moves)?);
        if masks.size() != self.size {
            return Err(GeometryFault::OtherDetector.into());
        }
        let placement = placement::pack::<R, L>(&masks, &self.material_links, &mut arena)?;
        Ok(Alignment { arena: arena.upload(self.device())?, placement, size: self.size })
    }

    /// A view for kernels, with the surfaces where `alignment` has them.
    ///
    /// # Panics
    /// If the alignment belongs to a detector of another size.
    pub fn view_in<'a>(&'a self, alignment: &'a Alignment<R>) -> DetectorView<'a, R, L> {
        assert_eq!(alignment.size, self.size, "the alignment belongs to another detector");
        self.view_with(&alignment.arena, &alignment.placement)
    }

    fn view_with<'a>(
        &'a self,
        arena: &'a Arena,
        placement: &PlacementSections<R>,
    ) -> DetectorView<'a, R, L> {
        DetectorView {
            volumes: arena.view(placement.volumes),
            facets: arena.view(placement.facets),
            search_bins: arena.jagged(placement.search_bins),
            portal_links: self.arena.jagged(self.portal_links),
            link_ends: self.arena.view(self.link_ends),
            locator: self.arena.grids(self.locator),
            locator_bins: self.arena.jagged(self.locator_bins),
            materials: self.materials.view(&self.arena),
            surface_count: self.size[1] as u32,
            usage: placement.usage,
            layout: PhantomData,
        }
    }

    /// The device that holds this detector.
    pub fn device(&self) -> &Device {
        self.arena.device()
    }

    /// The memory that it takes there.
    pub fn bytes(&self) -> usize {
        self.arena.bytes()
    }
}

/// A coarse grid over r and z whose bins list the volumes that touch them. Tubes come first, since
/// they are the quickest to test.
fn locator<R: Real>(
    volumes: &[Extent],
    enclosures: &[Enclosure],
) -> Result<(GridTable<R, 2>, Jagged<VolumeId>), GeometryError> {
    let world = volumes.iter().fold(Extent::EMPTY, Extent::union);
    let cells = (4 * volumes.len()).min(96) as u32;
    let axis = |[low, high]: [f64; 2]| Binning::regular(low, high + 1.0, cells, Bounds::Closed);
    let mut table = GridTable::default();
    table.push(&[axis(world.radii)?, axis(world.z())?])?;

    let (grid, mut bins) = (table.view().grid(0), vec![Vec::new(); table.bins() as usize]);
    let margin = 1e-3 + 1e-4 * world.size();
    let mut volumes: Vec<(u32, &Extent)> = (0..).zip(volumes).collect();
    volumes
        .sort_by_key(|&(index, _)| !matches!(enclosures[index as usize], Enclosure::Tube { .. }));
    for (index, volume) in volumes {
        let corner = |end: usize, margin: f64| {
            [volume.radii[end], volume.z()[end]].map(|value| R::of(value + margin))
        };
        let [low, high] =
            [corner(0, -margin), corner(1, margin)].map(|point| grid.deserialize(grid.bin(point)));
        for row in low[1]..=high[1] {
            (low[0]..=high[0]).for_each(|column| {
                bins[grid.serialize([column, row]) as usize].push(VolumeId::new(index))
            });
        }
    }
    Ok((table, bins.into_iter().collect()))
}
