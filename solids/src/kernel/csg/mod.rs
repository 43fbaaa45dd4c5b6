//! Solids as short programs that join a few kinds of primitive.

mod distance;
pub(crate) mod flat;
pub(crate) mod frame;
pub(crate) mod helicoid;
pub(crate) mod mesh;
mod nearest;
pub(crate) mod point;
pub(crate) mod profile;
pub(crate) mod program;
pub(crate) mod quadric;
mod ray;
pub(crate) mod torus;
pub(crate) mod twisted;

use navray_core::{DeviceCopy, Real, Record, View};

use crate::kernel::bvh::node::Node;

/// A ray that climbs towards a face by no more than this in each mm runs along it, but for rounding.
#[inline(always)]
pub(crate) fn grazing<R: Real>() -> R {
    R::TWO * R::EPSILON
}

/// Does `work` in a function of its own on a GPU. A kernel has many queries, and with each one's own
/// copy of the rare primitives the driver would take half a minute to compile it.
#[cfg_attr(target_arch = "nvptx64", inline(never))]
#[cfg_attr(not(target_arch = "nvptx64"), inline(always))]
pub(crate) fn called<T>(work: impl FnOnce() -> T) -> T {
    work()
}

/// Names one solid of a table.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Record)]
pub struct SolidRef {
    pub(crate) first_op: u32,
    pub(crate) end_op: u32,
}

/// A table of solids, for kernels.
///
/// With `RARE` false its queries leave out tori, twisted faces, meshes, polycones of many sections and
/// deeply nested booleans, and so need fewer registers. They are then right only for a table that has
/// none of these.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct Solids<'a, R: Real> {
    pub(crate) ops: View<'a, program::Op<R>>,
    pub(crate) planes: View<'a, flat::Plane<R>>,
    pub(crate) frames: View<'a, frame::Frame<R>>,
    pub(crate) nodes: View<'a, Node>,
    pub(crate) facets: View<'a, mesh::Facet<R>>,
    pub(crate) bands: View<'a, profile::Band<R>>,
    pub(crate) edges: View<'a, profile::Edge<R>>,
}
