//! Tracks that make light, against closed forms.

mod light;
mod scenes;
mod tracks;

use std::ops::Range;

use navray_core::Real;
use navray_core::algebra::Vector3;
use navray_device::Device;

fn cpu() -> Device {
    Device::cpu(1).unwrap()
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
