//! Lists the daughters of a volume whose boxes a line or a point meets. One may come twice.

use navray_core::algebra::{Vector3, cast, dot, norm_l1};
use navray_core::{DeviceCopy, Real, View};
use navray_geometry::flat::NONE;

use super::records::TurnedTree;
use crate::kernel::bvh::node::{LEAF, MARGIN, Node, Slabs};
use crate::kernel::bvh::stack::Stack;
use crate::kernel::bvh::walk::{PointWalk, RayWalk};

/// The trees over all volumes' daughters.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub(crate) struct Trees<'a> {
    pub nodes: View<'a, Node>,
    pub turned: View<'a, TurnedTree>,
}

impl TurnedTree {
    #[inline(always)]
    fn turn(&self, vector: Vector3<f32>) -> Vector3<f32> {
        let [x, y, z] = self.rows;
        Vector3::new(dot(x, vector), dot(y, vector), dot(z, vector))
    }
}

/// The root of a volume's plain tree and the link to its first turned one; either is [`NONE`].
#[inline(always)]
fn plain_and_turned(trees: u32) -> (u32, u32) {
    if trees < LEAF { (trees, NONE) } else { (NONE, trees) }
}

pub(crate) struct DaughtersAlong {
    walk: RayWalk,
    line: [Vector3<f32>; 2],
    /// The turned tree that it is in, or [`NONE`].
    tree: u32,
    next_tree: u32,
}

impl DaughtersAlong {
    /// The line is in the volume's frame.
    #[inline(always)]
    pub fn new<R: Real>(trees: u32, origin: Vector3<R>, direction: Vector3<R>) -> Self {
        let (root, next_tree) = plain_and_turned(trees);
        let line = [cast(origin), cast(direction)];
        Self { walk: RayWalk::new(root, line[0], line[1]), line, tree: NONE, next_tree }
    }

    /// The place of the next one within `limit`, or [`NONE`].
    #[inline(always)]
    pub fn next<R: Real>(&mut self, trees: Trees<'_>, stack: &mut Stack, limit: R) -> u32 {
        loop {
            let leaf = self.walk.next(trees.nodes, stack, limit);
            if leaf.count > 0 {
                return leaf.first;
            }
            if self.next_tree == NONE {
                return NONE;
            }
            self.enter(trees, self.next_tree);
        }
    }

    #[inline(always)]
    fn enter(&mut self, trees: Trees<'_>, link: u32) {
        let (tree, [origin, direction]) = (trees.turned.at(link - LEAF), self.line);
        // Turning rounds the line once more.
        let margin = 2.0 * MARGIN * norm_l1(origin);
        self.walk.slabs = Slabs::with_margin(tree.turn(origin), tree.turn(direction), margin);
        (self.walk.link, self.tree, self.next_tree) = (tree.root, link, tree.next);
    }

    /// Its tree and the entries of its stack, which say where it is after [`next`](Self::next).
    #[inline(always)]
    pub fn bookmark(&self) -> (u32, u32) {
        (self.tree, self.walk.depth)
    }

    /// Takes a new walk to the bookmark of an earlier one along the same line.
    #[inline(always)]
    pub fn go_back_to(&mut self, trees: Trees<'_>, (tree, depth): (u32, u32)) {
        if tree != NONE {
            self.enter(trees, tree);
        }
        (self.walk.link, self.walk.depth) = (NONE, depth);
    }

    /// How many nodes it has tested.
    #[inline(always)]
    pub fn visits(&self) -> u32 {
        self.walk.visits
    }
}

pub(crate) struct DaughtersNear {
    walk: PointWalk,
    point: Vector3<f32>,
    reach: f32,
    next_tree: u32,
}

impl DaughtersNear {
    /// Those within `reach` of a point in the volume's frame.
    #[inline(always)]
    pub fn new<R: Real>(trees: u32, point: Vector3<R>, reach: R) -> Self {
        let (root, next_tree) = plain_and_turned(trees);
        let (point, reach) = (cast(point), reach.to_f64() as f32);
        Self { walk: PointWalk::new(root, point, reach), point, reach, next_tree }
    }

    /// The one at this place alone.
    #[inline(always)]
    pub fn only(place: u32) -> Self {
        let point = Vector3::new(0.0, 0.0, 0.0);
        Self { walk: PointWalk::new(LEAF | place, point, 0.0), point, reach: 0.0, next_tree: NONE }
    }

    /// The place of the next one, or [`NONE`].
    #[inline(always)]
    pub fn next(&mut self, trees: Trees<'_>) -> u32 {
        loop {
            let leaf = self.walk.next(trees.nodes);
            if leaf.count > 0 {
                return leaf.first;
            }
            if self.next_tree == NONE {
                return NONE;
            }
            let (tree, visits) = (trees.turned.at(self.next_tree - LEAF), self.walk.visits);
            let reach = Real::mul_add(MARGIN, norm_l1(self.point), self.reach);
            self.walk = PointWalk::new(tree.root, tree.turn(self.point), reach);
            (self.walk.visits, self.next_tree) = (visits, tree.next);
        }
    }

    /// How many nodes it has tested.
    #[inline(always)]
    pub fn visits(&self) -> u32 {
        self.walk.visits
    }
}
