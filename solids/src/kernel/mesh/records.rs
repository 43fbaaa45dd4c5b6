//! What an assembly is made of on a device.

use navray_core::Record;
use navray_core::algebra::{Vector3, add_scaled};
use navray_geometry::flat::NONE;

use crate::kernel::ids::SensorId;

/// What lies around a triangle, by index into the user's own tables.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Record)]
pub struct Sides {
    /// The material behind it.
    pub inner: u32,
    /// The material that its normal points to.
    pub outer: u32,
    /// Its optical surface, or [`NONE`].
    pub surface: u32,
}

impl Sides {
    /// Two materials with no surface between them.
    pub const fn new(inner: u32, outer: u32) -> Self {
        Self { inner, outer, surface: NONE }
    }

    /// The same materials with a surface between them.
    pub const fn with_surface(self, surface: u32) -> Self {
        Self { surface, ..self }
    }
}

#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Record)]
pub(crate) struct TriangleRecord {
    pub(crate) vertices: [u32; 3],
    pub(crate) kind: u32,
}

#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Record)]
pub(crate) struct VertexRecord {
    pub(crate) point: Vector3<f64>,
    pub(crate) padding: f64,
}

/// One copy of a mesh, exactly.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Record)]
pub(crate) struct InstanceRecord {
    pub(crate) axes: [Vector3<f64>; 3],
    pub(crate) origin: Vector3<f64>,
    /// This far from its triangles, in mm, a point's side is safe from rounding.
    pub(crate) clearance: f64,
    pub(crate) sensor: SensorId,
    pub(crate) mirrored: u32,
}

impl InstanceRecord {
    #[inline(always)]
    pub(crate) fn place(&self, point: Vector3<f64>) -> Vector3<f64> {
        let [x, y, z] = self.axes;
        add_scaled(add_scaled(add_scaled(self.origin, point.x, x), point.y, y), point.z, z)
    }

    /// A triangle's first corner, and the edges from it to the other two.
    #[inline(always)]
    pub(crate) fn place_edges(
        &self,
        [a, b, c]: [Vector3<f64>; 3],
    ) -> (Vector3<f64>, Vector3<f64>, Vector3<f64>) {
        let corner = self.place(a);
        (corner, self.place(b) - corner, self.place(c) - corner)
    }
}

/// A leaf of the upper tree: the way into a mesh's tree, or into one branch of it.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Record)]
pub(crate) struct UpperLeaf {
    /// Where the middle of the mesh lies. Its tree and its screens are centred there.
    pub(crate) centre: Vector3<f64>,
    /// A ray in the mesh's frame is off by at most `slack` plus `slack_rate` times its origin's size.
    pub(crate) slack: f32,
    pub(crate) slack_rate: f32,
    /// The rows of the matrix that leads into that frame.
    pub(crate) inverse: [Vector3<f32>; 3],
    pub(crate) root: u32,
    pub(crate) first_triangle: u32,
    pub(crate) instance: u32,
}
