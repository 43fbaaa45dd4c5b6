//! Each channel's whole PDF, in bins.

use navray_device::{Buffer, Device};

use super::settings::{Window, checked_bins};
use crate::host::channels::Channels;
use crate::host::error::ReadoutError;
use crate::kernel::pdf::kernels::FillHistograms;
use crate::kernel::pdf::region::Region;

/// A histogram of signals for each channel, on a device. It takes any number of trials.
pub struct Histograms {
    counts: Buffer<u64>,
    region: Region,
    bins: [u32; 2],
    channels: u32,
    trials: u64,
}

impl Histograms {
    /// Empty histograms with equal bins in time and in charge, if the window has that.
    pub fn new(
        device: &Device,
        channels: u32,
        window: &Window,
        bins: [u32; 2],
    ) -> Result<Self, ReadoutError> {
        let region = window.region()?;
        let bins = checked_bins(bins, &region)?;
        let size = bins[0] * bins[1];
        let too_large =
            ReadoutError::TooLarge { channels, size: size.into(), what: "bins", limit: u32::MAX };
        let counts = device.zeroed(channels.checked_mul(size).ok_or(too_large)? as usize)?;
        Ok(Self { counts, region, bins, channels, trials: 0 })
    }

    /// Adds every trial of `simulated`.
    pub fn add(&mut self, simulated: &Channels) -> Result<(), ReadoutError> {
        let (cells, device) = (simulated.cells(), self.counts.device().clone());
        let (found, trials) = (cells.layout.channels, cells.layout.trials());
        if found != self.channels {
            return Err(ReadoutError::ChannelCount { found, expected: self.channels });
        }
        simulated.checked_counts()?;
        let (region, bins, counts) = (self.region, self.bins, self.counts.view_mut());
        device.launch(&FillHistograms { cells, region, bins, counts }, found * trials)?;
        self.trials += u64::from(trials);
        Ok(())
    }

    /// A copy on the host.
    pub fn read(&self) -> Result<Tabulated, ReadoutError> {
        Ok(Tabulated {
            counts: self.counts.to_vec()?,
            bins: (self.bins[0] * self.bins[1]) as usize,
            bin_area: self.region.bin_area(self.bins),
            trials: self.trials,
        })
    }
}

/// A copy of [`Histograms`] on the host. Its methods panic if there is no such channel.
#[derive(Clone, Debug, PartialEq)]
pub struct Tabulated {
    counts: Vec<u64>,
    bins: usize,
    bin_area: f64,
    trials: u64,
}

impl Tabulated {
    /// The number of trials.
    pub fn trials(&self) -> u64 {
        self.trials
    }

    /// A channel's hits in each bin, by time and then by charge.
    pub fn counts(&self, channel: u32) -> &[u64] {
        &self.counts[channel as usize * self.bins..][..self.bins]
    }

    /// The density of a hit in each bin. Its integral is the probability of a hit in the window.
    pub fn densities(&self, channel: u32) -> impl ExactSizeIterator<Item = f64> {
        let exposure = self.bin_area * self.trials.max(1) as f64;
        self.counts(channel).iter().map(move |&count| count as f64 / exposure)
    }
}
