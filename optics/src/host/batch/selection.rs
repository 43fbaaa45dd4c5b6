//! The photons that a filter has picked, on their device.

use navray_core::Real;
use navray_device::{Buffer, DeviceError, PrefixSums};

use crate::kernel::batch::selection::{Filter, GROUP, Pick, SelectionView};
use crate::kernel::photon::stored::StoredPhoton;

pub(crate) struct Selection {
    masks: Buffer<u32>,
    sums: PrefixSums,
}

impl Selection {
    pub fn enqueue<R: Real>(
        photons: &Buffer<StoredPhoton<R>>,
        filter: Filter,
    ) -> Result<Self, DeviceError> {
        let (stream, groups) = (photons.device(), photons.len().div_ceil(GROUP as usize));
        let (mut masks, mut counts) = (stream.buffer(groups)?, stream.buffer(groups)?);
        let kernel = Pick {
            photons: photons.view(),
            filter,
            masks: masks.view_mut(),
            counts: counts.view_mut(),
        };
        stream.enqueue(&kernel, groups as u32)?;
        Ok(Self { masks, sums: counts.enqueue_prefix_sums()? })
    }

    /// Waits for the number of photons picked.
    pub fn count(&self) -> Result<usize, DeviceError> {
        Ok(self.sums.total()? as usize)
    }

    pub fn view(&self) -> SelectionView<'_> {
        SelectionView { masks: self.masks.view(), before: self.sums.before.view() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// One fingerprint covers all the kernels of this crate.
    #[test]
    fn the_stored_ptx_is_that_of_this_source() {
        <Pick<f32> as navray_device::Launch>::check_ptx().unwrap();
    }
}
