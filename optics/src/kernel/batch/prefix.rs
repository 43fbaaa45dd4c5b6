//! Running sums on the device: totals of groups go up a tree, and offsets come back down.

use navray_core::{DeviceCopy, Kernel, View, ViewMut};

/// The values that one thread adds.
pub(crate) const GROUP: u32 = 32;

#[inline(always)]
fn members(group: u32, len: u32) -> core::ops::Range<u32> {
    group * GROUP..len.min((group * GROUP).saturating_add(GROUP))
}

#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub(crate) struct SumGroups<'a> {
    pub(crate) values: View<'a, u64>,
    pub(crate) totals: ViewMut<'a, u64>,
}

impl Kernel for SumGroups<'_> {
    #[inline(always)]
    fn run(&self, group: u32) {
        let total = members(group, self.values.len()).map(|index| self.values.at(index)).sum();
        self.totals.set(group, total);
    }
}

/// Replaces each value by the sum of those before it.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub(crate) struct SpreadGroups<'a> {
    /// The sum before each group; none if there is only one.
    pub(crate) before: View<'a, u64>,
    pub(crate) values: ViewMut<'a, u64>,
}

impl Kernel for SpreadGroups<'_> {
    #[inline(always)]
    fn run(&self, group: u32) {
        let mut sum = self.before.get(group).unwrap_or(0);
        for index in members(group, self.values.len()) {
            let value = self.values.at(index);
            self.values.set(index, sum);
            sum += value;
        }
    }
}

navray_device::kernels! {
    @in crate::kernel::PTX;
    sum_groups = SumGroups<'_>;
    spread_groups = SpreadGroups<'_>;
}
