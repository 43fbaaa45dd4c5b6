//! Random sets, with a slow and plain way to evaluate them.

use navray_core::{Random, Real};
use navray_device::Device;
use navray_splines::*;

pub struct Uniform(Random);

impl Uniform {
    pub fn new(seed: u64) -> Self {
        Self(Random::new(seed, 0, 0))
    }

    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.0.uniform_pair::<f64>()[0]
    }

    pub fn many(&mut self, count: usize, low: f64, high: f64) -> Vec<f64> {
        (0..count).map(|_| self.between(low, high)).collect()
    }
}

/// One spline at one value, with its end segments running on.
pub fn spline_at(interpolation: Interpolation, x: &[f64], y: &[f64], value: f64) -> f64 {
    let segment = x[1..x.len() - 1].iter().filter(|&&knot| knot < value).count();
    let Cubic { y, b, c, d } = interpolation.cubics(x, y).unwrap()[segment];
    let t = value - x[segment];
    y + b * t + c * t.powi(2) + d * t.powi(3)
}

/// A set of one event with one spline.
pub fn one_spline<R: Real>(interpolation: Interpolation, x: &[f64], y: &[f64]) -> SplineSet<R> {
    let mut builder = SplineSetBuilder::new(1, &[Parameter::new("dial", interpolation)]).unwrap();
    builder.add(0, 0, x, y).unwrap();
    builder.finish().unwrap()
}

/// The events' weights, which must have the same bits on every device.
pub fn weights<R: Real>(
    set: &SplineSet<R>,
    extrapolation: Extrapolation,
    values: &[f64],
) -> Vec<f64> {
    on_every_device(|device| {
        let mut reweighter = Reweighter::new(device, set, extrapolation).unwrap();
        reweighter
            .weights(Per::Event, values)
            .unwrap()
            .iter()
            .map(|weight| weight.to_f64())
            .collect()
    })
}

/// What `compute` gives, which must be the same bits on every device and number of threads.
pub fn on_every_device(compute: impl Fn(&Device) -> Vec<f64>) -> Vec<f64> {
    thread_local!(static DEVICES: Vec<Device> = Device::all_for_test());
    let bits = |values: &[f64]| values.iter().map(|value| value.to_bits()).collect::<Vec<_>>();
    let first = compute(&Device::cpu(1).unwrap());
    DEVICES.with(|devices| {
        for device in devices {
            let found = compute(device);
            assert!(bits(&found) == bits(&first), "{device} gives {found:?} for {first:?}");
        }
    });
    first
}

#[track_caller]
pub fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(found.len(), expected.len());
    for (place, (found, expected)) in found.iter().zip(expected).enumerate() {
        let limit = tolerance * expected.abs().max(1.0);
        assert!((found - expected).abs() <= limit, "number {place} is {found}, not {expected}");
    }
}

struct Spline {
    event: usize,
    parameter: usize,
    x: Vec<f64>,
    y: Vec<f64>,
}

/// Events with splines of every interpolation, rare and common, on 2 to 20 knots that span -2 to 2
/// or, for some events, more.
pub struct Model {
    pub parameters: Vec<Parameter>,
    splines: Vec<Spline>,
    pub bins: Vec<u32>,
    pub base: Vec<f64>,
    pub data: Vec<f64>,
}

impl Model {
    pub fn new(seed: u64, events: usize, parameters: usize, bins: usize) -> Self {
        let mut uniform = Uniform::new(seed);
        let parameters: Vec<_> = (0..parameters)
            .map(|i| Parameter::new(format!("p{i}"), Interpolation::ALL[i % 6]))
            .collect();
        let mut splines = Vec::new();
        for (parameter, rules) in parameters.iter().enumerate() {
            let is_line = rules.interpolation == Interpolation::LinearFunc;
            let knots = if is_line { 2 } else { [7, 2, 3, 20, 5][parameter % 5] };
            for event in (0..events).rev() {
                if uniform.between(0.0, 1.0) < [1.0, 0.5, 0.03, 0.8][parameter % 4] {
                    let reach = if event % 11 == 0 { 2.5 } else { 2.0 };
                    let x = (0..knots)
                        .map(|i| reach * (2.0 * f64::from(i) / f64::from(knots - 1) - 1.0))
                        .collect();
                    splines.push(Spline {
                        event,
                        parameter,
                        x,
                        y: uniform.many(knots as usize, 0.8, 1.2),
                    });
                }
            }
        }
        let bin = |value: f64| if value < 0.0 { NO_BIN } else { value as u32 };
        Self {
            parameters,
            splines,
            bins: uniform
                .many(events, -0.05 * bins as f64, bins as f64)
                .into_iter()
                .map(bin)
                .collect(),
            base: uniform.many(events, -0.1, 1.0),
            data: uniform
                .many(bins, 0.0, (events / bins) as f64)
                .into_iter()
                .map(f64::floor)
                .collect(),
        }
    }

    pub fn set<R: Real>(&self) -> SplineSet<R> {
        let mut builder = SplineSetBuilder::new(self.bins.len(), &self.parameters).unwrap();
        for Spline { event, parameter, x, y } in &self.splines {
            builder.add(*event, *parameter, x, y).unwrap();
        }
        builder.finish().unwrap()
    }

    pub fn likelihood<R: Real>(&self, device: &Device, statistic: Statistic) -> Likelihood<R> {
        let (set, base): (_, Vec<_>) = (self.set(), self.base.iter().copied().map(R::of).collect());
        let sample =
            Sample::new(&set, &self.bins, &self.data).with_weights(&base).with_statistic(statistic);
        Likelihood::new(device, &[sample], Extrapolation::Cubic).unwrap()
    }

    pub fn vectors(&self, count: usize) -> Vec<f64> {
        Uniform::new(count as u64).many(count * self.parameters.len(), -2.0, 2.0)
    }

    /// Each spline's event, parameter and weight.
    pub fn factors(&self, values: &[f64]) -> impl Iterator<Item = (usize, usize, f64)> {
        self.splines.iter().map(|&Spline { event, parameter, ref x, ref y }| {
            (
                event,
                parameter,
                spline_at(self.parameters[parameter].interpolation, x, y, values[parameter]),
            )
        })
    }

    pub fn weights(&self, values: &[f64]) -> Vec<f64> {
        let mut weights = vec![1.0; self.bins.len()];
        self.factors(values).for_each(|(event, _, factor)| weights[event] *= factor);
        weights
    }

    pub fn histogram(&self, values: &[f64]) -> Vec<Prediction> {
        let mut histogram = vec![Prediction::default(); self.data.len()];
        for ((weight, base), &bin) in self.weights(values).iter().zip(&self.base).zip(&self.bins) {
            if weight * base > 0.0 && bin != NO_BIN {
                histogram[bin as usize].sum += weight * base;
                histogram[bin as usize].squares += (weight * base).powi(2);
            }
        }
        histogram
    }

    pub fn nll(&self, statistic: Statistic, values: &[f64]) -> f64 {
        self.histogram(values)
            .into_iter()
            .zip(&self.data)
            .map(|(bin, &data)| statistic.of_bin(data, bin))
            .sum()
    }
}
