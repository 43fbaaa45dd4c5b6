//! Sums detected photons by sensor and time, with their derivatives, at any factors.

use navray_core::{DeviceCopy, Kernel, Real, Record, View, ViewMut};
use navray_optics::process::Score;
use navray_optics::{Hit, NONE};

use crate::kernel::sum;
use crate::kernel::time_bins::TimeBins;

// These keep their GPU code in unit tests, one of which checks it.
navray_device::kernels! {
    @in crate::kernel::PTX;
    note_arrivals = NoteArrivals<'_>;
    add_yields = AddYields<'_>;
}

/// The words of a sum and of the sum of its terms' squares.
pub(crate) const ESTIMATE_WORDS: u32 = 4;

/// A detected photon.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, PartialEq, Record)]
pub struct Arrival {
    /// In ns.
    pub time: f64,
    /// How many photons it stands for.
    pub weight: f32,
    /// The sensor that detected it.
    pub sensor: u32,
}

/// A factor on a table.
#[repr(C)]
#[derive(Clone, Copy, Debug, Record)]
pub(crate) struct Factor {
    pub value: f64,
    pub log: f64,
    /// 1 for a length in a material, and 0 for a share at a surface.
    pub is_length: u64,
}

impl Factor {
    /// How much more probable it makes a path with this score, and the derivative of that ratio's
    /// logarithm by its own.
    #[inline(always)]
    pub fn response(&self, Score { amount, count, .. }: Score) -> [f64; 2] {
        let (s, n) = (self.value, f64::from(count));
        if s == 1.0 {
            return [1.0, if self.is_length != 0 { amount - n } else { n - amount }];
        }
        if self.is_length != 0 {
            return [Real::exp(amount - amount / s - n * self.log), amount / s - n];
        }
        // What is not reflected may be detected. The floor keeps the derivative where nothing is left.
        let left = Real::max(1.0 - (s - 1.0) * amount, 1e-12);
        [Real::exp(n * self.log) * left, n - s * amount / left]
    }
}

#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub(crate) struct NoteArrivals<'a> {
    pub hits: View<'a, Hit>,
    pub arrivals: ViewMut<'a, Arrival>,
}

impl Kernel for NoteArrivals<'_> {
    #[inline(always)]
    fn run(&self, row: u32) {
        let Hit { photon, weight, time, .. } = self.hits.at(row);
        self.arrivals.set(row, Arrival { time, weight, sensor: photon.sensor().unwrap_or(NONE) });
    }
}

#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub(crate) struct AddYields<'a> {
    pub arrivals: View<'a, Arrival>,
    /// For each arrival, one for each factor.
    pub scores: View<'a, Score>,
    pub factors: View<'a, Factor>,
    pub sensors: u32,
    pub time_bins: TimeBins,
    /// For each sensor's bins and the time outside them: the yield, and then each derivative.
    pub sums: ViewMut<'a, u64>,
}

impl AddYields<'_> {
    #[inline(always)]
    fn add(&self, estimate: u32, term: f64) {
        sum::add(self.sums, estimate * ESTIMATE_WORDS, term);
        sum::add(self.sums, estimate * ESTIMATE_WORDS + 2, term * term);
    }
}

impl Kernel for AddYields<'_> {
    #[inline(always)]
    fn run(&self, row: u32) {
        let (arrival, width) = (self.arrivals.at(row), self.factors.len());
        if arrival.sensor >= self.sensors {
            return;
        }
        let (scores, mut weight) =
            (self.scores.slice(row * width..(row + 1) * width), f64::from(arrival.weight));
        for k in 0..width {
            weight *= self.factors.at(k).response(scores.at(k))[0];
        }
        let cell = arrival.sensor * (self.time_bins.count() + 1) + self.time_bins.of(arrival.time);
        self.add(cell * (width + 1), weight);
        for k in 0..width {
            self.add(
                cell * (width + 1) + 1 + k,
                weight * self.factors.at(k).response(scores.at(k))[1],
            );
        }
    }
}

#[cfg(test)]
mod tests {
    /// One fingerprint covers all the kernels of this crate.
    #[test]
    fn the_stored_ptx_is_that_of_this_source() {
        <super::AddYields as navray_device::Launch>::check_ptx().unwrap();
    }
}
