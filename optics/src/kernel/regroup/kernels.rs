//! The kernel, and the loop in which a warp takes one group after another.

use navray_core::{DeviceCopy, Kernel, Precision, Real, ViewMut, warp};
use navray_solids::NONE;
use navray_solids::bvh::Stack;
use navray_solids::tree::WorldView;

use super::key::{EMPTY, IN_BULK};
use super::pool::{Pool, PoolSize};
use super::stages::Ticket;
use crate::kernel::transport::kernels::{Transport, has_rough_kernels};
use crate::kernel::transport::lanes::{ballot, of_lane};

kernels! {
    regroup_in_world<R> = Regroup<'_, R, false, false, false, false>;
    regroup_in_rough_world<R> = Regroup<'_, R, false, false, false, true>;
    regroup_in_any_world<R> = Regroup<'_, R, true, false, false, true>;
    regroup_in_rough_layers<R> = Regroup<'_, R, true, true, false, true>;
    regroup_in_layers<R> = Regroup<'_, R, true, true, true, true>;
}

/// A warp that finds nothing this often leaves the rest to the others, so a thread that has
/// panicked with a slot cannot make it wait for ever.
const MOST_IDLE: u32 = 1 << 15;

/// Does the work of [`Transport`], and is built only for a GPU.
/// `SOLIDS` and `THIN` are those of [`WorldView`]. Its launch has one block for each pool.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub(crate) struct Regroup<
    'a,
    R: Real,
    const SOLIDS: bool,
    const THIN: bool,
    const RARE: bool,
    const ROUGH: bool,
> {
    pub transport: Transport<'a, R, WorldView<'a, R, SOLIDS, THIN>, RARE, ROUGH>,
    /// One for each slot of each block. These two need not be cleared.
    pub tickets: ViewMut<'a, Ticket>,
    /// [`SAVED_ENTRIES`](super::stages::SAVED_ENTRIES) for each slot.
    pub stacks: ViewMut<'a, u64>,
    pub size: PoolSize,
}

impl<R: Real, const SOLIDS: bool, const THIN: bool, const RARE: bool, const ROUGH: bool> Kernel
    for Regroup<'_, R, SOLIDS, THIN, RARE, ROUGH>
{
    /// With any solid tested in `f64`, 255 registers a thread are a fifth faster than 128.
    const BLOCK_THREADS: u32 =
        if THIN || matches!(R::PRECISION, Precision::Double) { 256 } else { 512 };
    const PORTABLE: bool = false;

    #[inline(always)]
    fn run(&self, index: u32) {
        if const { cfg!(target_arch = "nvptx64") && (RARE || has_rough_kernels::<R>()) } {
            self.work(index / Self::BLOCK_THREADS, index % warp::LANES);
        } else {
            unreachable!("this kernel is not built for this device and precision");
        }
    }
}

impl<R: Real, const SOLIDS: bool, const THIN: bool, const RARE: bool, const ROUGH: bool>
    Regroup<'_, R, SOLIDS, THIN, RARE, ROUGH>
{
    /// One thread's part.
    #[inline(always)]
    pub(super) fn work(&self, block: u32, lane: u32) {
        let (pool, mut stack, mut idle) = (Pool::new(self.size, lane), Stack::default(), 0);
        while idle < MOST_IDLE {
            let key = pool.choose();
            let slot = if key == NONE { NONE } else { pool.pop(key) };
            let lanes = ballot(slot != NONE);
            if lanes == 0 {
                if key == NONE && pool.is_drained() {
                    return;
                }
                idle += 1;
                continue;
            }
            idle = 0;
            let row = if key == EMPTY { self.take_rows(&pool, lanes, lane) } else { NONE };
            let mut next = EMPTY;
            if slot != NONE {
                let place = block * self.size.slots() + slot * self.size.width + lane;
                if key == EMPTY {
                    self.tickets.set(place, Ticket::new(row));
                }
                next = if key < IN_BULK {
                    self.trace(place, &mut stack)
                } else {
                    self.finish(place, &mut stack, key != IN_BULK)
                };
            }
            // The lanes file their slots together, and are together again for the next choice.
            ballot(true);
            if slot != NONE {
                pool.push(next, slot);
            }
            ballot(true);
        }
    }

    /// A new row for each of these lanes; it may be past the end. The whole warp must call this.
    #[inline(always)]
    fn take_rows(&self, pool: &Pool, lanes: u32, lane: u32) -> u32 {
        let (leader, mut first) = (lanes.trailing_zeros(), 0);
        if lane == leader {
            first = self.transport.taken.fetch_add(0, lanes.count_ones());
            if first + lanes.count_ones() >= self.transport.photons.len() {
                pool.close();
            }
        }
        of_lane(first, leader) + (lanes & ((1 << lane) - 1)).count_ones()
    }
}
