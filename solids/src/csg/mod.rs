//! Solids as kernels see them: short programs that join a few kinds of primitive.
//!
//! ```
//! use std::sync::Arc;
//!
//! use navray_core::algebra::Vector3;
//! use navray_solids::{Solid, csg::SolidTable};
//!
//! let mut table = SolidTable::<f32>::default();
//! let cube = table.add(&Arc::new(Solid::Box { half: Vector3::repeat(2.0) }))?;
//! let (solids, start) = (table.view(), Vector3::new(-10.0, 0.0, 0.0));
//! assert_eq!(solids.distance::<false>(cube, start, Vector3::x(), false, f32::INFINITY), 8.0);
//! assert_eq!(solids.nearest::<false>(cube, start).normal, -Vector3::x());
//! # Ok::<(), navray_solids::solid::SolidError>(())
//! ```

pub(crate) mod flat;
mod frame;
pub(crate) mod helicoid;
mod mesh;
mod point;
mod program;
pub(crate) mod quadric;
mod ray;
#[cfg(feature = "std")]
pub(crate) mod sheet;
#[cfg(feature = "std")]
mod table;
pub(crate) mod torus;
pub(crate) mod twisted;

use navray_core::{DeviceCopy, Real, Record, View};
pub use point::Face;
#[cfg(feature = "std")]
pub use table::{SolidSections, SolidTable};

/// A ray that climbs towards a face by no more than this in each mm runs along it, but for rounding.
#[inline(always)]
pub(crate) fn grazing<R: Real>() -> R {
    R::TWO * R::EPSILON
}

/// Names one solid of a table.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Record)]
pub struct SolidRef {
    first_op: u32,
    end_op: u32,
}

/// A table of solids, for kernels.
///
/// With `RARE` false its queries leave out tori, twisted faces, meshes and deeply nested booleans,
/// and so need fewer registers. They are then right only for a table that has none of these.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct Solids<'a, R: Real> {
    ops: View<'a, program::Op<R>>,
    planes: View<'a, flat::Plane<R>>,
    frames: View<'a, frame::Frame<R>>,
    nodes: View<'a, crate::bvh::Node>,
    facets: View<'a, mesh::Facet<R>>,
}
