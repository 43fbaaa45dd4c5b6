//! The slots for photons that the threads of a GPU's block share.
//!
//! Each lane of a warp has its own slots, and for each key a stack of them, which it shares with
//! the same lane of the block's other warps. The stacks need no lock (Treiber, IBM report RJ 5118,
//! 1986), so no warp ever waits for a slow one.

use navray_core::DeviceCopy;
use navray_core::warp::{self, BlockArray, fence_in_block};
use navray_solids::NONE;

use super::key::{self, EMPTY};
use crate::kernel::transport::lanes::{LANES, ballot, of_lane};

/// The top of a stack has its slot in these bits. The others count its changes, so that a thread
/// cannot take a slot that has left and come back for one that stayed.
const SLOT_BITS: u32 = u8::MAX as u32;
const BOTTOM: u32 = SLOT_BITS;
/// The most slots of a lane. Half as many are 5 to 15% slower in LEGEND and SBND.
pub(crate) const MOST_DEPTH: u32 = BOTTOM;

/// After the number of slots with each key come the key that the block is working on, and whether
/// no new photon is left.
const CURRENT: u32 = key::COUNT;
const IS_CLOSED: u32 = CURRENT + 1;
/// About a microsecond of reading one word, which takes little from the warps that have work.
const POLLS: u32 = 32;

const _: () = assert!(key::COUNT <= 1 << 8 && key::COUNT.is_multiple_of(warp::LANES));

/// The size of each block's pool.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub(crate) struct PoolSize {
    /// The lanes of a warp that take photons. With fewer, a small launch keeps more warps busy.
    pub width: u32,
    /// The slots of each of them, from 1 to [`MOST_DEPTH`].
    pub depth: u32,
}

impl PoolSize {
    #[inline(always)]
    pub fn slots(self) -> u32 {
        self.width * self.depth
    }
}

/// One thread's access to its block's pool.
pub(super) struct Pool {
    tops: BlockArray<u32, { (key::COUNT * LANES) as usize }>,
    below: BlockArray<u8, { (MOST_DEPTH * LANES) as usize }>,
    counts: BlockArray<u32, { IS_CLOSED as usize + 1 }>,
    size: PoolSize,
    lane: u32,
}

impl Pool {
    /// An empty one. All the threads of the block must call this.
    #[inline(always)]
    pub fn new(size: PoolSize, lane: u32) -> Self {
        let tops = BlockArray::<u32, _>::new(|index| {
            if index.wrapping_sub(EMPTY * LANES) < size.width { size.depth - 1 } else { BOTTOM }
        });
        let below = BlockArray::<u8, _>::new(|index| ((index / LANES) as u8).wrapping_sub(1));
        let counts = BlockArray::<u32, _>::new(|key| if key == EMPTY { size.slots() } else { 0 });
        Self { tops, below, counts, size, lane }
    }

    /// The key that a warp should take up, or [`NONE`] if there is no work. All its lanes must call this.
    ///
    /// These kernels wait mostly for instructions, so all warps keep to one key until it runs low,
    /// and then take the commonest. A rare key thus waits until it fills a warp.
    #[inline(always)]
    pub fn choose(&self) -> u32 {
        let is_closed = self.counts.at(IS_CLOSED) != 0;
        let current = of_lane(self.counts.at(CURRENT), 0);
        if ballot(2 * self.waiting(current, is_closed) >= self.size.width) != 0 {
            return current;
        }
        let mut best = 0;
        for round in 0..key::COUNT / LANES {
            let key = round * LANES + self.lane;
            best = best.max(self.waiting(key, is_closed) << 8 | key);
        }
        for round in 0..LANES.ilog2() {
            best = best.max(of_lane(best, self.lane ^ 1 << round));
        }
        if best >> 8 == 0 {
            return NONE;
        }
        self.counts.set(CURRENT, best & 0xFF);
        best & 0xFF
    }

    #[inline(always)]
    fn waiting(&self, key: u32, is_closed: bool) -> u32 {
        // A count lags behind its stacks, and may be below zero for a moment.
        let count = (self.counts.at(key) as i32).max(0) as u32;
        if is_closed && key == EMPTY { 0 } else { count }
    }

    /// Waits a moment, and tells whether the block is done. The whole warp must call this.
    #[inline(always)]
    pub fn is_drained(&self) -> bool {
        for _ in 0..POLLS {
            let is_closed = self.counts.at(IS_CLOSED) != 0;
            if ballot(is_closed && self.counts.at(EMPTY) == self.size.slots()) != 0 {
                return true;
            }
        }
        false
    }

    /// Says that no new photon is left.
    #[inline(always)]
    pub fn close(&self) {
        self.counts.set(IS_CLOSED, 1);
    }

    /// Takes one of this lane's slots with `key`, or gives [`NONE`].
    #[inline(always)]
    pub fn pop(&self, key: u32) -> u32 {
        let stack = key * LANES + self.lane;
        let slot = loop {
            let top = self.tops.at(stack);
            let slot = top & SLOT_BITS;
            if slot == BOTTOM {
                break NONE;
            }
            let below = self.below.at(slot * LANES + self.lane);
            if self.tops.replace(stack, top, successor(top, below.into())) {
                break slot;
            }
        };
        if slot != NONE {
            self.counts.add(key, -1);
        }
        fence_in_block();
        slot
    }

    /// Files a slot under `key`. Whoever takes it sees all that this thread has written.
    #[inline(always)]
    pub fn push(&self, key: u32, slot: u32) {
        let stack = key * LANES + self.lane;
        loop {
            let top = self.tops.at(stack);
            self.below.set(slot * LANES + self.lane, top as u8);
            fence_in_block();
            if self.tops.replace(stack, top, successor(top, slot)) {
                break;
            }
        }
        self.counts.add(key, 1);
    }
}

#[inline(always)]
fn successor(top: u32, slot: u32) -> u32 {
    (top | SLOT_BITS).wrapping_add(1) | slot
}
