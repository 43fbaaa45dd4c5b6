//! One tree, for searches on the host.

use navray_core::View;
use navray_core::algebra::Vector3;

use super::forest::{Forest, Tree};
use crate::kernel::bounds::Bounds;
use crate::kernel::bvh::stack::Stack;
use crate::kernel::bvh::walk::RayWalk;

/// Finds items by their boxes. It may list one too many, but never one too few.
pub(crate) struct BoxTree {
    forest: Forest,
    tree: Tree,
}

impl BoxTree {
    pub fn new(boxes: &[Bounds]) -> Self {
        let mut forest = Forest::default();
        let tree = forest.add(boxes, 1);
        Self { forest, tree }
    }

    fn items(&self, first: u32, count: u32) -> impl Iterator<Item = usize> {
        self.tree.order[first as usize..][..count as usize].iter().map(|&item| item as usize)
    }

    /// The items whose boxes meet this one.
    pub fn meeting(&self, bounds: Bounds) -> impl Iterator<Item = usize> {
        self.forest
            .meeting(self.tree.root, bounds)
            .flat_map(|leaf| self.items(leaf.first, leaf.count))
    }

    /// The items whose boxes meet the line from `from` to `from` + `way`.
    pub fn along(&self, from: Vector3<f64>, way: Vector3<f64>) -> impl Iterator<Item = usize> {
        let (mut walk, mut stack) = (RayWalk::new(self.tree.root, from, way), Stack::default());
        let nodes = View::new(self.forest.nodes());
        let leaves = std::iter::repeat_with(move || walk.next(nodes, &mut stack, 1.0));
        leaves.take_while(|leaf| leaf.count > 0).flat_map(|leaf| self.items(leaf.first, leaf.count))
    }
}
