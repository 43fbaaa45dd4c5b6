//! Prefix sums on a device.

use navray_core::View;

use crate::host::buffer::{Buffer, HostBuffer};
use crate::host::error::DeviceError;
use crate::kernel::scan::{GROUP, SpreadGroups, SumGroups};

/// The result of [`Buffer::enqueue_prefix_sums`].
pub struct PrefixSums {
    /// For each value, the sum of those before it.
    pub before: Buffer<u64>,
    total: HostBuffer<u64>,
}

impl PrefixSums {
    /// The sum of all values, once all queued work is done.
    pub fn total(&self) -> Result<u64, DeviceError> {
        Ok(self.total.read()?.first().copied().unwrap_or(0))
    }
}

impl Buffer<u64> {
    /// Queues an exclusive scan in place, which turns counts into offsets. The total must be less
    /// than 2^64.
    ///
    /// ```
    /// let device = navray_device::Device::cpu(1)?;
    /// let sums = device.upload(&[3, 0, 4])?.enqueue_prefix_sums()?;
    /// assert_eq!((sums.before.to_vec()?, sums.total()?), (vec![0, 3, 3], 7));
    /// # Ok::<(), navray_device::DeviceError>(())
    /// ```
    pub fn enqueue_prefix_sums(mut self) -> Result<PrefixSums, DeviceError> {
        let (stream, groups) = (self.device().clone(), (self.len() as u32).div_ceil(GROUP));
        let mut totals = stream.buffer(groups as usize)?;
        stream.enqueue(&SumGroups { values: self.view(), totals: totals.view_mut() }, groups)?;
        let (before, total) = if groups > 1 {
            let above = totals.enqueue_prefix_sums()?;
            (Some(above.before), above.total)
        } else {
            (None, totals.enqueue_to_host()?)
        };
        let before = before.as_ref().map_or(View::EMPTY, Buffer::view);
        stream.enqueue(&SpreadGroups { before, values: self.view_mut() }, groups)?;
        Ok(PrefixSums { before: self, total })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::host::device::Device;
    use crate::host::launch::Launch;

    #[test]
    fn the_stored_ptx_is_that_of_this_source() {
        SumGroups::check_ptx().unwrap();
    }

    #[test]
    fn sums_are_those_of_a_loop_at_every_depth() {
        for device in Device::all_for_test() {
            for len in [0, 1, 31, 32, 33, 1024, 1025, 32_768, 40_000] {
                let values: Vec<u64> = (0..len).map(|i| (i * i % 7 + i % 2) << 31).collect();
                let sums = device.upload(&values).unwrap().enqueue_prefix_sums().unwrap();
                let (mut before, mut sum) = (Vec::new(), 0);
                for value in values {
                    before.push(sum);
                    sum += value;
                }
                assert_eq!((sums.before.to_vec().unwrap(), sums.total().unwrap()), (before, sum));
            }
        }
    }
}
