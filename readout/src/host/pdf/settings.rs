//! What a PDF is of, and how it is estimated.

use std::ops::Range;

use crate::host::error::ReadoutError;
use crate::kernel::pdf::estimate::Method;
use crate::kernel::pdf::region::Region;

/// The observables of a channel, and their ranges. A signal outside them counts as no hit, in the
/// simulation and in the event alike.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Window {
    /// In ns.
    pub time: Range<f64>,
    /// `None` ignores the charge.
    pub charge: Option<Range<f64>>,
}

impl Window {
    /// The time alone.
    pub fn time(time: Range<f64>) -> Self {
        Self { time, charge: None }
    }

    /// The time and the charge.
    pub fn time_and_charge(time: Range<f64>, charge: Range<f64>) -> Self {
        Self { time, charge: Some(charge) }
    }

    pub(crate) fn region(&self) -> Result<Region, ReadoutError> {
        let (time, charge) = (&self.time, self.charge.clone().unwrap_or(0.0..1.0));
        let region = Region {
            low: [time.start, charge.start],
            high: [time.end, charge.end],
            has_charge: self.charge.is_some(),
        };
        let valid = region.length(0) > 0.0 && region.length(1) > 0.0 && region.area().is_normal();
        ReadoutError::require(valid, "a window's ranges", "finite and not empty")?;
        Ok(region)
    }
}

/// How a channel's density at the observed signal comes from its trials. Each pair is for the time
/// in ns and for the charge; the second is unused in a window of time alone.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Estimator {
    /// The content of the signal's bin, as [`Histograms`](crate::pdf::Histograms) has it.
    Histogram {
        /// Equal bins across the window.
        bins: [u32; 2],
    },
    /// The hits in a box about the signal, which keeps its shape and grows until it has enough.
    Nearest {
        /// How many are enough; 2 or more.
        neighbours: u32,
        /// The box's full widths before it grows.
        least_widths: [f64; 2],
    },
    /// A Gaussian about each hit, mirrored at the window's ends, with Silverman's bandwidth.
    Kernel {
        /// A factor on that bandwidth. A peak with a long tail wants less than 1.
        factor: f64,
        /// The least standard deviations.
        least_widths: [f64; 2],
    },
}

impl Estimator {
    /// A box of at least 0.2 ns and a charge of 1.
    pub fn nearest(neighbours: u32) -> Self {
        Self::Nearest { neighbours, least_widths: [0.2, 1.0] }
    }

    /// Silverman's bandwidth, but at least 0.1 ns and a charge of 0.1.
    pub fn kernel() -> Self {
        Self::Kernel { factor: 1.0, least_widths: [0.1, 0.1] }
    }

    pub(crate) fn method(self, region: &Region) -> Result<Method, ReadoutError> {
        let positive = |value: f64| value > 0.0 && value.is_finite();
        let widths = |[time, charge]: [f64; 2]| {
            let widths = [time, if region.has_charge { charge } else { 1.0 }];
            ReadoutError::require(widths.into_iter().all(positive), "widths", "finite and positive")
                .map(|()| widths)
        };
        Ok(match self {
            Self::Histogram { bins } => Method::Histogram(checked_bins(bins, region)?),
            Self::Nearest { neighbours, least_widths } => {
                ReadoutError::require(neighbours >= 2, "neighbours", "2 or more")?;
                Method::Nearest(neighbours, widths(least_widths)?)
            }
            Self::Kernel { factor, least_widths } => {
                ReadoutError::require(positive(factor), "factor", "finite and positive")?;
                Method::Kernel(factor, widths(least_widths)?)
            }
        })
    }
}

pub(crate) fn checked_bins(
    [time, charge]: [u32; 2],
    region: &Region,
) -> Result<[u32; 2], ReadoutError> {
    let charge = if region.has_charge { charge } else { 1 };
    let valid = (1..1 << 31).contains(&(u64::from(time) * u64::from(charge)));
    ReadoutError::require(valid, "bins", "1 or more, and fewer than 2^31 in all")?;
    Ok([time, charge])
}
