//! The photons that a filter has picked, on their device.

use navray_core::Real;
use navray_device::{Buffer, DeviceError};

use crate::host::prefix::{PrefixSums, enqueue_prefix_sums};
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
        Ok(Self { masks, sums: enqueue_prefix_sums(counts)? })
    }

    /// Waits for the number of photons picked.
    pub fn count(&self) -> Result<usize, DeviceError> {
        Ok(self.sums.total()? as usize)
    }

    pub fn view(&self) -> SelectionView<'_> {
        SelectionView { masks: self.masks.view(), before: self.sums.before.view() }
    }
}
