//! A node, and the test of a ray against its four boxes.

use navray_core::algebra::Vector3;
use navray_core::{Real, Record};

/// No tree has more levels of nodes.
pub(crate) const MAX_DEPTH: u32 = 16;

/// A box grows by this share of its largest coordinate, and a ray's origin by this share of its
/// own. Rounding moves a face by under 5 epsilons of their sum, and a corner in the triangle test
/// by under 6.
pub(super) const MARGIN: f32 = 16.0 * f32::EPSILON;

/// A link with this bit is a leaf, with its count less one above its first item. Any other is the
/// index of a node.
pub(crate) const LEAF: u32 = 1 << 31;
pub(super) const FIRST_BITS: u32 = 27;

/// Four boxes, and what is in each. An unused box has a negative size.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, PartialEq, Record)]
pub struct Node {
    /// By axis, then by box.
    pub(super) centres: [[f32; 4]; 3],
    pub(super) half_sizes: [[f32; 4]; 3],
    pub(crate) links: [u32; 4],
    pub(super) parent: u32,
    pub(super) padding: [u32; 3],
}

#[cfg(feature = "std")]
impl Node {
    /// The link and the box of each child.
    pub(crate) fn children(&self) -> impl Iterator<Item = (u32, crate::Bounds)> {
        (0..4).filter(|&slot| self.half_sizes[0][slot] > 0.0).map(|slot| {
            let [centre, half] = [self.centres, self.half_sizes]
                .map(|rows| Vector3::from_fn(|axis, _| f64::from(rows[axis][slot])));
            (self.links[slot], crate::Bounds { low: centre - half, high: centre + half })
        })
    }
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
    pub(crate) fn at(link: u32, near: R) -> Self {
        Self { first: link % (1 << FIRST_BITS), count: ((link - LEAF) >> FIRST_BITS) + 1, near }
    }
}

/// A ray, as the test of boxes needs it: it meets a face at `face * inverse + offset`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Slabs {
    inverse: [f32; 3],
    entry_offset: [f32; 3],
    exit_offset: [f32; 3],
}

impl Slabs {
    #[inline(always)]
    pub(crate) fn new(origin: Vector3<f32>, direction: Vector3<f32>) -> Self {
        Self::with_margin(origin, direction, MARGIN * largest(origin))
    }

    /// A ray for which every box is larger by `margin`.
    #[inline(always)]
    pub(crate) fn with_margin(origin: Vector3<f32>, direction: Vector3<f32>, margin: f32) -> Self {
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
    pub(crate) fn entries(&self, node: &Node, limit: f32) -> [f32; 4] {
        // As integers, floats keep their order unless both are negative, which does not matter
        // here. The least or greatest of two is then one instruction on every processor.
        let (mut entry, mut exit) = ([0; 4], [limit.to_bits() as i32; 4]);
        for axis in 0..3 {
            let inverse = self.inverse[axis];
            for slot in 0..4 {
                let (centre, half) = (node.centres[axis][slot], node.half_sizes[axis][slot]);
                let enters = Real::mul_add(centre, inverse, self.entry_offset[axis]);
                let enters = Real::mul_add(-half, inverse.abs(), enters);
                let exits = Real::mul_add(centre, inverse, self.exit_offset[axis]);
                let exits = Real::mul_add(half, inverse.abs(), exits);
                entry[slot] = entry[slot].max(enters.to_bits() as i32);
                exit[slot] = exit[slot].min(exits.to_bits() as i32);
            }
        }
        let mut entries = [f32::INFINITY; 4];
        for slot in 0..4 {
            if entry[slot] <= exit[slot] {
                entries[slot] = f32::from_bits(entry[slot] as u32);
            }
        }
        entries
    }
}

/// The largest magnitude of any component.
#[inline(always)]
pub(super) fn largest<R: Real>(vector: Vector3<R>) -> R {
    vector.x.abs().max(vector.y.abs()).max(vector.z.abs())
}
