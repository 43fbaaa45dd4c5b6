//! A synthetic fit: events with seven-knot splines, in 2,000 bins, under the Barlow-Beeston statistic.

use std::time::{Duration, Instant};

use navray_core::{Random, Real};
use navray_device::Device;
use navray_splines::{
    Extrapolation, Interpolation, Likelihood, Parameter, Per, Reweighter, Sample, SplineError,
    SplineFile, SplineSet, SplineSetBuilder, Statistic,
};

use crate::{BenchResult, Timing};

/// The vectors in a batch.
pub const BATCH: usize = 64;
const BINS: usize = 2000;
const KNOTS: [f64; 7] = [-3.0, -2.0, -1.0, 0.0, 1.0, 2.0, 3.0];

/// The size of a workload.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    /// What the results' names begin with.
    name: &'static str,
    /// The number of events.
    pub events: usize,
    parameters: usize,
    /// The chance that an event responds to the first parameter and to the last. It is linear between.
    chances: [f64; 2],
}

impl Shape {
    /// The workload that MaCh3 was measured on, with 20 splines an event.
    pub const STANDARD: Self =
        Self { name: "splines", events: 1_000_000, parameters: 50, chances: [0.1, 0.7] };
    /// The size of a real fit, with 23 million splines. They fall at random, which is the worst case:
    /// real events of one interaction mode respond to the same parameters.
    pub const SPARSE: Self = Self {
        name: "splines/sparse",
        events: 2_400_000,
        parameters: 780,
        chances: [23.0 / (2.4 * 780.0); 2],
    };

    fn result(&self, case: &str, device: &Device, items: usize, time: Duration) -> BenchResult {
        BenchResult::new(format!("{}/{case}", self.name), device, items as u64, time)
    }
}

/// Events, data and a supply of parameter vectors.
pub struct Workload<R> {
    set: SplineSet<R>,
    bins: Vec<u32>,
    weights: Vec<R>,
    data: Vec<f64>,
    /// Uniform from -3 to 3.
    values: Vec<f64>,
}

impl<R: Real> Workload<R> {
    /// Draws a workload, which is the same on every machine.
    pub fn new(shape: Shape, seed: u64) -> Result<Self, SplineError> {
        let (mut bins, mut weights, mut data) = (Vec::new(), Vec::new(), vec![0.0; BINS]);
        let mut random = Random::new(seed, 0, 0);
        for _ in 0..shape.events {
            let [place, weight] = random.uniform_pair::<f64>();
            let (bin, weight) = ((place * BINS as f64) as usize, 0.05 + 0.1 * weight);
            bins.push(bin as u32);
            weights.push(R::of(weight));
            data[bin] += weight;
        }
        data.iter_mut().for_each(|count| *count = count.round());
        let value = |_| 6.0 * random.uniform_pair::<f64>()[0] - 3.0;
        let values = (0..16 * BATCH * shape.parameters).map(value).collect();
        Ok(Self { set: splines(shape, seed)?, bins, weights, data, values })
    }

    /// The fit, on a device.
    pub fn likelihood(&self, device: &Device) -> Result<Likelihood<R>, SplineError> {
        let sample = Sample::new(&self.set, &self.bins, &self.data).with_weights(&self.weights);
        Likelihood::new(
            device,
            &[sample.with_statistic(Statistic::BarlowBeeston)],
            Extrapolation::Cubic,
        )
    }

    /// Gives `count` new vectors at each call, and begins again after 1,024.
    pub fn steps<'a>(&'a self, count: usize) -> impl FnMut() -> &'a [f64] {
        let mut steps = self.values.chunks_exact(count * self.set.parameters().len()).cycle();
        move || steps.next().expect("no more than 1,024 vectors are asked for at once")
    }
}

fn splines<R: Real>(shape: Shape, seed: u64) -> Result<SplineSet<R>, SplineError> {
    let parameter = |number| Parameter::new(format!("dial_{number}"), Interpolation::TSpline3);
    let parameters: Vec<_> = (0..shape.parameters).map(parameter).collect();
    let mut builder = SplineSetBuilder::new(shape.events, &parameters)?;
    for parameter in 0..shape.parameters {
        let [first, last] = shape.chances;
        let chance = first + (last - first) * parameter as f64 / (shape.parameters - 1) as f64;
        let (mut random, miss) = (Random::new(seed, 1, parameter as u64), Real::ln(1.0 - chance));
        let mut event = 0;
        loop {
            let [gap, slope, bend, kink] =
                random.words().map(|word| (f64::from(word) + 0.5) / 2_f64.powi(32));
            // The gaps between the events that respond are geometric.
            event += (Real::ln(gap) / miss) as usize;
            if event >= shape.events {
                break;
            }
            let (slope, bend, kink) =
                (0.1 * (slope - 0.45), 0.01 * (bend - 0.5), 0.02 * (kink - 0.5));
            let y = KNOTS.map(|x| 1.0 + x * (slope + x * bend) + kink * x.abs());
            builder.add(event, parameter, &KNOTS, &y)?;
            event += 1;
        }
    }
    builder.finish()
}

/// Times steps by the host's clock, from a vector going in to its result coming out. The rates are
/// in vectors a second, and the checksums are those of the first vectors.
pub fn measure<R: Real>(
    device: &Device,
    shape: Shape,
    seed: u64,
    timing: Timing,
) -> Result<Vec<BenchResult>, SplineError> {
    let workload = Workload::<R>::new(shape, seed)?;
    let mut likelihood = workload.likelihood(device)?;
    let (first, first_batch) = (workload.steps(1)(), workload.steps(BATCH)());
    let (mut vector, mut batch) = (workload.steps(1), workload.steps(BATCH));

    let time = timing.on_host(|| likelihood.nll(vector()).map(drop))?;
    let single =
        shape.result("likelihood", device, 1, time).with_checksum("nll", likelihood.nll(first)?);
    let time = timing.on_host(|| likelihood.batch(batch()).map(drop))?;
    let mean = likelihood.batch(first_batch)?.iter().sum::<f64>() / BATCH as f64;
    let batched = shape.result("batch64", device, BATCH, time).with_checksum("mean_nll", mean);
    let time = timing.on_host(|| likelihood.gradient(vector()).map(drop))?;
    let norm = likelihood.gradient(first)?.1.iter().map(|slope| slope * slope).sum::<f64>().sqrt();
    Ok(vec![single, batched, shape.result("gradient", device, 1, time).with_checksum("norm", norm)])
}

/// Times what comes before a fit, once and in splines a second, with a temporary file for the
/// prepared set. Then times the weights of all events arriving on the host, in vectors a second.
pub fn measure_preparation<R: Real>(
    device: &Device,
    shape: Shape,
    seed: u64,
    timing: Timing,
) -> anyhow::Result<Vec<BenchResult>> {
    fn timed<T, E>(work: impl FnOnce() -> Result<T, E>) -> Result<(T, Duration), E> {
        let start = Instant::now();
        work().map(|made| (made, start.elapsed()))
    }
    let gigabytes = |bytes: u64| bytes as f64 / 1e9;
    let (mut workload, time) = timed(|| Workload::<R>::new(shape, seed))?;
    let splines = workload.set.splines();
    let built =
        shape.result("build", device, splines, time).with_checksum("splines", splines as f64);

    let (path, file) =
        (tempfile::NamedTempFile::new()?.into_temp_path(), SplineFile::from(workload.set));
    let ((), time) = timed(|| file.save(&path))?;
    drop(file);
    let saved = shape
        .result("save", device, splines, time)
        .with_checksum("gigabytes", gigabytes(path.metadata()?.len()));
    let (file, time) = timed(|| SplineFile::read(&path, None, None))?;
    workload.set = file.splines;
    let loaded = shape
        .result("load", device, splines, time)
        .with_checksum("splines", workload.set.splines() as f64);

    let (likelihood, time) = timed(|| workload.likelihood(device))?;
    let size = gigabytes(likelihood.spline_bytes() as u64);
    let arranged = shape.result("arrange", device, splines, time).with_checksum("gigabytes", size);
    drop(likelihood);

    let mut reweighter = Reweighter::new(device, &workload.set, Extrapolation::Cubic)?;
    let mut vector = workload.steps(1);
    let sum: f64 =
        reweighter.weights(Per::Event, vector())?.iter().map(|weight| weight.to_f64()).sum();
    let time = timing.on_host(|| reweighter.weights(Per::Event, vector()).map(drop))?;
    let weights =
        shape.result("weights", device, 1, time).with_checksum("mean", sum / shape.events as f64);
    Ok(vec![built, saved, loaded, arranged, weights])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_workloads_have_the_promised_numbers_of_splines() {
        for (shape, per_event) in [(Shape::STANDARD, 20.0), (Shape::SPARSE, 23.0 / 2.4)] {
            let set = splines::<f32>(Shape { events: 5000, ..shape }, 1).unwrap();
            // An event's count has a variance below its mean; this is four standard errors.
            assert!(
                (set.splines() as f64 / 5000.0 - per_event).abs()
                    < 4.0 * (per_event / 5000.0).sqrt()
            );
        }
    }
}
