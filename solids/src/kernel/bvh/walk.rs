//! Walks through a tree. They keep no stack, so that a GPU holds them in a few registers.

use core::marker::PhantomData;

use navray_core::algebra::{Vector3, cast};
use navray_core::{Real, View};
use navray_geometry::flat::NONE;

use super::node::{LEAF, Leaf, MARGIN, Node, Slabs, largest};

/// Where a walk is, and what it has left to do.
#[derive(Clone, Copy, Debug)]
struct Trail {
    node: u32,
    /// A bit for each box that is still to be tried: the lowest four for this node, the next four
    /// for its parent, and so on.
    open: u64,
}

impl Trail {
    #[inline(always)]
    fn new(root: u32) -> Self {
        Self { node: root, open: if root == NONE { 0 } else { 15 } }
    }

    /// Goes to the next leaf. `entries` ranks a node's boxes, with infinity for those to pass over.
    #[inline(always)]
    fn next<R: Real>(
        &mut self,
        nodes: View<'_, Node>,
        entries: impl Fn(&Node) -> [f32; 4],
    ) -> Leaf<R> {
        while self.open != 0 {
            while self.open & 15 == 0 {
                (self.node, self.open) = (nodes.at(self.node).parent, self.open >> 4);
            }
            let node = nodes.at(self.node);
            let entries = entries(&node);
            let (mut near, mut link, mut chosen, mut met) = (f32::INFINITY, 0, 0, 0);
            for slot in 0..4 {
                let bit = self.open as u32 & 1 << slot;
                met |= if entries[slot] < f32::INFINITY { bit } else { 0 };
                if bit != 0 && entries[slot] < near {
                    (near, link, chosen) = (entries[slot], node.links[slot], bit);
                }
            }
            self.open = self.open & !15 | u64::from(met ^ chosen);
            if link >= LEAF {
                return Leaf::at(link, R::of(near.into()));
            }
            if chosen != 0 {
                (self.node, self.open) = (link, self.open << 4 | 15);
            }
        }
        Leaf::END
    }
}

/// Lists the leaves that a ray meets. In each node it takes the nearest box first, so a later leaf
/// is seldom nearer than an earlier one, but can be.
#[derive(Clone, Copy, Debug)]
pub struct RayWalk<R> {
    slabs: Slabs,
    trail: Trail,
    precision: PhantomData<R>,
}

impl<R: Real> RayWalk<R> {
    /// A walk of the tree at `root`. Distances are in units of the length of `direction`.
    #[inline(always)]
    pub fn new(root: u32, origin: Vector3<R>, direction: Vector3<R>) -> Self {
        let slabs = Slabs::new(cast(origin), cast(direction));
        Self { slabs, trail: Trail::new(root), precision: PhantomData }
    }

    /// The next leaf that the ray is in between 0 and `limit`, which may shrink from call to call.
    #[inline(always)]
    pub fn next(&mut self, nodes: View<'_, Node>, limit: R) -> Leaf<R> {
        // Adding zero makes -0 the same as 0.
        let (slabs, limit) = (self.slabs, limit.to_f64() as f32 + 0.0);
        self.trail.next(
            nodes,
            #[inline(always)]
            |node| slabs.entries(node, limit),
        )
    }
}

/// Lists the leaves that are near a point.
#[derive(Clone, Copy, Debug)]
pub struct PointWalk {
    point: Vector3<f32>,
    reach: f32,
    trail: Trail,
}

impl PointWalk {
    /// A walk of the leaves under `root` that come within `reach` of `point` along every axis.
    #[inline(always)]
    pub fn new<R: Real>(root: u32, point: Vector3<R>, reach: R) -> Self {
        let (point, reach) = (cast::<R, f32>(point), reach.to_f64() as f32);
        let reach = Real::mul_add(MARGIN, largest(point) + reach, reach);
        Self { point, reach, trail: Trail::new(root) }
    }

    /// The next such leaf.
    #[inline(always)]
    pub fn next(&mut self, nodes: View<'_, Node>) -> Leaf {
        let Self { point, reach, .. } = *self;
        self.trail.next(
            nodes,
            #[inline(always)]
            |node| {
                let mut entries = [0.0; 4];
                for slot in 0..4 {
                    for axis in 0..3 {
                        let span = node.spans[axis][slot];
                        let apart = (point[axis] - node.origin[axis] - span.centre()).abs();
                        let touches = apart <= span.half_size() + reach;
                        entries[slot] = if touches { entries[slot] } else { f32::INFINITY };
                    }
                }
                entries
            },
        )
    }
}
