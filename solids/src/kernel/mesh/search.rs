//! The `f32` search of both levels of trees, for the few triangles that may be a ray's first.

use navray_core::Real;
use navray_core::algebra::{Vector3, cast, dot, norm_l1};
use navray_geometry::flat::NONE;

use super::AssemblyView;
use super::records::UpperLeaf;
use super::screen::RoughRay;
use crate::kernel::bvh::node::{LEAF, Leaf, MAX_DEPTH, Slabs};
use crate::kernel::bvh::stack::Stack;
use crate::kernel::bvh::walk::RayWalk;

/// The most triangles in a leaf.
pub(crate) const LEAF_TRIANGLES: u32 = 2;
/// Each level of either tree leaves at most three boxes for later.
const STACK: usize = 6 * MAX_DEPTH as usize;
const CANDIDATES: usize = 16;

/// A triangle that the ray may hit, no sooner than `near`.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug)]
pub(crate) struct Candidate {
    pub(crate) near: f32,
    pub(crate) instance: u32,
    pub(crate) triangle: u32,
}

/// The arrays for tracing one ray at a time. Clearing it costs about as much as a ray, so keep one for
/// each thread, in a variable of its own: a GPU holds in memory whatever contains it.
#[derive(Clone, Debug)]
pub struct Workspace {
    stack: Stack<STACK>,
    pub(crate) candidates: [Candidate; CANDIDATES],
}

impl Workspace {
    /// A fresh one.
    #[inline(always)]
    pub fn new() -> Self {
        Self {
            stack: Stack::default(),
            candidates: [Candidate { near: 0.0, instance: 0, triangle: 0 }; CANDIDATES],
        }
    }
}

impl Default for Workspace {
    #[inline(always)]
    fn default() -> Self {
        Self::new()
    }
}

/// A search under way.
pub(crate) struct Search {
    origin: Vector3<f64>,
    direction: Vector3<f32>,
    /// The first hit is no further than this.
    pub(crate) limit: f32,
    /// Through both levels of trees, with the ray in the present frame.
    walk: RayWalk,
    /// The depth at which the present mesh was entered, or [`NONE`] in the upper tree.
    floor: u32,
    upper: Slabs,
    local_direction: Vector3<f32>,
    first_triangle: u32,
    instance: u32,
}

impl Search {
    #[inline(always)]
    pub(crate) fn new(root: u32, origin: Vector3<f64>, direction: Vector3<f32>) -> Self {
        let upper = Slabs::new(cast(origin), direction);
        Self {
            origin,
            direction,
            limit: f32::MAX,
            walk: RayWalk::along(root, upper),
            floor: NONE,
            upper,
            local_direction: direction,
            first_triangle: 0,
            instance: NONE,
        }
    }

    #[inline(always)]
    pub(crate) fn restart(&mut self, root: u32) {
        (self.walk, self.limit, self.floor) = (RayWalk::along(root, self.upper), f32::MAX, NONE);
    }

    #[inline(always)]
    pub(crate) fn has_ended(&self) -> bool {
        self.walk.link == NONE
    }

    /// Goes on until it ends or the candidates fill their array, and returns how many there are.
    #[inline(always)]
    pub(crate) fn gather(&mut self, view: &AssemblyView<'_>, workspace: &mut Workspace) -> usize {
        let mut found = 0;
        while !self.has_ended() && found + LEAF_TRIANGLES <= CANDIDATES as u32 {
            if self.walk.link >= LEAF && self.floor == NONE {
                self.enter(view.upper_leaves.at(self.walk.link - LEAF));
            }
            // With two nodes to a round, more of a GPU's lanes reach a leaf at the same time.
            for turn in 0..2 {
                if self.walk.link < LEAF {
                    self.walk.descend(view.nodes, &mut workspace.stack, self.limit);
                }
                if turn == 1
                    && self.walk.link >= LEAF
                    && self.walk.link != NONE
                    && self.floor != NONE
                {
                    found = self.screen(view, workspace, found);
                }
                if self.walk.link == NONE {
                    self.resume(workspace);
                }
            }
        }
        view.counter.add(core::mem::take(&mut self.walk.visits), 0);
        // Sifted first, so that the lanes of a GPU then test theirs at the same time.
        let mut kept = 0;
        for index in 0..found {
            let candidate = workspace.candidates[index as usize % CANDIDATES];
            if !(candidate.near > self.limit) {
                workspace.candidates[kept % CANDIDATES] = candidate;
                kept += 1;
            }
        }
        kept
    }

    #[inline(always)]
    fn enter(&mut self, upper_leaf: UpperLeaf) {
        let [x, y, z] = upper_leaf.inverse;
        let (from_centre, along) = (cast(self.origin - upper_leaf.centre), self.direction);
        let origin = Vector3::new(dot(x, from_centre), dot(y, from_centre), dot(z, from_centre));
        let direction = Vector3::new(dot(x, along), dot(y, along), dot(z, along));
        let slack = Real::mul_add(upper_leaf.slack_rate, norm_l1(origin), upper_leaf.slack);
        self.local_direction = direction;
        self.walk.slabs = Slabs::with_margin(origin, direction, slack);
        (self.walk.link, self.floor) = (upper_leaf.root, self.walk.depth);
        (self.first_triangle, self.instance) = (upper_leaf.first_triangle, upper_leaf.instance);
    }

    #[inline(always)]
    fn screen(
        &mut self,
        view: &AssemblyView<'_>,
        workspace: &mut Workspace,
        mut found: u32,
    ) -> u32 {
        let Leaf { first, count } = Leaf::at(self.walk.link);
        view.counter.add(0, count);
        let first = self.first_triangle + first;
        let ray = RoughRay {
            origin: self.walk.slabs.origin,
            direction: self.local_direction,
            slack: self.walk.slabs.margin,
        };
        // Both are read at once, since a GPU waits far longer for each than it takes to judge one.
        let triangles: [_; LEAF_TRIANGLES as usize] = [first, first + count - 1];
        let screens = [view.screens.at(triangles[0]), view.screens.at(triangles[1])];
        for slot in 0..2 {
            let (triangle, verdict) = (triangles[slot], screens[slot].judge(&ray, self.limit));
            if verdict.possible & (slot < count as usize) {
                workspace.candidates[found as usize % CANDIDATES] =
                    Candidate { near: verdict.near, instance: self.instance, triangle };
                found += 1;
            }
            if verdict.certain {
                self.limit = Real::min(verdict.far, self.limit);
            }
        }
        self.walk.link = NONE;
        found
    }

    /// Takes up the latest box that was left for later and is still within the limit.
    #[inline(always)]
    fn resume(&mut self, workspace: &Workspace) {
        self.walk.resume(&workspace.stack, self.limit);
        // As a signed number, the upper tree's floor is below every depth.
        if (self.walk.depth as i32) < self.floor as i32 {
            self.floor = NONE;
            self.walk.slabs = self.upper;
        }
    }
}
