//! Builds trees from the top down.

use std::ops::Range;

use super::node::{FIRST_BITS, LEAF, MARGIN, MAX_DEPTH, Node};
use super::split::{self, Item};
use crate::{Bounds, NONE};

/// No tree holds more items.
pub const MAX_ITEMS: usize = (1 << FIRST_BITS) - 1;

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
    /// If there are more than [`MAX_ITEMS`].
    pub fn add(&mut self, items: &[Bounds], max_leaf_items: u32) -> Tree {
        assert!(items.len() <= MAX_ITEMS, "a tree holds at most {MAX_ITEMS} items");
        let (empty, filled): (Vec<u32>, Vec<u32>) =
            (0..items.len() as u32).partition(|&index| items[index as usize].is_empty());
        let items = filled.into_iter().map(|index| Item::new(index, items[index as usize]));
        let mut builder = Builder {
            nodes: &mut self.nodes,
            items: items.collect(),
            max_leaf_items: max_leaf_items.clamp(1, 16) as usize,
        };
        let all = builder.group(0..builder.items.len());
        let root = if all.range.is_empty() { NONE } else { builder.node(all, NONE, MAX_DEPTH) };
        Tree { root, order: builder.items.iter().map(|item| item.index).chain(empty).collect() }
    }

    /// The nodes of all trees.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }
}

struct Group {
    range: Range<usize>,
    bounds: Bounds,
}

struct Builder<'a> {
    nodes: &'a mut Vec<Node>,
    items: Vec<Item>,
    max_leaf_items: usize,
}

impl Builder<'_> {
    fn group(&self, range: Range<usize>) -> Group {
        let boxes = self.items[range.clone()].iter().map(|item| item.bounds);
        Group { bounds: boxes.fold(Bounds::EMPTY, Bounds::union), range }
    }

    /// Adds a subtree of at most `levels` levels, for at most 4^`levels` items.
    fn node(&mut self, all: Group, parent: u32, levels: u32) -> u32 {
        let index = self.nodes.len();
        self.nodes.push(Node {
            centres: [[0.0; 4]; 3],
            half_sizes: [[-f32::INFINITY; 4]; 3],
            links: [NONE; 4],
            parent,
            padding: [0; 3],
        });
        let must_balance = all.range.len() > 1 << (2 * (levels - 1));
        for (slot, group) in self.quarter(all, must_balance).into_iter().enumerate() {
            let margin = f64::from(MARGIN) * group.bounds.reach() + 1e-30;
            let bounds = group.bounds.grown(margin);
            let (first, count) = (group.range.start, group.range.len());
            let link = if count <= self.max_leaf_items {
                LEAF | (count as u32 - 1) << FIRST_BITS | first as u32
            } else {
                self.node(group, index as u32, levels - 1)
            };
            let node = &mut self.nodes[index];
            node.links[slot] = link;
            for axis in 0..3 {
                node.centres[axis][slot] = bounds.centre()[axis] as f32;
                node.half_sizes[axis][slot] = (bounds.size()[axis] / 2.0) as f32;
            }
        }
        index as u32
    }

    /// Divides a group into four, or into single items if it has fewer.
    fn quarter(&mut self, all: Group, evenly: bool) -> Vec<Group> {
        let mut groups = vec![all];
        while groups.len() < 4 {
            let urgency = |group: &Group| {
                let count = group.range.len();
                let size = if evenly { count as f64 } else { split::half_area(group.bounds) };
                (count > self.max_leaf_items, count > 1, size.to_bits())
            };
            let next = (0..groups.len()).max_by_key(|&slot| urgency(&groups[slot])).unwrap_or(0);
            let Range { start, end } = groups[next].range;
            if end - start == 1 {
                break;
            }
            let items = &mut self.items[start..end];
            let middle = start + if evenly { split::in_half(items) } else { split::by_area(items) };
            groups[next] = self.group(start..middle);
            groups.insert(next + 1, self.group(middle..end));
        }
        groups
    }
}
