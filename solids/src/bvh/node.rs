//! A node, and the test of a ray against its four boxes.

use navray_core::algebra::Vector3;
use navray_core::{Real, Record};

/// No tree has more levels of nodes.
#[cfg(feature = "std")]
pub(crate) const MAX_DEPTH: u32 = 16;

/// A box grows by this share of its largest coordinate, and a ray's origin by this share of its
/// own. Rounding moves a face by under 3 epsilons of their sum, and a corner in the triangle test
/// by under 6.
pub(super) const MARGIN: f32 = 16.0 * f32::EPSILON;

/// A link with this bit is a leaf, with its count less one above its first item. Any other is the
/// index of a node.
pub(super) const LEAF: u32 = 1 << 31;
pub(super) const FIRST_BITS: u32 = 27;

/// Four boxes, and what is in each. An unused box is inside out.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, PartialEq, Record)]
pub struct Node {
    /// By axis, then by box.
    pub(super) low: [[f32; 4]; 3],
    pub(super) high: [[f32; 4]; 3],
    pub(super) links: [u32; 4],
    pub(super) parent: u32,
    pub(super) padding: [u32; 3],
}

/// Some items of a tree, by their positions in its order.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Leaf<R = f32> {
    /// The position of the first.
    pub first: u32,
    /// How many there are; 0 once a walk has ended.
    pub count: u32,
    /// The ray meets the leaf's box no sooner than this. It is 0 for a point.
    pub near: R,
}

impl<R: Real> Leaf<R> {
    pub(super) const END: Self = Self { first: 0, count: 0, near: R::INFINITY };

    #[inline(always)]
    pub(super) fn at(link: u32, near: R) -> Self {
        Self { first: link % (1 << FIRST_BITS), count: ((link - LEAF) >> FIRST_BITS) + 1, near }
    }
}

/// A ray, as the test of boxes needs it: it meets a face at `face * inverse + offset`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Slabs {
    inverse: [f32; 3],
    entry_offset: [f32; 3],
    exit_offset: [f32; 3],
}

impl Slabs {
    #[inline(always)]
    pub(super) fn new(origin: Vector3<f32>, direction: Vector3<f32>) -> Self {
        let margin = MARGIN * largest(origin);
        // This turns the ray by far less than the margins allow, and keeps the products finite.
        let least = 1e-9 * largest(direction);
        let mut slabs = Self { inverse: [0.0; 3], entry_offset: [0.0; 3], exit_offset: [0.0; 3] };
        for axis in 0..3 {
            let size = Real::max(direction[axis].abs(), least).moderate_recip();
            let inverse = size.copysign(direction[axis]);
            slabs.inverse[axis] = inverse;
            slabs.entry_offset[axis] = Real::mul_add(-origin[axis], inverse, -margin * size);
            slabs.exit_offset[axis] = Real::mul_add(-origin[axis], inverse, margin * size);
        }
        slabs
    }

    /// Where the ray enters each box, or infinity if it is not in it between 0 and `limit`.
    #[inline(always)]
    pub(super) fn entries(&self, node: &Node, limit: f32) -> [f32; 4] {
        let (mut entry, mut exit) = ([0.0; 4], [limit; 4]);
        for axis in 0..3 {
            let (inverse, low, high) = (self.inverse[axis], node.low[axis], node.high[axis]);
            for slot in 0..4 {
                let (front, back) =
                    if inverse > 0.0 { (low[slot], high[slot]) } else { (high[slot], low[slot]) };
                let enters = Real::mul_add(front, inverse, self.entry_offset[axis]);
                let exits = Real::mul_add(back, inverse, self.exit_offset[axis]);
                entry[slot] = Real::max(entry[slot], enters);
                exit[slot] = Real::min(exit[slot], exits);
            }
        }
        for slot in 0..4 {
            entry[slot] = if entry[slot] <= exit[slot] { entry[slot] } else { f32::INFINITY };
        }
        entry
    }
}

/// The largest magnitude of any component.
#[inline(always)]
pub(crate) fn largest<R: Real>(vector: Vector3<R>) -> R {
    vector.x.abs().max(vector.y.abs()).max(vector.z.abs())
}
