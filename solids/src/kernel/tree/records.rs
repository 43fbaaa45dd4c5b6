//! The records of a world on a device.

use navray_core::Record;
use navray_core::algebra::Vector3;
use navray_geometry::Transform;
use navray_geometry::flat::NONE;

use crate::kernel::bounds::Bounds;
use crate::kernel::csg::SolidRef;
use crate::kernel::ids::{MaterialId, SensorId, SurfaceId, VolumeId};

/// One placed volume. What it shares with others of its kind is repeated here, which saves every
/// step a dependent read. A GPU reads only the groups of four words that it uses.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Record)]
pub(crate) struct VolumeRecord {
    pub solid: SolidRef,
    /// The root of the tree over its daughters; or, with the bit of a leaf, the index of the first
    /// [`TurnedTree`] that they are shared among; or `NONE` if it has none.
    pub trees: u32,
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
    /// Whether it has any of these [`contact`] bits.
    #[inline(always)]
    pub fn has(&self, bits: u16) -> bool {
        self.contacts & bits != 0
    }

    /// The daughter at this place in the hierarchy's order.
    #[inline(always)]
    pub fn daughter(&self, place: u32) -> VolumeId {
        VolumeId(self.first_daughter.0 + place)
    }
}

/// What may share a face with a volume or overlap it, and its other traits.
pub(crate) mod contact {
    pub const MOTHER: u16 = 1;
    pub const SIBLING: u16 = 2;
    pub const DAUGHTER: u16 = 4;
    /// It is at a layer that is too thin for `f32`, so its solid is tested in `f64`.
    pub const THIN_LAYER: u16 = 8;
    /// Its solid is a lone box, which needs no program.
    pub const LONE_BOX: u16 = 16;
    /// Its solid is a lone convex body with flat faces.
    pub const LONE_PLANES: u16 = 64;
    /// Its axes are not along the world's.
    pub const TURNED: u16 = 32;
    /// They are, but some are reversed.
    pub const FLIPPED: u16 = 1 << 14;
    /// A test of its solid costs several times that of a box.
    pub const COSTLY: u16 = 128;
    /// The six bits from this one on hold its family.
    pub const FAMILY_SHIFT: u32 = 8;
    /// Its skin comes before that of any volume that it touches.
    pub const SKIN_PREVAILS: u16 = 1 << 15;
}

/// A tree over some of a volume's daughters, whose boxes lie along axes of its own.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Record)]
pub(crate) struct TurnedTree {
    /// Its axes in the volume's frame.
    pub rows: [Vector3<f32>; 3],
    pub root: u32,
    /// The volume's next tree, as in [`VolumeRecord::trees`].
    pub next: u32,
    pub spare: u32,
}

/// What may lie across one face of a placement.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Record)]
pub(crate) struct Neighbours {
    /// The rest holds only for points that are further from all other faces, in mm.
    pub rim: f32,
    /// Not 0 if its mother may end there too.
    pub mother: u32,
    /// The place of the only one that may lie outside the face, or `NONE`, or [`ANY`](Self::ANY).
    pub sibling: u32,
    /// The same for the inside.
    pub daughter: u32,
}

impl Neighbours {
    /// Several may, so their tree must be searched.
    pub const ANY: u32 = NONE - 1;

    /// Those of all of a volume's faces.
    #[inline(always)]
    pub fn of(volume: &VolumeRecord) -> Self {
        let any_if = |bit| if volume.has(bit) { Self::ANY } else { NONE };
        let (sibling, daughter) = (any_if(contact::SIBLING), any_if(contact::DAUGHTER));
        Self { rim: 0.0, mother: volume.has(contact::MOTHER).into(), sibling, daughter }
    }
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
