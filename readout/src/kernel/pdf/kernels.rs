//! The kernels of histograms and likelihoods. Those that sum have one warp for each sum.

use navray_core::{DeviceCopy, Kernel, Real, View, ViewMut, warp};

use super::estimate::{Estimate, Trials, warp_sum};
use super::region::Region;
use crate::kernel::cell::Cells;

kernels! {
    fill_histograms = FillHistograms<'_>;
    estimate_densities = EstimateDensities<'_>;
    weigh_events = WeighEvents<'_>;
    sum_likelihood = SumLikelihood<'_>;
}

/// Counts each cell's signal.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub(crate) struct FillHistograms<'a> {
    pub cells: Cells<'a>,
    pub region: Region,
    pub bins: [u32; 2],
    pub counts: ViewMut<'a, u64>,
}

impl Kernel for FillHistograms<'_> {
    #[inline(always)]
    fn run(&self, cell: u32) {
        let trials = self.cells.layout.trials();
        let (channel, bins) = (cell / trials, self.bins);
        if let Some(point) = self.region.point(self.cells.signal(channel, cell % trials)) {
            self.counts.fetch_add(channel * bins[0] * bins[1] + self.region.bin(point, bins), 1);
        }
    }
}

/// Finds each channel's estimate.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub(crate) struct EstimateDensities<'a> {
    pub trials: Trials<'a>,
    pub observed: Cells<'a>,
    pub observed_trial: u32,
    pub estimates: ViewMut<'a, Estimate>,
}

impl Kernel for EstimateDensities<'_> {
    #[inline(always)]
    fn run(&self, index: u32) {
        let Some(channel) = warp::leader(index) else { return };
        let observed = self.trials.region.point(self.observed.signal(channel, self.observed_trial));
        let estimate = self.trials.estimate(channel, observed);
        warp::each_in(1, |_| self.estimates.set(channel, estimate));
    }
}

/// Finds each simulated event's influence on the log-likelihood: the sum of its shares of the
/// channels' estimates.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub(crate) struct WeighEvents<'a> {
    pub trials: Trials<'a>,
    pub estimates: View<'a, Estimate>,
    pub influences: ViewMut<'a, f64>,
}

impl Kernel for WeighEvents<'_> {
    #[inline(always)]
    fn run(&self, index: u32) {
        let Some(event) = warp::leader(index) else { return };
        let layout = self.trials.cells.layout;
        let influence = warp_sum(
            layout.channels * layout.readouts,
            #[inline(always)]
            |cell| {
                let (channel, readout) = (cell / layout.readouts, cell % layout.readouts);
                let estimate = self.estimates.at(channel);
                let weight = self.trials.weight(channel, layout.trial(event, readout), &estimate);
                if weight > 0.0 && estimate.weights > 0.0 { weight / estimate.weights } else { 0.0 }
            },
        );
        warp::each_in(1, |_| self.influences.set(event, influence));
    }
}

/// Writes the negative log-likelihood, the influences' sum of squares about their mean, and the
/// number of channels at the floor.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub(crate) struct SumLikelihood<'a> {
    pub estimates: View<'a, Estimate>,
    pub influences: View<'a, f64>,
    pub sums: ViewMut<'a, [f64; 3]>,
}

impl Kernel for SumLikelihood<'_> {
    #[inline(always)]
    fn run(&self, index: u32) {
        if warp::leader(index).is_none() {
            return;
        }
        let (channels, events) = (self.estimates.len(), self.influences.len());
        let nll = warp_sum(
            channels,
            #[inline(always)]
            |channel| -Real::ln(self.estimates.at(channel).value),
        );
        let floored =
            warp_sum(
                channels,
                |channel| if self.estimates.at(channel).weights == 0.0 { 1.0 } else { 0.0 },
            );
        // The shares of each channel above the floor add up to 1.
        let mean = (f64::from(channels) - floored) / f64::from(events);
        let squares = warp_sum(events, |event| {
            let excess = self.influences.at(event) - mean;
            excess * excess
        });
        warp::each_in(1, |_| self.sums.set(0, [nll, squares, floored]));
    }
}
