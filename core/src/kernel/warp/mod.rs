//! Work that 32 lanes do together: a warp on the GPU, and a loop over arrays on the CPU.
//!
//! A kernel that is launched with [`LANES`] indices for each piece of work asks [`leader`] which
//! piece it has. From there on it is written for the whole warp. Plain variables are the same in
//! every lane; what differs lives in [`Lanes`], and is reached inside closures that take a [`Lane`].
//! Such a closure must not itself use this module's collective operations. On the CPU, a kernel's
//! tests therefore run the very logic that the GPU does.
//!
//! ```
//! use navray_core::warp::{self, Lanes};
//!
//! let squares = Lanes::new(|lane| f64::from(lane.index() * lane.index()));
//! assert_eq!(squares.broadcast(5), 25.0);
//! assert_eq!(warp::ballot(|lane| squares[lane] < 5.0), 0b111);
//! assert_eq!(squares.sum(), 10_416.0);
//! ```

mod block;
#[cfg(target_arch = "nvptx64")]
mod gpu;
mod packed;
mod scratch;

use core::ops::Index;

pub use block::{BlockArray, fence_in_block};
pub use packed::Packed;
pub use scratch::{Scratch, ScratchRow, ScratchWriter};

use bytemuck::Pod;

use crate::kernel::real::Real;

/// The lanes of a warp. A mask has one bit for each, with lane 0 lowest.
pub const LANES: u32 = 32;

/// How many lanes one thread plays.
const PLAYED: usize = if cfg!(target_arch = "nvptx64") { 1 } else { LANES as usize };

/// The number of the warp that a launch's index must run, if any: on the CPU, one index in 32 plays
/// all the lanes. The launch's count and its block size must be multiples of [`LANES`].
#[inline(always)]
pub fn leader(index: u32) -> Option<u32> {
    // The shuffle shows the GPU's compiler that the lanes agree, which makes their branches cheap.
    #[cfg(target_arch = "nvptx64")]
    return Some(gpu::broadcast(index / LANES, 0));
    #[cfg(not(target_arch = "nvptx64"))]
    return index.is_multiple_of(LANES).then_some(index / LANES);
}

/// One lane of a warp.
#[derive(Clone, Copy, Debug)]
pub struct Lane(u32);

impl Lane {
    #[inline(always)]
    fn played(slot: usize) -> Self {
        #[cfg(target_arch = "nvptx64")]
        let slot = slot + gpu::lane() as usize;
        Self(slot as u32)
    }

    #[inline(always)]
    fn slot(self) -> usize {
        self.0 as usize % PLAYED
    }

    /// Its number, from 0 to 31.
    #[inline(always)]
    pub fn index(self) -> u32 {
        self.0
    }

    /// Whether its bit of `mask` is set.
    #[inline(always)]
    pub fn is_in(self, mask: u32) -> bool {
        mask & (1 << self.0) != 0
    }
}

/// Does `work` in every lane.
#[inline(always)]
pub fn each(work: impl Fn(Lane)) {
    for slot in 0..PLAYED {
        work(Lane::played(slot));
    }
}

/// Does `work` in the lanes of `mask`.
#[inline(always)]
pub fn each_in(mask: u32, work: impl Fn(Lane)) {
    visit(mask, work);
}

#[inline(always)]
fn visit(mask: u32, mut work: impl FnMut(Lane)) {
    if PLAYED == 1 {
        if Lane::played(0).is_in(mask) {
            work(Lane::played(0));
        }
        return;
    }
    let mut rest = mask;
    while rest != 0 {
        work(Lane(rest.trailing_zeros()));
        rest &= rest - 1;
    }
}

/// The mask of the lanes in which `test` holds.
#[inline(always)]
pub fn ballot(test: impl Fn(Lane) -> bool) -> u32 {
    #[cfg(target_arch = "nvptx64")]
    return gpu::ballot(test(Lane::played(0)));
    #[cfg(not(target_arch = "nvptx64"))]
    {
        let mut mask = 0;
        for lane in 0..LANES {
            mask |= u32::from(test(Lane(lane))) << lane;
        }
        mask
    }
}

/// Adds 32 values in the order of [`Lanes::sum`]: the upper half onto the lower, five times over.
#[inline(always)]
pub fn ordered_sum<R: Real>(mut values: [R; LANES as usize]) -> R {
    #[inline(always)]
    fn fold<R: Real, const HALF: usize>(values: &mut [R; LANES as usize]) {
        for i in 0..HALF {
            values[i] += values[i + HALF];
        }
    }
    fold::<R, 16>(&mut values);
    fold::<R, 8>(&mut values);
    fold::<R, 4>(&mut values);
    fold::<R, 2>(&mut values);
    values[0] + values[1]
}

/// One value in each lane. Index it with a [`Lane`].
#[derive(Clone, Copy, Debug)]
pub struct Lanes<T>([T; PLAYED]);

impl<T: Copy> Lanes<T> {
    /// The same value in every lane.
    #[inline(always)]
    pub fn splat(value: T) -> Self {
        Self([value; PLAYED])
    }

    /// Changes the values of the lanes in `mask`.
    #[inline(always)]
    pub fn update(&mut self, mask: u32, change: impl Fn(Lane, &mut T)) {
        visit(
            mask,
            #[inline(always)]
            |lane| change(lane, &mut self.0[lane.slot()]),
        );
    }
}

impl<T: Pod> Lanes<T> {
    /// What `value` gives in each lane.
    #[inline(always)]
    pub fn new(value: impl Fn(Lane) -> T) -> Self {
        let mut lanes = Self::splat(T::zeroed());
        for slot in 0..PLAYED {
            lanes.0[slot] = value(Lane::played(slot));
        }
        lanes
    }

    /// The value of lane `source`, modulo 32. It must be made of 4-byte words.
    #[inline(always)]
    pub fn broadcast(&self, source: u32) -> T {
        const { assert!(align_of::<T>() >= 4) };
        #[cfg(target_arch = "nvptx64")]
        return gpu::broadcast(self.0[0], source);
        #[cfg(not(target_arch = "nvptx64"))]
        return self.0[Lane(source).slot()];
    }
}

impl<R: Real> Lanes<R> {
    /// The sum over the lanes, with the same bits on every device.
    #[inline(always)]
    pub fn sum(&self) -> R {
        #[cfg(target_arch = "nvptx64")]
        return (0..5).fold(self.0[0], |sum, round| sum + gpu::exchange(sum, 16 >> round));
        #[cfg(not(target_arch = "nvptx64"))]
        return ordered_sum(self.0);
    }

    /// The [`sum`](Self::sum)s of several, for little more than the price of one. `N` is a power of
    /// two up to 32, and the sum of `all[i]` is in the 32 / `N` lanes from 32 `i` / `N` on.
    #[inline(always)]
    pub fn sums<const N: usize>(all: [Self; N]) -> Self {
        const { assert!(N.is_power_of_two() && N <= LANES as usize) };
        #[cfg(target_arch = "nvptx64")]
        {
            let mut parts = all.map(|lanes| lanes.0[0]);
            for round in 0..5 {
                // Each lane keeps half of its values, and hands its partner the others.
                let (distance, half) = (16 >> round, N >> (round + 1));
                let upper = gpu::lane() & distance != 0;
                for i in 0..half.max(1) {
                    let (low, high) = (parts[i], parts[i + half]);
                    let (kept, given) = if upper { (high, low) } else { (low, high) };
                    parts[i] = kept + gpu::exchange(given, distance);
                }
            }
            Self([parts[0]])
        }
        #[cfg(not(target_arch = "nvptx64"))]
        {
            let mut sums = [R::ZERO; PLAYED];
            for i in 0..N {
                sums[i * PLAYED / N..(i + 1) * PLAYED / N].fill(all[i].sum());
            }
            Self(sums)
        }
    }
}

impl<T> Index<Lane> for Lanes<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, lane: Lane) -> &T {
        &self.0[lane.slot()]
    }
}

/// Waits for every other thread of a GPU's block to call this or to end, and tells whether `holds` in
/// any. On the CPU each index is a block by itself, so results must not depend on the others.
#[inline(always)]
pub fn any_in_block(holds: bool) -> bool {
    #[cfg(target_arch = "nvptx64")]
    return gpu::any_in_block(holds);
    #[cfg(not(target_arch = "nvptx64"))]
    return holds;
}
