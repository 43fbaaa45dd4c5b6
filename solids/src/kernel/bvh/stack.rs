//! The boxes that a ray's walk leaves for later, so that it reads each node once.

use navray_core::Record;
use navray_geometry::flat::NONE;

use super::node::{MAX_DEPTH, Node};

/// A box that is left for later.
#[repr(C, align(8))]
#[derive(Clone, Copy, Debug, Record)]
struct Deferred {
    near: f32,
    link: u32,
}

/// The boxes that a walk leaves for later: at most three on each level of a tree. Keep one
/// for each thread, in a variable of its own, since a GPU holds in memory whatever contains it.
#[derive(Clone, Debug)]
pub struct Stack<const LEN: usize = { 3 * MAX_DEPTH as usize }>([Deferred; LEN]);

impl<const LEN: usize> Default for Stack<LEN> {
    #[inline(always)]
    fn default() -> Self {
        Self([Deferred { near: 0.0, link: 0 }; LEN])
    }
}

impl<const LEN: usize> Stack<LEN> {
    /// The bits of an entry, for a walk that pauses.
    #[doc(hidden)]
    #[inline(always)]
    pub fn entry(&mut self, index: u32) -> &mut u64 {
        navray_core::bytemuck::cast_mut(&mut self.0[(index as usize).min(LEN - 1)])
    }

    /// Returns the link of the nearest box that has an entry, or [`NONE`], and pushes the others.
    #[inline(always)]
    pub(crate) fn descend(&mut self, depth: &mut u32, node: &Node, entries: [f32; 4]) -> u32 {
        let mut boxes = [Deferred { near: 0.0, link: 0 }; 4];
        for slot in 0..4 {
            boxes[slot] = Deferred { near: entries[slot], link: node.links[slot] };
        }
        for (first, second) in [(0, 1), (2, 3), (0, 2), (1, 3), (1, 2)] {
            let (a, b) = (boxes[first], boxes[second]);
            (boxes[first], boxes[second]) = if b.near < a.near { (b, a) } else { (a, b) };
        }
        for slot in [3, 2, 1] {
            // A CPU would often guess this branch wrong, and a GPU would waste the store.
            let is_met = boxes[slot].near < f32::INFINITY;
            if is_met || !cfg!(target_arch = "nvptx64") {
                self.0[(*depth as usize).min(LEN - 1)] = boxes[slot];
            }
            *depth += u32::from(is_met);
        }
        if boxes[0].near < f32::INFINITY { boxes[0].link } else { NONE }
    }

    /// Pops up to the latest box that is still within `limit`, and returns its link or [`NONE`].
    #[inline(always)]
    pub(crate) fn resume(&self, depth: &mut u32, limit: f32) -> u32 {
        let mut next = NONE;
        while next == NONE && *depth > 0 {
            *depth -= 1;
            let Deferred { near, link } = self.0[(*depth as usize).min(LEN - 1)];
            next = if near <= limit { link } else { NONE };
        }
        next
    }
}
