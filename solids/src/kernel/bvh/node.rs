//! A node, and the test of a ray against its four boxes.

use navray_core::algebra::{Vector3, norm_l1};
use navray_core::{Real, Record};
use navray_geometry::flat::NONE;

/// No tree has more levels of nodes.
pub(crate) const MAX_DEPTH: u32 = 16;

/// A box grows by this share of its largest coordinate, and a ray's origin by this share of its
/// own. Rounding moves a face by under 8 epsilons of their sum, and a corner in the triangle test
/// by under 6.
pub(crate) const MARGIN: f32 = 16.0 * f32::EPSILON;

/// A link with this bit is a leaf, with its count less one above its first item. Any other is the
/// index of a node.
pub(crate) const LEAF: u32 = 1 << 31;
pub(crate) const FIRST_BITS: u32 = 27;

/// Four boxes, and what is in each.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, PartialEq, Record)]
pub struct Node {
    /// What the boxes' centres count from.
    pub(crate) origin: [f32; 3],
    pub(crate) parent: u32,
    /// By axis, then by box.
    pub(crate) spans: [[Span; 4]; 3],
    pub(crate) links: [u32; 4],
}

/// A box along one axis, in one word, since a search spends most of its time reading nodes. The
/// whole word is its centre, whose 16 least bits are also the 16 greatest of its half size.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Record)]
pub(crate) struct Span {
    pub(crate) bits: u32,
}

impl Span {
    #[inline(always)]
    pub(crate) fn centre(self) -> f32 {
        f32::from_bits(self.bits)
    }

    #[inline(always)]
    pub(crate) fn half_size(self) -> f32 {
        f32::from_bits(self.bits << 16)
    }
}

/// Some items of a tree, by their positions in its order.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Leaf {
    /// The position of the first.
    pub first: u32,
    /// How many there are; 0 once a walk has ended.
    pub count: u32,
}

impl Leaf {
    pub(crate) const END: Self = Self { first: 0, count: 0 };

    #[inline(always)]
    pub(crate) fn at(link: u32) -> Self {
        Self { first: link % (1 << FIRST_BITS), count: ((link - LEAF) >> FIRST_BITS) + 1 }
    }
}

impl Node {
    /// A bit for each box that comes within `reach` of `point` along each axis.
    #[inline(always)]
    pub(crate) fn boxes_near(&self, point: Vector3<f32>, reach: Vector3<f32>) -> u32 {
        // The sign bit of each is set once an axis has no room to spare.
        let mut lacks = [0; 4];
        for axis in 0..3 {
            let offset = point[axis] - self.origin[axis];
            for slot in 0..4 {
                let span = self.spans[axis][slot];
                lacks[slot] |=
                    (span.half_size() + reach[axis] - (offset - span.centre()).abs()).to_bits();
            }
        }
        let mut near = 0;
        for slot in 0..4 {
            near |= u32::from(lacks[slot] >> 31 == 0 && self.links[slot] != NONE) << slot;
        }
        near
    }

    /// The link of the first box whose bit is set.
    #[inline(always)]
    pub(crate) fn first_link_of(&self, bits: u32) -> u32 {
        // A GPU's registers cannot be indexed.
        let [a, b, c, d] = self.links;
        let (low, high) = (if bits & 1 != 0 { a } else { b }, if bits & 4 != 0 { c } else { d });
        if bits & 3 != 0 { low } else { high }
    }
}

/// A ray, as the test of boxes needs it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Slabs {
    pub(crate) origin: Vector3<f32>,
    inverse: [f32; 3],
    /// Every box is taken to be larger by this.
    pub(crate) margin: f32,
}

impl Slabs {
    #[inline(always)]
    pub(crate) fn new(origin: Vector3<f32>, direction: Vector3<f32>) -> Self {
        Self::with_margin(origin, direction, MARGIN * largest(origin))
    }

    #[inline(always)]
    pub(crate) fn with_margin(origin: Vector3<f32>, direction: Vector3<f32>, margin: f32) -> Self {
        // This turns the ray by far less than the margins allow, and keeps the products finite.
        let least = 1e-9 * norm_l1(direction);
        let mut inverse = [0.0; 3];
        for axis in 0..3 {
            inverse[axis] =
                (direction[axis].abs() + least).moderate_recip().copysign(direction[axis]);
        }
        Self { origin, inverse, margin }
    }

    /// Where the ray enters each box, or infinity if it is not in it between 0 and `limit`.
    #[inline(always)]
    pub(crate) fn entries(&self, node: &Node, limit: f32) -> [f32; 4] {
        // As integers, floats keep their order unless both are negative, which does not matter
        // here. The least or greatest of two is then one instruction on every processor.
        let (mut entry, mut exit) = ([0; 4], [limit.to_bits() as i32; 4]);
        for axis in 0..3 {
            let inverse = self.inverse[axis];
            let offset = (node.origin[axis] - self.origin[axis]) * inverse;
            for slot in 0..4 {
                let span = node.spans[axis][slot];
                let (middle, half) =
                    (Real::mul_add(span.centre(), inverse, offset), span.half_size() + self.margin);
                let enters = Real::mul_add(-half, inverse.abs(), middle);
                let exits = Real::mul_add(half, inverse.abs(), middle);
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
pub(crate) fn largest<R: Real>(vector: Vector3<R>) -> R {
    vector.x.abs().max(vector.y.abs()).max(vector.z.abs())
}
