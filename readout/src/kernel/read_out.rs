//! The kernel that adds photons to channels.

use navray_core::{DeviceCopy, Kernel, Random, Real, View, ViewMut};
use navray_optics::NONE;
use navray_optics::streams::{Purpose, derived_seed};
use navray_optics::{Flag, Photon, StoredPhoton};

use crate::kernel::cell::{self, Layout};

kernels! {
    read_out<R> = ReadOut<'_, R>;
}

/// Each photoelectron is drawn singly, so a weight must be bounded.
pub(crate) const MAX_WEIGHT: f32 = 65_536.0;

/// The kinds of detected photon that are counted, as indices of their counts.
#[derive(Clone, Copy)]
pub(crate) enum Count {
    Unconnected,
    Heavy,
    OtherEvent,
    Unreadable,
}

#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub(crate) struct ReadOut<'a, R: Real> {
    pub photons: View<'a, StoredPhoton<R>>,
    pub channel_of_sensor: View<'a, u32>,
    /// Points of the inverse CDFs: a probability, and the time in ns or the charge in quanta.
    pub times: View<'a, [f64; 2]>,
    pub charges: View<'a, [f64; 2]>,
    pub words: ViewMut<'a, u64>,
    pub counts: ViewMut<'a, u64>,
    pub layout: Layout,
    pub seed: u64,
    /// The threads that share one photon's readouts.
    pub lanes: u32,
}

/// The value below which lies `probability`, which is between 0 and 1.
#[inline(always)]
fn quantile(points: View<'_, [f64; 2]>, probability: f64) -> f64 {
    let (mut low, mut high) = (0, points.len() - 1);
    while high - low > 1 {
        let middle = low + (high - low) / 2;
        if points.at(middle)[0] <= probability { low = middle } else { high = middle }
    }
    let ([below, first], [above, last]) = (points.at(low), points.at(high));
    Real::mul_add((probability - below) / (above - below), last - first, first)
}

impl<R: Real> ReadOut<'_, R> {
    /// What keeps a photon out of the channels, or makes it stand out.
    #[inline(always)]
    fn anomaly(&self, photon: &Photon<R>, channel: u32, event: u32) -> Option<Count> {
        if !(photon.time.is_finite() && photon.weight >= 0.0 && photon.weight <= MAX_WEIGHT) {
            Some(Count::Unreadable)
        } else if event >= self.layout.events {
            Some(Count::OtherEvent)
        } else if channel == NONE {
            Some(Count::Unconnected)
        } else {
            (photon.weight > 1.0).then_some(Count::Heavy)
        }
    }

    #[inline(always)]
    fn read(&self, photon: &Photon<R>, readout: u32, cell: u32) {
        let seed = derived_seed(self.seed, Purpose::Readout, readout);
        let mut random = Random::new(seed, photon.random.event(), photon.random.item());

        // Rounding the weight at random keeps its mean, below 1 and above.
        let count = (f64::from(photon.weight) + random.uniform_pair::<f64>()[0]).to_i32() as u32;
        let (mut earliest, mut quanta) = (f64::INFINITY, 0);
        for _ in 0..count {
            let [when, size] = random.uniform_pair::<f64>();
            earliest = Real::min(quantile(self.times, when), earliest);
            quanta += i64::from(Real::floor(quantile(self.charges, size) + 0.5).to_i32());
        }
        if count > 0 {
            let time = photon.time + earliest;
            cell::add(self.words, cell, time, quanta, count, photon.flags());
        }
    }
}

impl<R: Real> Kernel for ReadOut<'_, R> {
    #[inline(always)]
    fn run(&self, index: u32) {
        let (photon, lane) = (self.photons.at(index / self.lanes).restore(0), index % self.lanes);
        if photon.flags() & (Flag::Detected.bit() | Flag::Culled.bit()) != Flag::Detected.bit() {
            return;
        }
        let channel = self.channel_of_sensor.get(photon.sensor()).unwrap_or(NONE);
        let event = photon.random.event().wrapping_sub(self.layout.first_event);
        if let Some(anomaly) = self.anomaly(&photon, channel, event) {
            if lane == 0 {
                self.counts.fetch_add(anomaly as u32, 1);
            }
            if !matches!(anomaly, Count::Heavy) {
                return;
            }
        }
        let mut readout = lane;
        while readout < self.layout.readouts {
            self.read(
                &photon,
                readout,
                self.layout.cell(channel, self.layout.trial(event, readout)),
            );
            readout += self.lanes;
        }
    }
}
