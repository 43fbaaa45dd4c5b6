//! Boxes along the axes.

use navray_core::algebra::Vector3;
use navray_core::{Real, Record};

/// A box along the axes, in mm.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Record)]
pub struct Bounds<R: Real = f64> {
    /// The corner with the least coordinates.
    pub low: Vector3<R>,
    /// The opposite corner.
    pub high: Vector3<R>,
}
