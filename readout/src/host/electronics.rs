//! The description of a readout on the host.

use navray_core::Real;

use crate::host::error::ReadoutError;

/// How sensors are wired, and how they answer one photoelectron. The default is ideal: a channel
/// for each sensor, no delay, and a charge of 1.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Electronics {
    /// The channel that each sensor feeds, if any. Several may feed one.
    pub channels: Option<Vec<Option<u32>>>,
    /// What is added to a photon's time, in ns.
    pub time: Distribution,
    /// A photoelectron's charge, in any unit.
    pub charge: Distribution,
}

impl Default for Electronics {
    fn default() -> Self {
        let fixed = |value| Distribution { points: vec![[0.0, value], [1.0, value]] };
        Self { channels: None, time: fixed(0.0), charge: fixed(1.0) }
    }
}

/// The distribution of a number, as a CDF that is linear between its points.
#[derive(Clone, Debug, PartialEq)]
pub struct Distribution {
    /// A probability, which rises from exactly 0 to exactly 1, and the value there.
    points: Vec<[f64; 2]>,
}

impl Distribution {
    /// Always `value`.
    pub fn fixed(value: f64) -> Result<Self, ReadoutError> {
        Self::from_cdf(&[value; 2], &[0.0, 1.0])
    }

    /// A Gaussian, tabulated in 768 steps over six standard deviations each way.
    pub fn gaussian(mean: f64, sigma: f64) -> Result<Self, ReadoutError> {
        const STEPS_PER_SIGMA: f64 = 64.0;
        ReadoutError::require(sigma >= 0.0, "sigma", "0 or more")?;
        let (mut values, mut cdf, mut sum) = (Vec::new(), Vec::new(), 0.0);
        for step in -384..=384 {
            values.push(mean + sigma * f64::from(step) / STEPS_PER_SIGMA);
            cdf.push(sum);
            let middle = (f64::from(step) + 0.5) / STEPS_PER_SIGMA;
            sum += Real::exp(-0.5 * middle * middle);
        }
        Self::from_cdf(&values, &cdf)
    }

    /// The distribution with these cumulative probabilities at these values. `cdf` begins at 0 and
    /// is scaled to end at 1. A value that is given twice has a probability of its own.
    pub fn from_cdf(values: &[f64], cdf: &[f64]) -> Result<Self, ReadoutError> {
        let rises = |list: &[f64]| list.is_sorted() && list.iter().all(|x| x.abs() < 1e300);
        let total = cdf.last().copied().unwrap_or(0.0);
        ReadoutError::require(values.len() == cdf.len(), "values", "as many as cdf has")?;
        ReadoutError::require(rises(values), "values", "finite and never falling")?;
        ReadoutError::require(
            rises(cdf) && total > 0.0 && cdf[0] == 0.0,
            "cdf",
            "finite, rising from 0 and never falling",
        )?;
        Ok(Self {
            points: cdf.iter().zip(values).map(|(sum, &value)| [sum / total, value]).collect(),
        })
    }

    /// The greatest magnitude that it can give.
    pub(crate) fn reach(&self) -> f64 {
        self.points.iter().fold(0.0, |reach, point| point[1].abs().max(reach))
    }

    /// The points, with their values in this `unit`.
    pub(crate) fn points(&self, unit: f64) -> Vec<[f64; 2]> {
        self.points.iter().map(|&[probability, value]| [probability, value / unit]).collect()
    }
}
