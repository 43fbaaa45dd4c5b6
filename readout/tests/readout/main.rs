//! Readout, PDFs and likelihoods, against closed forms.

mod channels;
mod likelihood;
mod tracks;

use std::ops::Range;

use navray_core::algebra::Vector3;
use navray_core::{Random, Real};
use navray_device::Device;
use navray_optics::{Boundary, Flag, Photon, StoredPhoton};
use navray_readout::{Channels, Electronics, Readout};

fn cpu() -> Device {
    Device::cpu(1).unwrap()
}

fn photon<R: Real>(event: u32, item: u64, time: f64, weight: f32) -> Photon<R> {
    let random = Random::new(0, event, item);
    let mut photon = Photon::new(
        Flag::Torch,
        Vector3::zeros(),
        Vector3::z(),
        Vector3::x(),
        R::of(400.0),
        random,
    );
    (photon.time, photon.weight) = (time, weight);
    photon
}

fn detect<R: Real>(mut photon: Photon<R>, sensor: u32) -> StoredPhoton<R> {
    let mut cathode = Boundary::between(0, 1, Vector3::z());
    cathode.sensor = sensor;
    photon.detect(&cathode);
    photon.store()
}

/// Light that gives each sensor Poisson-many photons, at exponentially distributed times.
#[derive(Clone, Copy)]
struct Flash {
    sensors: u32,
    /// The mean of a sensor's summed weights.
    mean: f64,
    decay: f64,
    weight: f32,
}

impl Flash {
    fn photons<R: Real>(&self, seed: u64, events: Range<u32>) -> Vec<StoredPhoton<R>> {
        let mut photons = Vec::new();
        for (event, sensor) in
            events.flat_map(|event| (0..self.sensors).map(move |sensor| (event, sensor)))
        {
            let (mut random, mut waited) = (Random::new(seed, event, sensor.into()), 0.0);
            for item in u64::from(sensor) << 32.. {
                let [wait, time] = random.uniform_pair::<f64>().map(|uniform| -uniform.ln());
                waited += wait;
                if waited > self.mean / f64::from(self.weight) {
                    break;
                }
                photons.push(detect(photon(event, item, self.decay * time, self.weight), sensor));
            }
        }
        photons
    }

    fn channels(
        &self,
        device: &Device,
        electronics: &Electronics,
        seed: u64,
        events: u32,
        readouts: u32,
    ) -> Channels {
        let photons = self.photons::<f32>(seed, 0..events);
        let readout = Readout::new(device, electronics, self.sensors as usize).unwrap();
        let mut channels = readout.channels(0..events, readouts).unwrap();
        add(device, &readout, &photons, seed, &mut channels);
        channels
    }

    /// The probability that no photoelectron comes before `time`.
    fn quiet_until(&self, time: f64) -> f64 {
        (-self.mean * (1.0 - (-time / self.decay).exp())).exp()
    }

    /// The density of the earliest photoelectron.
    fn density(&self, time: f64) -> f64 {
        self.mean / self.decay * (-time / self.decay).exp() * self.quiet_until(time)
    }
}

fn add<R: Real>(
    device: &Device,
    readout: &Readout,
    photons: &[StoredPhoton<R>],
    seed: u64,
    channels: &mut Channels,
) {
    readout.enqueue(device, device.upload(photons).unwrap().view(), seed, channels).unwrap();
    device.wait().unwrap();
}

fn mean_and_deviation(values: impl IntoIterator<Item = f64>) -> (f64, f64) {
    let values: Vec<_> = values.into_iter().collect();
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    (mean, (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1.0)).sqrt())
}

#[track_caller]
fn assert_near(found: f64, expected: f64, limit: f64) {
    assert!((found - expected).abs() <= limit, "{found} is not within {limit} of {expected}");
}

/// The mean is within four standard errors of `expected`.
#[track_caller]
fn assert_mean(values: impl ExactSizeIterator<Item = f64>, expected: f64) {
    let count = values.len() as f64;
    let (mean, deviation) = mean_and_deviation(values);
    assert_near(mean, expected, 4.0 * deviation / count.sqrt());
}
