//! The kernels of a prefix sum: totals of groups go up a tree, and offsets come back down.

use navray_core::{DeviceCopy, Kernel, View, ViewMut};

/// The values that one thread adds.
pub const GROUP: u32 = 32;

#[inline(always)]
fn members(group: u32, len: u32) -> core::ops::Range<u32> {
    group * GROUP..len.min((group * GROUP).saturating_add(GROUP))
}

/// Adds up each group.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct SumGroups<'a> {
    pub values: View<'a, u64>,
    pub totals: ViewMut<'a, u64>,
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
pub struct SpreadGroups<'a> {
    /// The sum before each group; none if there is only one.
    pub before: View<'a, u64>,
    pub values: ViewMut<'a, u64>,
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

crate::kernels! {
    sum_groups = SumGroups<'_>;
    spread_groups = SpreadGroups<'_>;
}
