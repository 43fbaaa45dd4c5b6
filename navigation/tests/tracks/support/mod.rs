//! What the topics share.

mod helix;
mod motion;
mod scenes;
mod trial;

pub use helix::{Helix, assert_follows};
pub use motion::integrate;
pub use navray_core::Precision::{Double, Single};
use navray_core::Random;
use navray_core::algebra::{Matrix6, Vector3, Vector6, direction, norm};
use navray_navigation::{Covariance, Start};
pub use scenes::*;
pub use trial::{Record, Trace, Trial, bytes, cpu};

pub type Point = Vector3<f64>;

/// The muon's mass in GeV.
pub const MUON: f64 = 0.105_658_375_5;

pub fn xyz(x: f64, y: f64, z: f64) -> Point {
    Point::new(x, y, z)
}

/// A negative muon at time 0.
pub fn muon(position: Point, momentum: Point) -> Start<f64> {
    Start::free(0, position, 0.0, momentum, -1.0)
}

/// Tracks from the origin with alternating charges, uniform in phi and in eta up to `max_eta`.
pub fn spray(count: u64, pt: f64, max_eta: f64) -> Vec<Start<f64>> {
    let start = |id| {
        let [turns, height] = Random::new(1, 0, id).uniform_pair::<f64>();
        let eta = (2.0 * height - 1.0) * max_eta;
        let heading = direction(std::f64::consts::TAU * turns, 2.0 * (-eta).exp().atan());
        let charge = if id % 2 == 0 { -1.0 } else { 1.0 };
        Start::free(id, Point::zeros(), 0.0, heading * pt * eta.cosh(), charge)
    };
    (0..count).map(start).collect()
}

/// These widths, with correlations (-0.3)^|i - j|.
pub fn correlated(sigmas: [f64; 6]) -> Covariance<f64> {
    let entry = |i: usize, j: usize| sigmas[i] * sigmas[j] * (-0.3_f64).powi(i.abs_diff(j) as i32);
    Covariance::from_matrix(&Matrix6::from_fn(entry))
}

/// Holds each entry of a covariance to `tolerance` times σᵢ σⱼ.
#[track_caller]
pub fn assert_covariance(found: &Matrix6<f64>, expected: &Matrix6<f64>, tolerance: f64) {
    let sigmas = expected.diagonal().map(f64::sqrt);
    let gap = largest((found - expected).component_div(&(sigmas * sigmas.transpose())).as_slice());
    assert!(gap < tolerance, "off by {gap:e}: {found:.3e} is not {expected:.3e}");
}

/// `a - b` for bound parameters, with phi the short way round.
pub fn residual(a: Vector6<f64>, b: Vector6<f64>) -> Vector6<f64> {
    let mut difference = a - b;
    difference[2] = difference[2].sin().atan2(difference[2].cos());
    difference
}

/// The greatest magnitude. Fails on NaN, which `max` would skip.
#[track_caller]
pub fn largest(values: &[f64]) -> f64 {
    assert!(values.iter().all(|value| value.is_finite()), "{values:?}");
    values.iter().fold(0.0, |largest, value| value.abs().max(largest))
}

#[track_caller]
pub fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "{found} is not {expected} ± {tolerance:e}");
}

#[track_caller]
pub fn assert_at(found: Point, expected: Point, tolerance: f64) {
    assert!(norm(found - expected) <= tolerance, "{found:?} is not {expected:?} ± {tolerance:e}");
}

/// Holds the mean to 0 and the variance to 1, within four standard errors.
#[track_caller]
pub fn assert_standard_normal(what: &str, values: impl Iterator<Item = f64>) {
    let values: Vec<f64> = values.collect();
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    let variance = values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / count;
    assert!(
        mean.abs() < 4.0 / count.sqrt() && (variance - 1.0).abs() < 4.0 * (2.0 / count).sqrt(),
        "{what}: mean {mean} and variance {variance} of {count} values"
    );
}
