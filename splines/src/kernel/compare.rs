//! From histograms to the likelihood.

use navray_core::warp::{self, LANES, Lanes};
use navray_core::{DeviceCopy, Kernel, Real, Record, View, ViewMut};

use crate::kernel::exact_sum::Sums;
use crate::kernel::statistic::{Prediction, Statistic};

/// A bin's data, and how it is judged.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Record)]
pub struct Observation {
    /// The count that was observed.
    pub data: f64,
    /// A place in [`Statistic::ALL`].
    pub statistic: u64,
}

/// A result that the host can take before the launch is known to have ended. Only eight bytes are
/// sure to arrive together, so each half of the value travels with the number of its step.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Record)]
pub struct Stamped([[u32; 2]; 2]);

impl Stamped {
    #[inline(always)]
    fn new(value: f64, step: u32) -> Self {
        Self([[value.to_bits() as u32, step], [(value.to_bits() >> 32) as u32, step]])
    }

    /// Whether both halves have arrived from this step.
    pub fn is_of(self, step: u32) -> bool {
        self.0.iter().all(|&[_, stamp]| stamp == step)
    }

    /// The two halves together.
    pub fn value(self) -> f64 {
        f64::from_bits(u64::from(self.0[1][0]) << 32 | u64::from(self.0[0][0]))
    }
}

/// One warp for each vector and 32 bins.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct Compare<'a> {
    /// It leaves them empty.
    pub sums: Sums<'a>,
    /// One for each bin.
    pub observations: View<'a, Observation>,
    /// Empty, or each bin's squares to use in place of the present ones.
    pub frozen: View<'a, f64>,
    /// Empty, or room for the histogram of a single vector.
    pub histogram: ViewMut<'a, Prediction>,
    /// Empty, or room for the derivatives of each bin's statistic by its sum and its squares.
    pub slopes: ViewMut<'a, Prediction>,
    /// One for each warp, which the host adds up.
    pub subtotals: ViewMut<'a, Stamped>,
    /// What the subtotals are stamped with.
    pub step: u32,
}

impl Kernel for Compare<'_> {
    /// Few bins then spread over many multiprocessors.
    const BLOCK_THREADS: u32 = LANES;

    #[inline(always)]
    fn run(&self, index: u32) {
        let Some(job) = warp::leader(index) else { return };
        let (group, vector) = (job / self.sums.vectors, job % self.sums.vectors);
        let statistics = Lanes::new(
            #[inline(always)]
            |lane| {
                let bin = group * LANES + lane.index();
                if bin < self.observations.len() { self.judge(bin, vector) } else { 0.0 }
            },
        );
        let subtotal = statistics.sum();
        warp::each_in(1, |_| self.subtotals.set(job, Stamped::new(subtotal, self.step)));
    }
}

impl Compare<'_> {
    #[inline(always)]
    fn judge(&self, bin: u32, vector: u32) -> f64 {
        let Observation { data, statistic } = self.observations.at(bin);
        let statistic = Statistic::ALL[statistic as usize];
        let mut prediction = self.sums.take(bin, vector);
        prediction.squares = self.frozen.get(bin).unwrap_or(prediction.squares);
        if !self.histogram.is_empty() {
            self.histogram.set(bin, prediction);
        }
        // The floor and the limits of the statistics would hide an overflow.
        let spoilt = prediction.sum.is_nan() || prediction.squares.is_nan();
        let value = if self.slopes.is_empty() {
            statistic.with_slopes::<0>(data, prediction).value
        } else {
            let result = statistic.with_slopes::<2>(data, prediction);
            let squares = if self.frozen.is_empty() { result.slopes[1] } else { 0.0 };
            self.slopes.set(bin, Prediction { sum: result.slopes[0], squares });
            result.value
        };
        if spoilt { <f64 as Real>::NAN } else { value }
    }
}
