//! Builds trees into one array of nodes.

use navray_core::View;
use navray_geometry::flat::NONE;

use super::binary::{BinaryTree, Fork};
use super::split::Item;
use crate::kernel::bounds::Bounds;
use crate::kernel::bvh::node::{FIRST_BITS, LEAF, Leaf, MAX_DEPTH, Node};
use crate::kernel::bvh::walk::PointWalk;

/// No tree holds more items.
pub(crate) const MAX_ITEMS: usize = (1 << FIRST_BITS) - 1;

/// Trees that share one array of nodes.
#[derive(Clone, Debug, Default)]
pub struct Forest {
    nodes: Vec<Node>,
}

/// One tree of a [`Forest`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tree {
    /// Where walks begin; [`NONE`] for a tree of nothing, which can be walked too.
    pub root: u32,
    /// The index of each item, in the order that leaves refer to.
    pub order: Vec<u32>,
}

impl Forest {
    /// Adds a tree of these items, with at most `max_leaf_items` (1 to 16) in a leaf. Those with
    /// empty boxes come last in the order, and are in no leaf.
    ///
    /// # Panics
    /// If there are more items than a link can number.
    pub fn add(&mut self, items: &[Bounds], max_leaf_items: u32) -> Tree {
        assert!(items.len() <= MAX_ITEMS, "a tree holds at most {MAX_ITEMS} items");
        let (empty, filled): (Vec<u32>, Vec<u32>) =
            (0..items.len() as u32).partition(|&index| items[index as usize].is_empty());
        let mut items: Vec<_> =
            filled.into_iter().map(|index| Item::new(index, items[index as usize])).collect();
        if items.is_empty() {
            return Tree { root: NONE, order: empty };
        }
        let binary = BinaryTree::new(&mut items, max_leaf_items.clamp(1, 16) as usize);
        let root = self.add_node(&binary, binary.root(), NONE, MAX_DEPTH);
        Tree { root, order: items.iter().map(|item| item.index).chain(empty).collect() }
    }

    /// Makes each leaf of the last tree, which has one item, refer to `numbers[position]` instead.
    pub(crate) fn renumber_last(&mut self, root: u32, numbers: &[u32]) {
        let links = self.nodes.iter_mut().skip(root as usize).flat_map(|node| &mut node.links);
        for link in links.filter(|link| (LEAF..NONE).contains(link)) {
            *link = LEAF | numbers[(*link - LEAF) as usize];
        }
    }

    /// The leaves of one tree whose boxes meet this one.
    pub(crate) fn meeting(&self, root: u32, bounds: Bounds) -> impl Iterator<Item = Leaf> {
        let root = if bounds.is_empty() { NONE } else { root };
        let mut walk = PointWalk::around(root, bounds.centre(), bounds.size() / 2.0);
        let leaves = std::iter::repeat_with(move || walk.next(View::new(&self.nodes)));
        leaves.take_while(|leaf| leaf.count > 0)
    }

    /// The nodes of all trees.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// Adds a subtree of at most `levels` levels.
    fn add_node(&mut self, binary: &BinaryTree, fork: &Fork, parent: u32, levels: u32) -> u32 {
        let index = self.nodes.len();
        let children = binary.children(fork, levels);
        self.nodes.push(Node::new(children.iter().map(|child| child.bounds), parent));
        for (slot, child) in children.into_iter().enumerate() {
            let link = if child.is_leaf {
                LEAF | (child.items.len() as u32 - 1) << FIRST_BITS | child.items.start
            } else {
                self.add_node(binary, child, index as u32, levels - 1)
            };
            self.nodes[index].links[slot] = link;
        }
        index as u32
    }
}
