//! Electronics on a device.

use std::ops::Range;

use navray_core::warp::LANES;
use navray_core::{Real, View};
use navray_device::{Buffer, Device};
use navray_optics::NONE;
use navray_optics::StoredPhoton;

use crate::host::channels::{Channels, quantum_for};
use crate::host::electronics::Electronics;
use crate::host::error::ReadoutError;
use crate::kernel::cell::Layout;
use crate::kernel::read_out::ReadOut;

/// [`Electronics`] on a device.
pub struct Readout {
    pub(crate) channel_of_sensor: Buffer<u32>,
    pub(crate) times: Buffer<[f64; 2]>,
    pub(crate) charges: Buffer<[f64; 2]>,
    channels: u32,
    pub(crate) quantum: f64,
}

impl Readout {
    /// The readout of a geometry with this many sensors.
    pub fn new(
        device: &Device,
        electronics: &Electronics,
        sensors: usize,
    ) -> Result<Self, ReadoutError> {
        let map = match &electronics.channels {
            Some(map) if map.len() != sensors => {
                return Err(ReadoutError::SensorCount { listed: map.len(), sensors });
            }
            Some(map) => map.clone(),
            None => (0..).take(sensors).map(Some).collect(),
        };
        let channels = map.iter().flatten().max().map_or(0, |last| last.saturating_add(1));
        let map: Vec<_> = map.iter().map(|channel| channel.unwrap_or(NONE)).collect();
        let quantum = quantum_for(electronics.charge.reach());
        Ok(Self {
            channel_of_sensor: device.upload(&map)?,
            times: device.upload(&electronics.time.points(1.0))?,
            charges: device.upload(&electronics.charge.points(quantum))?,
            channels,
            quantum,
        })
    }

    /// One more than the highest channel.
    pub fn channel_count(&self) -> u32 {
        self.channels
    }

    /// Empty channels for `readouts` readouts of each of these events.
    pub fn channels(&self, events: Range<u32>, readouts: u32) -> Result<Channels, ReadoutError> {
        self.channels_on(self.times.device(), events, readouts)
    }

    pub(crate) fn channels_on(
        &self,
        stream: &Device,
        events: Range<u32>,
        readouts: u32,
    ) -> Result<Channels, ReadoutError> {
        let layout = Layout {
            channels: self.channels,
            first_event: events.start,
            events: events.len() as u32,
            readouts,
            quantum: self.quantum,
        };
        Channels::new(stream, layout)
    }

    /// Queues adding the detected ones of `photons` to every readout of their events.
    ///
    /// A photon's draws depend only on `seed`, its event, its place in that event and the readout,
    /// and owe nothing to those of its transport, even with the same seed. If `stream` is not the
    /// channels' own, wait for it before they are used.
    pub fn enqueue<R: Real>(
        &self,
        stream: &Device,
        photons: View<'_, StoredPhoton<R>>,
        seed: u64,
        channels: &mut Channels,
    ) -> Result<(), ReadoutError> {
        let layout = channels.layout;
        if (layout.channels, layout.quantum) != (self.channels, self.quantum) {
            return Err(ReadoutError::OtherReadout);
        }
        let lanes = if stream.is_gpu() { layout.readouts.min(LANES) } else { 1 };
        let most = u32::MAX / lanes;
        for first in (0..photons.len()).step_by(most as usize) {
            let photons = photons.slice(first..photons.len().min(first.saturating_add(most)));
            let kernel = ReadOut {
                photons,
                channel_of_sensor: self.channel_of_sensor.view(),
                times: self.times.view(),
                charges: self.charges.view(),
                words: channels.words.view_mut(),
                counts: channels.counts.view_mut(),
                layout,
                seed,
                lanes,
            };
            stream.enqueue(&kernel, photons.len() * lanes)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// One fingerprint covers all the kernels of this crate.
    #[test]
    fn the_stored_ptx_is_that_of_this_source() {
        <ReadOut<f32> as navray_device::Launch>::check_ptx().unwrap();
    }
}
