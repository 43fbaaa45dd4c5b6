//! What a navigator remembers of where a photon is.

use navray_core::Record;
use navray_solids::{MaterialId, NONE, VolumeId};

/// A [`VolumeId`] in a tree of volumes, but a [`MaterialId`] among meshes, which have no volumes.
/// Only the geometry's own navigator knows which.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Record)]
pub(crate) struct VolumeOrMaterial(pub u32);

impl VolumeOrMaterial {
    /// Not yet found, or outside the geometry.
    pub const NONE: Self = Self(NONE);

    #[inline(always)]
    pub fn of_volume(volume: VolumeId) -> Self {
        Self(volume.0)
    }

    #[inline(always)]
    pub fn of_material(material: MaterialId) -> Self {
        Self(material.0)
    }

    /// For a photon in a tree of volumes.
    #[inline(always)]
    pub fn as_volume(self) -> VolumeId {
        VolumeId(self.0)
    }
}
