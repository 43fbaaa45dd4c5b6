//! One tree, for searches on the host.

use navray_core::View;
use navray_core::algebra::Vector3;
use navray_geometry::flat::NONE;

use super::forest::{Forest, Tree};
use crate::kernel::bounds::Bounds;
use crate::kernel::bvh::node::{LEAF, Leaf};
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
        let mut pending = Vec::from_iter(Some(self.tree.root).filter(|&root| root != NONE));
        let leaves = std::iter::from_fn(move || {
            loop {
                let link = pending.pop()?;
                if link >= LEAF {
                    return Some(Leaf::at(link, 0.0_f32));
                }
                let children = self.forest.nodes()[link as usize].children();
                let met = children.filter(|child| !child.1.intersection(bounds).is_empty());
                pending.extend(met.map(|child| child.0));
            }
        });
        leaves.flat_map(|leaf| self.items(leaf.first, leaf.count))
    }

    /// The items whose boxes meet the line from `from` to `from` + `way`.
    pub fn along(&self, from: Vector3<f64>, way: Vector3<f64>) -> impl Iterator<Item = usize> {
        let mut walk = RayWalk::new(self.tree.root, from, way);
        let leaves = std::iter::repeat_with(move || walk.next(View::new(self.forest.nodes()), 1.0));
        leaves.take_while(|leaf| leaf.count > 0).flat_map(|leaf| self.items(leaf.first, leaf.count))
    }
}
