//! The truth scan as a kernel.

use navray_core::{DeviceCopy, JaggedViewMut, Kernel, View};

use super::helix::Helix;
use super::tree::{Root, Tree};

navray_device::kernels! {
    scan_truth = ScanTruth<'_>;
}

/// A scan begins this many mm before the start, so that it finds a surface that the track starts on.
pub const LEAD: f64 = 1e-6;

/// Lists the crossings of each helix, unsorted.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct ScanTruth<'a> {
    pub tree: Tree<'a>,
    pub helices: View<'a, Helix>,
    /// The helix of each row, when only some are run again.
    pub selection: View<'a, u32>,
    pub roots: JaggedViewMut<'a, Root>,
}

impl Kernel for ScanTruth<'_> {
    #[inline(always)]
    fn run(&self, row: u32) {
        let helix = self.helices.at(self.selection.get(row).unwrap_or(row));
        let mut roots = self.roots.writer(row);
        self.tree.scan(
            &helix,
            -LEAD,
            true,
            #[inline(always)]
            |root| roots.push(root),
        );
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_stored_ptx_is_that_of_this_source() {
        <super::ScanTruth as navray_device::Launch>::check_ptx().unwrap();
    }
}
