//! Traces rays through placed meshes.

pub(crate) mod hit;
pub(crate) mod records;
pub(crate) mod screen;
pub(crate) mod search;

use navray_core::{DeviceCopy, View};

use self::records::{InstanceRecord, Sides, TriangleRecord, UpperLeaf, VertexRecord};
use self::screen::Screen;
use crate::kernel::bvh::node::Node;
use crate::kernel::counter::TestCounter;

/// Placed meshes on a device. An `f32` search finds the triangles that may come first, and the
/// watertight test decides among them in `f64`, so one view serves both precisions.
#[repr(C)]
#[derive(Clone, Copy, Debug, DeviceCopy)]
pub struct AssemblyView<'a> {
    pub(crate) nodes: View<'a, Node>,
    pub(crate) upper_leaves: View<'a, UpperLeaf>,
    pub(crate) screens: View<'a, Screen>,
    pub(crate) instances: View<'a, InstanceRecord>,
    pub(crate) triangles: View<'a, TriangleRecord>,
    pub(crate) vertices: View<'a, VertexRecord>,
    pub(crate) kinds: View<'a, Sides>,
    pub(crate) root: u32,
    pub(crate) counter: TestCounter<'a>,
}

impl<'a> AssemblyView<'a> {
    /// The same, but it counts its tests.
    #[doc(hidden)]
    pub fn counting(self, counter: TestCounter<'a>) -> Self {
        Self { counter, ..self }
    }
}
