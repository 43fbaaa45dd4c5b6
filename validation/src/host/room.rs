//! Jagged rows whose lengths are not known beforehand.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use navray_core::{Jagged, JaggedViewMut, Pod, View};
use navray_device::{Device, DeviceError};

/// The capacity of the next launch's rows, learnt from the last; zero before the first.
#[derive(Debug, Default)]
pub struct Room(AtomicU32);

impl Room {
    /// The number of rows in a launch. The first is small, since its tracks may all be long.
    pub fn batch_len(&self, device: &Device) -> usize {
        let items = if device.is_gpu() { 1 << 21 } else { rayon::current_num_threads() << 16 };
        items.checked_div(self.0.load(Relaxed) as usize).map_or(256, |rows| rows.max(1))
    }

    /// The rows that `launch` fills. If some are full it is called again, with their numbers.
    pub fn rows<T: Pod>(
        &self,
        device: &Device,
        count: usize,
        mut launch: impl FnMut(View<'_, u32>, JaggedViewMut<'_, T>) -> Result<(), DeviceError>,
    ) -> Result<Jagged<T>, DeviceError> {
        let capacity = self.0.load(Relaxed).max(8);
        let mut buffer = device.jagged_buffer(std::iter::repeat_n(capacity, count))?;
        launch(View::EMPTY, buffer.view_mut())?;
        let rows =
            buffer.into_whole_rows(|full, rows| launch(device.upload(full)?.view(), rows))?;
        let mean = rows.items().len() / count.max(1);
        self.0.store((2 * mean as u32 + 1).next_multiple_of(16), Relaxed);
        Ok(rows)
    }
}
