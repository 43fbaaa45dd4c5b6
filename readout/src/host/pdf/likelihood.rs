//! An event's likelihood under a simulated hypothesis.

use std::fmt;

use navray_core::warp::LANES;
use navray_device::{Buffer, Device};

use super::settings::{Estimator, Window};
use crate::host::channels::Channels;
use crate::host::error::ReadoutError;
use crate::kernel::pdf::estimate::{Estimate, Method, Trials};
use crate::kernel::pdf::kernels::{EstimateDensities, SumLikelihood, WeighEvents};
use crate::kernel::pdf::region::Region;

/// Compares an event with the trials of a hypothesis, on a device.
///
/// The likelihood is a product over the channels: of the probability of no hit, or of the density
/// of the hit that was seen.
pub struct Likelihood {
    region: Region,
    method: Method,
    estimates: Buffer<Estimate>,
}

/// A negative log-likelihood.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Nll {
    /// With densities by the ns, and by the unit of charge if the window has that.
    pub value: f64,
    /// Its standard deviation over repeats of the simulation, from the spread among the simulated
    /// events; infinite if there is only one.
    pub error: f64,
    /// The channels whose signal the trials give less than half a trial's support. Each has that
    /// floor, and adds 1 to the variance.
    pub floored: u32,
}

impl fmt::Display for Nll {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:.2} ± {:.2}", self.value, self.error)
    }
}

/// One channel's factor of a likelihood.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Term {
    /// The probability of no hit, or the density of the hit that was seen.
    pub value: f64,
    /// The share of trials with a hit in the window.
    pub hit_probability: f64,
    /// Whether `value` is the floor.
    pub floored: bool,
}

impl Likelihood {
    /// A likelihood in the observables of `window`.
    pub fn new(
        device: &Device,
        window: &Window,
        estimator: Estimator,
    ) -> Result<Self, ReadoutError> {
        let region = window.region()?;
        Ok(Self { region, method: estimator.method(&region)?, estimates: device.buffer(0)? })
    }

    /// The negative log-likelihood of one readout of one event of `observed`.
    ///
    /// The events of `simulated` must be independent; the readouts of one need not be. Only three
    /// sums and the channels' counts of faults come back to the host.
    pub fn evaluate(
        &mut self,
        simulated: &Channels,
        observed: &Channels,
        event: u32,
        readout: u32,
    ) -> Result<Nll, ReadoutError> {
        const MOST_WARPS: u32 = u32::MAX / LANES;
        simulated.checked_counts()?;
        observed.checked_counts()?;
        let (cells, observed) = (simulated.cells(), observed.cells());
        let (channels, events) = (cells.layout.channels, cells.layout.events);
        if observed.layout.channels != channels {
            return Err(ReadoutError::ChannelCount {
                found: observed.layout.channels,
                expected: channels,
            });
        }
        ReadoutError::require(
            channels.max(events) <= MOST_WARPS,
            "channels and events",
            "below 2^27",
        )?;
        let observed_trial = observed.layout.find_trial(event, readout)?;

        let device = self.estimates.device().clone();
        let trials = Trials { cells, region: self.region, method: self.method };
        self.estimates = device.buffer(channels as usize)?;
        let (mut influences, mut sums) = (device.buffer(events as usize)?, device.buffer(1)?);
        let estimates = self.estimates.view_mut();
        device.enqueue(
            &EstimateDensities { trials, observed, observed_trial, estimates },
            channels * LANES,
        )?;
        let estimates = self.estimates.view();
        device.enqueue(
            &WeighEvents { trials, estimates, influences: influences.view_mut() },
            events * LANES,
        )?;
        device.enqueue(
            &SumLikelihood { estimates, influences: influences.view(), sums: sums.view_mut() },
            LANES,
        )?;

        let [value, squares, floored] = sums.to_vec()?[0];
        let events = f64::from(events);
        let variance = if events > 1.0 { squares * events / (events - 1.0) } else { f64::INFINITY };
        Ok(Nll { value, error: (variance + floored).sqrt(), floored: floored as u32 })
    }

    /// Each channel's factor in the last evaluation.
    pub fn terms(&self) -> Result<Vec<Term>, ReadoutError> {
        let term = |estimate: Estimate| Term {
            value: estimate.value,
            hit_probability: estimate.hit_probability,
            floored: estimate.weights == 0.0,
        };
        Ok(self.estimates.to_vec()?.into_iter().map(term).collect())
    }
}
