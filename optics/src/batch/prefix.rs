//! Running sums on the device: totals of groups go up a tree, and offsets come back down.

use navray_core::{DeviceCopy, Kernel, View, ViewMut};
#[cfg(feature = "std")]
use navray_device::{Buffer, DeviceError, HostBuffer};

/// The values that one thread adds.
const GROUP: u32 = 32;

#[inline(always)]
fn members(group: u32, len: u32) -> core::ops::Range<u32> {
    group * GROUP..len.min((group * GROUP).saturating_add(GROUP))
}

#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
struct SumGroups<'a> {
    values: View<'a, u64>,
    totals: ViewMut<'a, u64>,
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
struct SpreadGroups<'a> {
    /// The sum before each group; none if there is only one.
    before: View<'a, u64>,
    values: ViewMut<'a, u64>,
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
    @in crate::PTX;
    sum_groups = SumGroups<'_>;
    spread_groups = SpreadGroups<'_>;
}

#[cfg(feature = "std")]
pub(crate) struct PrefixSums {
    /// For each value, the sum of those before it.
    pub before: Buffer<u64>,
    total: HostBuffer<u64>,
}

#[cfg(feature = "std")]
impl PrefixSums {
    /// Waits for the sum of all values.
    pub fn total(&self) -> Result<u64, DeviceError> {
        Ok(self.total.read()?.first().copied().unwrap_or(0))
    }
}

/// Queues the running sums of `values`, on their stream.
#[cfg(feature = "std")]
pub(crate) fn enqueue_prefix_sums(mut values: Buffer<u64>) -> Result<PrefixSums, DeviceError> {
    let (stream, groups) = (values.device().clone(), (values.len() as u32).div_ceil(GROUP));
    let mut totals = stream.buffer(groups as usize)?;
    stream.enqueue(&SumGroups { values: values.view(), totals: totals.view_mut() }, groups)?;
    let (before, total) = if groups > 1 {
        let above = enqueue_prefix_sums(totals)?;
        (Some(above.before), above.total)
    } else {
        (None, super::enqueue_download(&totals)?)
    };
    let before = before.as_ref().map_or(View::EMPTY, Buffer::view);
    stream.enqueue(&SpreadGroups { before, values: values.view_mut() }, groups)?;
    Ok(PrefixSums { before: values, total })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// One fingerprint covers all the kernels of this crate.
    #[test]
    fn the_stored_ptx_is_that_of_this_source() {
        <SumGroups as navray_device::Launch>::check_ptx().unwrap();
    }

    #[test]
    fn sums_are_those_of_a_loop_at_every_depth() {
        for device in navray_device::Device::all_for_test() {
            for len in [0, 1, 31, 32, 33, 1024, 1025, 40_000] {
                let values: Vec<u64> = (0..len).map(|i| (i * i % 7) << 31).collect();
                let sums = enqueue_prefix_sums(device.upload(&values).unwrap()).unwrap();
                let mut sum = 0;
                for (value, before) in values.iter().zip(sums.before.to_vec().unwrap()) {
                    assert_eq!(before, sum);
                    sum += value;
                }
                assert_eq!(sums.total().unwrap(), sum);
            }
        }
    }
}
