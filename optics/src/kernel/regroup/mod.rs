//! Moves photons through a world on a GPU, in groups that need the same code.
//!
//! A warp runs one instruction at a time, so photons that meet different solids take turns. Here a
//! block keeps thousands of photons in a pool, each filed under a key for what it needs next. A warp
//! takes 32 with one key through one stage of their steps, and files them anew. The stages are the
//! parts of `take_step`, so the order changes no result.

pub(crate) mod kernels;
pub(crate) mod pool;
pub(crate) mod stages;
#[cfg(test)]
mod tests;

use navray_solids::tree::FAMILIES;

/// A key is one of these, plus the family of the volume that it names.
mod key {
    use super::FAMILIES;

    /// The step is to be traced through its volume.
    pub const TRACING: u32 = 0;
    /// Its trace has paused before a costly daughter.
    pub const TESTING: u32 = TRACING + FAMILIES;
    /// The slot has no photon. This and the next have no family.
    pub const EMPTY: u32 = TESTING + FAMILIES;
    /// The step is traced, and ends in the bulk.
    pub const IN_BULK: u32 = EMPTY + 1;
    /// It ends on its own volume's face.
    pub const LEAVING: u32 = IN_BULK + 1;
    /// It ends on a daughter's.
    pub const ENTERING: u32 = LEAVING + FAMILIES;
    pub const COUNT: u32 = (ENTERING + FAMILIES).next_multiple_of(32);
}
