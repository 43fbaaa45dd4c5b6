//! The walk of a ray through a tree, and that of a point.

use navray_core::algebra::{Vector3, cast};
use navray_core::{Real, View};
use navray_geometry::flat::NONE;

use super::node::{LEAF, Leaf, MARGIN, Node, Slabs, largest};
use super::stack::Stack;

/// Lists the leaves that a ray meets. In each node it takes the nearest box first, so a later leaf
/// is seldom nearer than an earlier one, but can be.
///
/// Daughters, tessellated solids and mesh scenes all use it to find a ray's first hit.
#[derive(Clone, Copy, Debug)]
pub struct RayWalk {
    pub(crate) slabs: Slabs,
    /// What comes next: a node, a leaf, or [`NONE`] for whatever the stack has.
    pub(crate) link: u32,
    pub(crate) depth: u32,
    /// How many nodes it has tested.
    pub(crate) visits: u32,
}

impl RayWalk {
    /// A walk of the tree at `root`. Distances are in units of the length of `direction`.
    #[inline(always)]
    pub fn new<R: Real>(root: u32, origin: Vector3<R>, direction: Vector3<R>) -> Self {
        Self::along(root, Slabs::new(cast(origin), cast(direction)))
    }

    #[inline(always)]
    pub(crate) fn along(root: u32, slabs: Slabs) -> Self {
        Self { slabs, link: root, depth: 0, visits: 0 }
    }

    /// The next leaf that the ray is in between 0 and `limit`, which may shrink from call to call.
    #[inline(always)]
    pub fn next<R: Real>(&mut self, nodes: View<'_, Node>, stack: &mut Stack, limit: R) -> Leaf {
        // Adding zero makes -0 the same as 0.
        let limit = limit.to_f64() as f32 + 0.0;
        loop {
            if self.link == NONE {
                self.resume(stack, limit);
            }
            if self.link >= LEAF {
                let link = core::mem::replace(&mut self.link, NONE);
                return if link == NONE { Leaf::END } else { Leaf::at(link) };
            }
            self.descend(nodes, stack, limit);
        }
    }

    /// Goes to the present node's nearest box that the ray meets, and leaves the others for later.
    #[inline(always)]
    pub(crate) fn descend<const LEN: usize>(
        &mut self,
        nodes: View<'_, Node>,
        stack: &mut Stack<LEN>,
        limit: f32,
    ) {
        let node = nodes.at(self.link);
        self.link = stack.descend(&mut self.depth, &node, self.slabs.entries(&node, limit));
        self.visits += 1;
    }

    /// Takes up the latest box that was left for later and is still within `limit`.
    #[inline(always)]
    pub(crate) fn resume<const LEN: usize>(&mut self, stack: &Stack<LEN>, limit: f32) {
        self.link = stack.resume(&mut self.depth, limit);
    }
}

/// Lists the leaves that are near a point. Their order does not matter, so it needs no stack.
#[derive(Clone, Copy, Debug)]
pub struct PointWalk {
    point: Vector3<f32>,
    reach: Vector3<f32>,
    /// The root, until that has been tested.
    link: u32,
    node: u32,
    /// A bit for each box that is near and not yet visited: the lowest four for this node, the next
    /// four for its parent, and so on.
    open: u64,
    /// How many nodes it has tested.
    pub(crate) visits: u32,
}

impl PointWalk {
    /// A walk of the leaves under `root` that come within `reach` of `point` along every axis.
    #[inline(always)]
    pub fn new<R: Real>(root: u32, point: Vector3<R>, reach: R) -> Self {
        Self::around(root, point, Vector3::new(reach, reach, reach))
    }

    /// The same with a reach for each axis.
    #[inline(always)]
    pub(crate) fn around<R: Real>(root: u32, point: Vector3<R>, reach: Vector3<R>) -> Self {
        let (point, reach) = (cast::<R, f32>(point), cast::<R, f32>(reach));
        let margin = MARGIN * (largest(point) + largest(reach));
        let reach = Vector3::new(reach.x + margin, reach.y + margin, reach.z + margin);
        Self { point, reach, link: root, node: NONE, open: 0, visits: 0 }
    }

    /// The next such leaf.
    #[inline(always)]
    pub fn next(&mut self, nodes: View<'_, Node>) -> Leaf {
        let mut link = core::mem::replace(&mut self.link, NONE);
        loop {
            if link == NONE {
                if self.open == 0 {
                    return Leaf::END;
                }
                while self.open & 15 == 0 {
                    (self.node, self.open) = (nodes.at(self.node).parent, self.open >> 4);
                }
                link = nodes.at(self.node).first_link_of(self.open as u32);
                self.open &= self.open - 1;
            }
            if link >= LEAF {
                return Leaf::at(link);
            }
            let near = nodes.at(link).boxes_near(self.point, self.reach);
            (self.node, self.open, link) = (link, self.open << 4 | u64::from(near), NONE);
            self.visits += 1;
        }
    }
}
