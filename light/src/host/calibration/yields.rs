//! The sums of a run's detected photons.

use navray_device::{Buffer, Device};

use super::parameter::Parameter;
use super::scorer::Scored;
use crate::host::error::{LightError, require};
use crate::kernel::calibration::yields::{AddYields, ESTIMATE_WORDS, Factor};
use crate::kernel::sum;
use crate::kernel::time_bins::TimeBins;

/// Those of all sensors and bins, which take 1 GiB.
const MOST_ESTIMATES: u128 = 1 << 25;

/// Each sensor's light and its derivatives, while they are summed on a device.
pub struct Yields {
    factors: Buffer<Factor>,
    sensors: u32,
    time_bins: TimeBins,
    sums: Buffer<u64>,
}

impl Yields {
    /// No light yet. Photons will be reweighted to these `factors`, one for each parameter.
    pub fn new(
        device: &Device,
        sensors: usize,
        time_bins: Option<TimeBins>,
        parameters: &[Parameter],
        factors: &[f64],
    ) -> Result<Self, LightError> {
        require!(factors.len() == parameters.len(), "each parameter needs one factor");
        let time_bins = time_bins.unwrap_or(TimeBins::NONE);
        let count =
            sensors as u128 * u128::from(time_bins.count() + 1) * (factors.len() + 1) as u128;
        require!(
            count <= MOST_ESTIMATES,
            "the sensors, bins and derivatives make {count} sums, but there may be {MOST_ESTIMATES}"
        );
        let factors =
            parameters.iter().zip(factors).map(|(parameter, &value)| parameter.factor(value));
        let factors = device.upload(&factors.collect::<Result<Vec<_>, _>>()?)?;
        let sums = device.zeroed(count as usize * ESTIMATE_WORDS as usize)?;
        // Other streams will add to them.
        device.wait()?;
        Ok(Self { factors, sensors: sensors as u32, time_bins, sums })
    }

    /// Adds photons that were scored for its parameters.
    pub fn add(&mut self, scored: &Scored) -> Result<(), LightError> {
        let (arrivals, scores) = (scored.arrivals.view(), scored.scores.view());
        let (factors, sensors, time_bins) = (self.factors.view(), self.sensors, self.time_bins);
        let kernel =
            AddYields { arrivals, scores, factors, sensors, time_bins, sums: self.sums.view_mut() };
        Ok(scored.arrivals.device().launch(&kernel, arrivals.len())?)
    }

    /// The sums so far.
    pub fn read(&self) -> Result<YieldTable, LightError> {
        let (words, bins) = (self.sums.to_vec()?, self.time_bins.count() as usize);
        Ok(YieldTable { words, bins, width: self.factors.len() + 1 })
    }
}

/// A sum over photons.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    /// The sum.
    pub value: f64,
    /// That of its terms' squares.
    pub squares: f64,
}

impl Estimate {
    /// Its standard error, if the run had a fixed number of `photons` or else a Poisson number.
    pub fn error(&self, photons: Option<u64>) -> f64 {
        let fixed = photons.map_or(0.0, |count| self.value * self.value / count.max(1) as f64);
        (self.squares - fixed).max(0.0).sqrt()
    }

    /// How many photons of equal weight would give it the same relative error.
    pub fn effective_photons(&self) -> f64 {
        if self.squares > 0.0 { self.value * self.value / self.squares } else { 0.0 }
    }
}

/// Some detected light.
#[derive(Clone, Debug, PartialEq)]
pub struct Yield {
    /// The sum of its weights.
    pub light: Estimate,
    /// The derivative of that by the logarithm of each parameter.
    pub derivatives: Vec<Estimate>,
}

/// The sums of [`Yields`], on the host.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct YieldTable {
    words: Vec<u64>,
    bins: usize,
    /// The estimates of one cell.
    width: usize,
}

impl YieldTable {
    fn sum(&self, cells: impl Iterator<Item = usize>) -> Yield {
        let (mut sums, estimates) = (vec![[0_i128; 2]; self.width], self.words.as_chunks().0);
        for cell in cells {
            for (sums, &[a, b, c, d]) in sums.iter_mut().zip(&estimates[cell * self.width..]) {
                *sums = [
                    sums[0].saturating_add(sum::whole([a, b])),
                    sums[1].saturating_add(sum::whole([c, d])),
                ];
            }
        }
        let mut all =
            sums.iter().map(|it| Estimate { value: sum::value(it[0]), squares: sum::value(it[1]) });
        Yield { light: all.next().expect("the light comes first"), derivatives: all.collect() }
    }

    /// A sensor's light in one bin of time, or at all times. Panics if there is no such sensor.
    pub fn of_sensor(&self, sensor: usize, bin: Option<u32>) -> Yield {
        let bins = bin.map_or(0..=self.bins, |bin| bin as usize..=bin as usize);
        self.sum(bins.map(|bin| sensor * (self.bins + 1) + bin))
    }

    /// The light of all sensors at all times.
    pub fn total(&self) -> Yield {
        self.sum(0..self.cells())
    }

    /// The part of it that is in no bin of time.
    pub fn outside_bins(&self) -> Yield {
        self.sum((self.bins..self.cells()).step_by(self.bins + 1))
    }

    fn cells(&self) -> usize {
        self.words.len() / ESTIMATE_WORDS as usize / self.width
    }
}
