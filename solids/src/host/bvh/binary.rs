//! A binary tree, and the best way to gather it into nodes of four.
//!
//! The gathering is the dynamic programme of Ylitie, Karras and Laine, "Efficient incoherent ray
//! traversal on GPUs through compressed wide BVHs" (2017).

use std::ops::Range;

use super::split::{self, Item, half_area};
use crate::kernel::bounds::Bounds;
use crate::kernel::bvh::node::MAX_DEPTH;

/// The time to test an item, in units of the time to test a node.
const ITEM_COST: f64 = 0.5;

/// A subtree.
pub(crate) struct Fork {
    pub(crate) items: Range<u32>,
    pub(crate) bounds: Bounds,
    /// Whether it is best left as a leaf, if it has one box.
    pub(crate) is_leaf: bool,
    halves: [u32; 2],
    /// The most splits on the way to an item.
    height: u8,
    /// Its least cost with up to 1, 2 and 3 boxes of a node to itself.
    costs: [f64; 3],
}

pub(crate) struct BinaryTree {
    /// The root is last.
    forks: Vec<Fork>,
    max_leaf_items: usize,
}

impl BinaryTree {
    /// Puts `items`, of which there must be some, in the order of its leaves.
    pub(crate) fn new(items: &mut [Item], max_leaf_items: usize) -> Self {
        let mut tree = Self { forks: Vec::with_capacity(2 * items.len()), max_leaf_items };
        tree.grow(items, 0, 2 * MAX_DEPTH);
        tree
    }

    pub(crate) fn root(&self) -> &Fork {
        &self.forks[self.forks.len() - 1]
    }

    /// Adds a subtree no higher than `height`, for at most 2^`height` items.
    fn grow(&mut self, items: &mut [Item], first: u32, height: u32) -> u32 {
        let count = items.len();
        let mut fork = Fork {
            items: first..first + count as u32,
            bounds: items[0].bounds,
            is_leaf: true,
            halves: [0; 2],
            height: 0,
            costs: [ITEM_COST * half_area(items[0].bounds); 3],
        };
        if count > 1 {
            let must_balance = count > 1 << (height - 1);
            let middle = if must_balance || count == 2 {
                split::in_half(items)
            } else {
                split::by_area(items)
            };
            let (low, high) = items.split_at_mut(middle);
            fork.halves = [
                self.grow(low, first, height - 1),
                self.grow(high, first + middle as u32, height - 1),
            ];
            let [low, high] = self.halves(&fork);
            (fork.bounds, fork.height) =
                (low.bounds.union(high.bounds), low.height.max(high.height) + 1);

            let area = half_area(fork.bounds);
            let (as_leaf, as_node) =
                (area * ITEM_COST * count as f64, area + self.share(&fork, 4).0);
            fork.is_leaf = count <= self.max_leaf_items && as_leaf <= as_node;
            let alone = if fork.is_leaf { as_leaf } else { as_node };
            fork.costs =
                [alone, alone.min(self.share(&fork, 2).0), alone.min(self.share(&fork, 3).0)];
        }
        self.forks.push(fork);
        self.forks.len() as u32 - 1
    }

    fn halves(&self, fork: &Fork) -> [&Fork; 2] {
        fork.halves.map(|index| &self.forks[index as usize])
    }

    /// The least cost of a fork's halves with `boxes` between them, and the first one's share.
    fn share(&self, fork: &Fork, boxes: usize) -> (f64, usize) {
        let [low, high] = self.halves(fork);
        let choices =
            (1..boxes).map(|share| (low.costs[share - 1] + high.costs[boxes - share - 1], share));
        choices.fold((f64::INFINITY, 1), |best, next| if next.0 < best.0 { next } else { best })
    }

    /// The boxes of the node for `fork`, which must be no higher than twice `levels`. Each of them
    /// is then no higher than twice the levels that are left.
    pub(crate) fn children<'a>(&'a self, fork: &'a Fork, levels: u32) -> Vec<&'a Fork> {
        let mut children = Vec::with_capacity(4);
        self.spread(fork, 4, u32::from(fork.height) == 2 * levels, &mut children);
        children
    }

    fn spread<'a>(
        &'a self,
        fork: &'a Fork,
        boxes: usize,
        evenly: bool,
        children: &mut Vec<&'a Fork>,
    ) {
        let is_best_whole = boxes < 4 && !evenly && fork.costs[0] < self.share(fork, boxes).0;
        if boxes == 1 || fork.height == 0 || is_best_whole {
            return children.push(fork);
        }
        let ([low, high], share) =
            (self.halves(fork), if evenly { boxes / 2 } else { self.share(fork, boxes).1 });
        self.spread(low, share, evenly, children);
        self.spread(high, boxes - share, evenly, children);
    }
}
