//! The view of a world, and what it tells of its volumes.

use navray_core::algebra::{Vector3, cast};
use navray_core::{DeviceCopy, Precision, Real, View, out_of_line};
use navray_geometry::Transform;
use navray_geometry::flat::NONE;

use super::daughters::Trees;
use super::frame::VolumeFrame;
use super::records::{BorderRecord, BoxRecord, FrameRecord, Neighbours, VolumeRecord, contact};
use crate::kernel::counter::TestCounter;
use crate::kernel::csg::Solids;
use crate::kernel::csg::flat::{self, Side};
use crate::kernel::csg::point::{Face, Point};
use crate::kernel::ids::{SensorId, SurfaceId, VolumeId};

/// A world for kernels. Volumes are numbered from 0, the top one; a number that is out of range
/// panics.
///
/// With `RARE` false, kernels are smaller and leave out the solids that [`Solids`] then does.
/// With `THIN` false they leave out the `f64` tests that thin layers need in `f32`.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct WorldView<'a, R: Real, const RARE: bool = true, const THIN: bool = RARE> {
    pub(crate) solids: Solids<'a, R>,
    pub(crate) trees: Trees<'a>,
    pub(crate) volumes: View<'a, VolumeRecord>,
    pub(crate) frames: View<'a, FrameRecord>,
    pub(crate) boxes: View<'a, BoxRecord>,
    pub(crate) borders: View<'a, BorderRecord>,
    /// For each placement, where its faces begin among `neighbours`, or [`NONE`].
    pub(crate) first_faces: View<'a, u32>,
    pub(crate) neighbours: View<'a, Neighbours>,
    /// No straight path within the world is longer, in mm.
    pub(crate) span: R,
    /// The same solids, if any volume is at a thin layer.
    pub(crate) wide_solids: Solids<'a, f64>,
    pub(crate) counter: TestCounter<'a>,
}

/// How many [families](WorldView::family) of volumes there are.
#[doc(hidden)]
pub const FAMILIES: u32 = 63;

/// What is on the face between two volumes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Coating {
    /// The optical surface, if any.
    pub surface: SurfaceId,
    /// The sensor that it belongs to, if any.
    pub sensor: SensorId,
}

impl<'a, R: Real, const RARE: bool, const THIN: bool> WorldView<'a, R, RARE, THIN> {
    /// A length in mm that no straight path within the world exceeds.
    #[inline(always)]
    pub fn span(&self) -> R {
        self.span
    }

    /// A volume's material, as an index into the world's substances.
    #[inline(always)]
    pub fn material(&self, volume: impl Into<VolumeId>) -> u32 {
        self.record(volume.into()).material.0
    }

    /// The index of the logical volume that it is a copy of.
    #[inline(always)]
    pub fn logical(&self, volume: impl Into<VolumeId>) -> u32 {
        self.record(volume.into()).logical
    }

    /// The volume that holds it, or [`NONE`].
    #[inline(always)]
    pub fn mother(&self, volume: impl Into<VolumeId>) -> u32 {
        self.record(volume.into()).mother.0
    }

    /// Its frame in the world's.
    #[inline(always)]
    pub fn frame(&self, volume: impl Into<VolumeId>) -> Transform<f64> {
        self.frames.at(volume.into().0).0
    }

    /// The number of the combination of materials and surfaces between it and its mother, which is
    /// Opticks's boundary index.
    #[inline(always)]
    pub fn boundary(&self, volume: impl Into<VolumeId>) -> u32 {
        self.record(volume.into()).boundary.into()
    }

    /// What is met on the way from one volume into another. As in Geant4, a border comes first,
    /// then the skin of a daughter that is entered, then that of the volume left, then the other.
    #[inline(always)]
    pub fn coating(&self, from: VolumeId, to: VolumeId) -> Coating {
        let (near, far) = (self.record(from), self.record(to));
        let border = self.border(&near, far.placement);
        if border != SurfaceId::NONE {
            Coating { surface: border, sensor: far.sensor }
        } else if near.skin == SurfaceId::NONE
            || (far.mother == from && far.skin != SurfaceId::NONE)
            || far.contacts & contact::SKIN_PREVAILS != 0
        {
            Coating { surface: far.skin, sensor: far.sensor }
        } else {
            Coating { surface: near.skin, sensor: near.sensor }
        }
    }

    #[inline(always)]
    fn border(&self, from: &VolumeRecord, to: u32) -> SurfaceId {
        let (mut low, mut high) = (from.borders, NONE);
        while low < high {
            let middle = if high == NONE { low } else { low + (high - low) / 2 };
            let border = self.borders.at(middle);
            if border.to == to {
                return border.surface;
            }
            (low, high) =
                if border.to < to { (middle + 1, high.min(border.end)) } else { (low, middle) };
        }
        SurfaceId::NONE
    }

    #[inline(always)]
    pub(crate) fn record(&self, volume: VolumeId) -> VolumeRecord {
        self.volumes.at(volume.0)
    }

    /// Whether volumes at thin layers are tested in the [`wide`](Self::wide) view. As the first
    /// term of a condition, it spares the compiler the other branch.
    pub(crate) const IS_MIXED: bool = THIN && matches!(R::PRECISION, Precision::Single);

    #[inline(always)]
    pub(crate) fn is_at_thin_layer(&self, volume: VolumeId) -> bool {
        self.record(volume).contacts & contact::THIN_LAYER != 0
    }

    /// The same world in `f64`.
    #[inline(always)]
    pub(crate) fn wide(&self) -> WorldView<'a, f64, RARE, false> {
        WorldView {
            solids: self.wide_solids,
            trees: self.trees,
            volumes: self.volumes,
            frames: self.frames,
            boxes: self.boxes,
            borders: self.borders,
            first_faces: self.first_faces,
            neighbours: self.neighbours,
            span: self.span.to_f64(),
            wide_solids: self.wide_solids,
            counter: self.counter,
        }
    }

    /// A number below [`FAMILIES`] that volumes share if a step in them runs much the same code.
    #[doc(hidden)]
    #[inline(always)]
    pub fn family(&self, volume: VolumeId) -> u32 {
        u32::from(self.record(volume).contacts) >> contact::FAMILY_SHIFT & 0x3F
    }

    /// Whether a test of its solid costs several times that of a box.
    #[doc(hidden)]
    #[inline(always)]
    pub fn is_costly(&self, volume: VolumeId) -> bool {
        self.record(volume).has(contact::COSTLY)
    }

    /// The same, but it counts its tests.
    #[doc(hidden)]
    pub fn counting(self, counter: TestCounter<'a>) -> Self {
        Self { counter, ..self }
    }

    #[inline(always)]
    pub(crate) fn frame_of(&self, volume: VolumeId) -> VolumeFrame {
        let record = self.record(volume);
        let (is_turned, is_flipped) = (record.has(contact::TURNED), record.has(contact::FLIPPED));
        VolumeFrame { transform: self.frame(volume), is_turned, is_flipped }
    }

    /// A point of the world in a volume's frame.
    #[inline(always)]
    pub(crate) fn local(&self, volume: VolumeId, point: Vector3<f64>) -> Vector3<R> {
        cast(self.frame_of(volume).to_local(point))
    }

    /// The face of a volume's solid that is nearest to a point in its frame. Of one that is further
    /// than `sight`, only the distance need be right.
    ///
    /// A CPU's smallest kernels have the programs of solids inlined, and the others share one copy.
    #[inline(always)]
    pub(crate) fn nearest(
        &self,
        volume: VolumeId,
        local: Vector3<R>,
        sight: R,
    ) -> (Face<R>, Side<R>) {
        let record = self.record(volume);
        self.counter.add(0, 1);
        if record.has(contact::LONE_BOX) {
            return self.solids.lone_box(record.solid).face(&Point::new(local));
        }
        if record.has(contact::LONE_PLANES) {
            let op = self.solids.ops.at(record.solid.first_op);
            return flat::face(
                self.solids.planes,
                op.first..op.first + op.count,
                &Point::new(local),
            );
        }
        let face =
            out_of_line!(if RARE, self.solids.nearest_within::<RARE>(record.solid, local, sight));
        (face, Side::UNKNOWN)
    }

    /// What may lie across one side of a volume, if that is known.
    #[inline(always)]
    pub(crate) fn neighbours(&self, volume: VolumeId, side: Side<R>) -> Option<Neighbours> {
        if !(side.clearance > R::ZERO) {
            return None;
        }
        let first = self.first_faces.at(self.record(volume).placement);
        if first == NONE {
            return None;
        }
        let neighbours = self.neighbours.at(first + side.index);
        if side.clearance > R::of(neighbours.rim.into()) { Some(neighbours) } else { None }
    }

    #[inline(always)]
    pub(crate) fn distance(
        &self,
        record: &VolumeRecord,
        [origin, heading]: [Vector3<R>; 2],
        inside: bool,
        limit: R,
    ) -> R {
        let solid = record.solid;
        self.counter.add(0, 1);
        if record.has(contact::LONE_BOX) {
            return self.solids.distance_to_box(solid, [origin, heading], inside, limit);
        }
        out_of_line!(if RARE, self.solids.distance::<RARE>(solid, origin, heading, inside, limit))
    }
}
