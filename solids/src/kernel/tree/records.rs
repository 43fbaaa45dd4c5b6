//! The records of a world on a device.

use navray_core::Record;
use navray_geometry::Transform;

use crate::kernel::bounds::Bounds;
use crate::kernel::csg::SolidRef;
use crate::kernel::ids::{MaterialId, SensorId, SurfaceId, VolumeId};

/// One placed volume. What it shares with others of its kind is repeated here, which saves every
/// step a dependent read. A GPU reads only the groups of four words that it uses.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Record)]
pub(crate) struct VolumeRecord {
    pub solid: SolidRef,
    /// The root of the hierarchy over its daughters, or `NONE` if it has none.
    pub root: u32,
    /// Its daughters follow this one, in the hierarchy's order.
    pub first_daughter: VolumeId,

    pub mother: VolumeId,
    pub material: MaterialId,
    pub skin: SurfaceId,
    pub logical: u32,

    /// Its placement's number, which all copies of its mother share.
    pub placement: u32,
    pub sensor: SensorId,
    /// The number of its combination of materials and surfaces with its mother.
    pub boundary: u16,
    /// Any of [`contact`].
    pub contacts: u16,
    /// Where the borders from its placement begin, or `NONE`.
    pub borders: u32,
}

impl VolumeRecord {
    /// The daughter at this place in the hierarchy's order.
    #[inline(always)]
    pub fn daughter(&self, place: u32) -> VolumeId {
        VolumeId(self.first_daughter.0 + place)
    }
}

/// What may share a face with a volume, or overlap it.
pub(crate) mod contact {
    pub const MOTHER: u16 = 1;
    pub const SIBLING: u16 = 2;
    pub const DAUGHTER: u16 = 4;
    /// It is at a layer that is too thin for `f32`, so its solid is tested in `f64`.
    pub const THIN_LAYER: u16 = 8;
    /// Its skin comes before that of any volume that it touches.
    pub const SKIN_PREVAILS: u16 = 1 << 15;
}

/// A placed volume's frame in the world's.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Record)]
pub(crate) struct FrameRecord(pub Transform<f64>);

/// The box around a logical volume's solid, rounded outward.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Record)]
pub(crate) struct BoxRecord {
    pub bounds: Bounds<f32>,
    pub spare: [u32; 2],
}

/// A border surface. Those from one placement are together, in the order of `to`.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Record)]
pub(crate) struct BorderRecord {
    pub from: u32,
    pub to: u32,
    pub surface: SurfaceId,
    /// One past the last border from the same placement.
    pub end: u32,
}
