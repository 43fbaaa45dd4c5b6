//! The material at a point of a surface.

use core::hint::cold_path;

use navray_core::algebra::Vector3;
use navray_core::grid::GridCollection;
use navray_core::{DeviceCopy, Real, Record, View};

use super::{Facet, MaterialId, NONE};
use crate::kernel::medium::Medium;
use crate::kernel::transform::Transform;

/// In a facet's link: the rest is a map's index, not a slab's.
pub const MAPPED: u32 = 1 << 31;

/// A slab, or on a wire a rod whose radius is the thickness.
#[repr(C)]
#[derive(Clone, Copy, Debug, Record)]
pub struct SlabRecord<R> {
    pub thickness: R,
    pub material: MaterialId,
    pub spare: u32,
}

/// How one volume is filled. A homogeneous one has a grid of one bin.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Record)]
pub struct Filling<R: Real> {
    pub transform: Transform<R>,
    /// [`NONE`] for an empty volume.
    pub grid: u32,
    pub cylindrical: u32,
    pub unused: [u32; 2],
}

/// The material that a track meets in one crossing of a surface.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Layer<R: Real> {
    /// Which material it is.
    pub material: MaterialId,
    /// The length of the track in it, in mm; zero if it passes beside a rod.
    pub path: R,
    /// The slab's thickness or the rod's radius, in mm.
    pub thickness: R,
}

/// A detector's material in a device's memory.
#[repr(C)]
#[derive(Clone, Copy, Debug, DeviceCopy)]
pub struct MaterialView<'a, R: Real> {
    pub(crate) media: View<'a, Medium<R>>,
    /// One for each bin of the maps, and then those of the other surfaces.
    pub(crate) slabs: View<'a, SlabRecord<R>>,
    pub(crate) maps: GridCollection<'a, R, 2>,
    /// One for each volume, or none at all if all are empty.
    pub(crate) fillings: View<'a, Filling<R>>,
    pub(crate) filling_grids: GridCollection<'a, R, 3>,
    /// The medium of each bin of those grids.
    pub(crate) filling_media: View<'a, MaterialId>,
    pub(crate) on_portals: bool,
}

impl<R: Real> MaterialView<'_, R> {
    /// Whether any portal carries material.
    #[inline(always)]
    pub fn on_portals(&self) -> bool {
        self.on_portals
    }

    /// Whether any volume is filled.
    #[inline(always)]
    pub fn in_volumes(&self) -> bool {
        !self.fillings.is_empty()
    }

    /// What a track with the unit vector `direction` goes through when it crosses `facet` at `point`.
    #[inline(always)]
    pub fn layer(
        &self,
        facet: &Facet<R>,
        point: Vector3<R>,
        direction: Vector3<R>,
    ) -> Option<Layer<R>> {
        let (material, thickness) = self.slab(
            facet,
            #[inline(always)]
            || facet.surface_frame().coordinates(point, direction),
        )?;
        let path = facet.surface_frame().path_through(thickness, point, direction);
        Some(Layer { material, path, thickness })
    }

    /// The material and the thickness of `facet`, where it has any. Only a map needs `coordinates`.
    #[doc(hidden)]
    #[inline(always)]
    pub fn slab(
        &self,
        facet: &Facet<R>,
        coordinates: impl FnOnce() -> [R; 2],
    ) -> Option<(MaterialId, R)> {
        let mut index = facet.material;
        if index == NONE {
            return None;
        }
        if index & MAPPED != 0 {
            cold_path();
            index = self.maps.grid(index & !MAPPED).bin(coordinates());
        }
        let SlabRecord { thickness, material, .. } = self.slabs.at(index);
        Some((material, thickness))
    }

    /// What a layer is made of.
    #[inline(always)]
    pub fn medium(&self, layer: &Layer<R>) -> Medium<R> {
        self.media.at(layer.material.index())
    }
}
