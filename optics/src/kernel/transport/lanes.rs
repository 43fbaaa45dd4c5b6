//! Votes among the lanes of a warp, for kernels in which a CPU's thread is a warp of one lane.

use navray_core::warp::{self, Lanes};

const ON_GPU: bool = cfg!(target_arch = "nvptx64");
pub(crate) const LANES: u32 = if ON_GPU { warp::LANES } else { 1 };

/// The lanes in which this holds. On a GPU the vote also brings them together.
#[inline(always)]
pub(crate) fn ballot(holds: bool) -> u32 {
    if ON_GPU { warp::ballot(|_| holds) } else { holds.into() }
}

/// What another lane has.
#[inline(always)]
pub(crate) fn of_lane(value: u32, lane: u32) -> u32 {
    if ON_GPU { Lanes::splat(value).broadcast(lane) } else { value }
}
