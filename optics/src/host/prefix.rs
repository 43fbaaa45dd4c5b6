//! Running sums on the device.

use navray_core::{Pod, View};
use navray_device::{Buffer, DeviceError, HostBuffer};

use crate::kernel::batch::prefix::{GROUP, SpreadGroups, SumGroups};

pub(crate) struct PrefixSums {
    /// For each value, the sum of those before it.
    pub before: Buffer<u64>,
    total: HostBuffer<u64>,
}

impl PrefixSums {
    /// Waits for the sum of all values.
    pub fn total(&self) -> Result<u64, DeviceError> {
        Ok(self.total.read()?.first().copied().unwrap_or(0))
    }
}

/// Queues the running sums of `values`, on their stream.
pub(crate) fn enqueue_prefix_sums(mut values: Buffer<u64>) -> Result<PrefixSums, DeviceError> {
    let (stream, groups) = (values.device().clone(), (values.len() as u32).div_ceil(GROUP));
    let mut totals = stream.buffer(groups as usize)?;
    stream.enqueue(&SumGroups { values: values.view(), totals: totals.view_mut() }, groups)?;
    let (before, total) = if groups > 1 {
        let above = enqueue_prefix_sums(totals)?;
        (Some(above.before), above.total)
    } else {
        (None, enqueue_download(&totals)?)
    };
    let before = before.as_ref().map_or(View::EMPTY, Buffer::view);
    stream.enqueue(&SpreadGroups { before, values: values.view_mut() }, groups)?;
    Ok(PrefixSums { before: values, total })
}

/// Queues a copy into pinned memory.
pub(crate) fn enqueue_download<T: Pod>(buffer: &Buffer<T>) -> Result<HostBuffer<T>, DeviceError> {
    let mut copy = buffer.device().host_buffer(buffer.len())?;
    buffer.enqueue_read(&mut copy)?;
    Ok(copy)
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
