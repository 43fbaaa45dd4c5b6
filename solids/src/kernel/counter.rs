//! Counts what searches test, for benchmarks.

use navray_core::{DeviceCopy, ViewMut};

/// Adds up the boxes and the solids or triangles that searches test. Every device makes the same
/// tests, so only a CPU counts them, and a GPU's kernels pay nothing for it.
#[repr(C)]
#[derive(Clone, Copy, Debug, DeviceCopy)]
pub struct TestCounter<'a> {
    /// The boxes and then the solids; empty to count nothing.
    pub totals: ViewMut<'a, u64>,
}

impl TestCounter<'_> {
    /// Counts nothing.
    pub const OFF: Self = Self { totals: ViewMut::EMPTY };

    /// A node has four boxes.
    #[inline(always)]
    pub(crate) fn add(&self, nodes: u32, solids: u32) {
        if !cfg!(target_arch = "nvptx64") && !self.totals.is_empty() {
            self.totals.fetch_add(0, 4 * u64::from(nodes));
            self.totals.fetch_add(1, solids.into());
        }
    }
}
