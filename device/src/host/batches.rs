//! Streams work of any size through a device in batches.

use crate::host::device::{Device, Executor};
use crate::host::error::DeviceError;

impl Device {
    /// How many items of this size, buffers and results included, make a good batch.
    pub fn batch_len(&self, bytes_per_item: usize) -> Result<usize, DeviceError> {
        let bytes = match &self.executor {
            Executor::Cpu => self.host().count() * (8 << 20),
            // Larger batches gain little, and pinning their host memory takes long. Two are under
            // way at once, and each may need a second set of buffers for a retry.
            Executor::Cuda(stream) => {
                (64 << 20).min((stream.gpu.free_memory()? + self.memory.spare_bytes()) / 4)
            }
        };
        Ok((bytes / bytes_per_item.max(1)).max(1))
    }

    /// Runs batches until `start` has no more, and hands them to `finish` in order.
    ///
    /// `start` queues a batch's copies and launches on the stream that it is given, and returns
    /// the batch's buffers. On a GPU two streams take turns, so that the host finishes one batch
    /// while the next one runs. The first error ends the run. Either way, no work is left queued.
    pub fn run_batches<Batch, E: From<DeviceError>>(
        &self,
        mut start: impl FnMut(&Device) -> Result<Option<Batch>, E>,
        mut finish: impl FnMut(Batch) -> Result<(), E>,
    ) -> Result<(), E> {
        // The batches read what was queued before them, from either stream.
        self.wait()?;
        let streams = [self, self.second_stream()?];
        let mut alternate = || {
            let mut running = None;
            for stream in streams.iter().cycle() {
                let next = start(stream)?;
                if let Some(batch) = std::mem::replace(&mut running, next) {
                    finish(batch)?;
                }
                if running.is_none() {
                    break;
                }
            }
            Ok::<(), E>(())
        };
        let outcome = alternate();
        // An abandoned batch must not outlive the buffers that it reads, nor fail a later launch.
        let [own, other] = streams.map(Self::wait);
        outcome?;
        Ok(own.and(other)?)
    }

    fn second_stream(&self) -> Result<&Self, DeviceError> {
        match self.second_stream.get() {
            Some(second_stream) => Ok(second_stream),
            None if self.is_gpu() => {
                self.new_stream().map(|new| self.second_stream.get_or_init(|| new))
            }
            None => Ok(self),
        }
    }
}
