//! Whether the fits are as good as their covariances claim.

use std::f64::consts::TAU;
use std::fmt;

use navray::prelude::algebra::solve_definite;
use navray::prelude::*;

use crate::simulation::Sample;
use crate::{Fits, State};

/// The mean and the width of some values.
#[derive(Clone, Copy, Debug, Default)]
pub struct Moments {
    /// How many values there are.
    pub count: f64,
    sum: f64,
    squares: f64,
}

impl Moments {
    fn add(&mut self, value: f64) {
        self.count += 1.0;
        self.sum += value;
        self.squares += value * value;
    }

    /// The mean.
    pub fn mean(&self) -> f64 {
        self.sum / self.count
    }

    /// The standard deviation.
    pub fn width(&self) -> f64 {
        (self.squares / self.count - self.mean().powi(2)).sqrt()
    }
}

/// The errors of some states, in units of the errors that they claim.
#[derive(Clone, Copy, Debug, Default)]
pub struct Pulls {
    /// Each parameter's. They should have mean 0 and width 1.
    pub each: [Moments; 6],
    /// The χ² of all six against the truth, which tests the correlations. Its mean should be 6.
    pub joint: Moments,
}

impl Pulls {
    fn add<R: Real>(&mut self, state: &State<R>, truth: &BoundParameters<f64>) {
        let covariance = state.covariance.cast::<f64>().matrix();
        let mut error = state.parameters.cast().vector() - truth.vector();
        error[2] -= TAU * (error[2] / TAU).round();
        for (i, pulls) in self.each.iter_mut().enumerate() {
            pulls.add(error[i] / covariance[(i, i)].sqrt());
        }
        self.joint.add(solve_definite(&covariance, &error).map_or(f64::NAN, |x| x.dot(&error)));
    }
}

/// A comparison of fits with the truth. It prints as a table.
#[derive(Clone, Copy, Debug, Default)]
pub struct Quality {
    /// At one measurement of each track, since those of one track are not independent.
    pub filtered: Pulls,
    /// At the same one.
    pub smoothed: Pulls,
    /// At the perigee.
    pub perigee: Pulls,
    /// The sum of all tracks' χ².
    pub chi2: f64,
    /// What that sum should be, within the root of twice as much.
    pub degrees_of_freedom: f64,
    /// The fits that did not use all their measurements. They count above too.
    pub incomplete: usize,
}

impl Quality {
    /// Compares `fits` with the `sample` that they came from.
    pub fn of<R: Real>(fits: &Fits<R>, sample: &Sample<R>) -> Self {
        let mut quality = Self::default();
        for (track, summary) in fits.summaries.iter().enumerate() {
            quality.perigee.add(&summary.perigee, &sample.true_perigees[track]);
            quality.chi2 += summary.perigee.chi2.to_f64();
            quality.degrees_of_freedom += f64::from(2 * summary.used);
            quality.incomplete += usize::from(summary.status() != Status::ReachedTarget);
            if let Some(hit) = track.checked_rem(summary.used as usize) {
                let truth = &sample.true_hits.row(track)[hit].parameters;
                quality.filtered.add(&fits.filtered.row(track)[hit], truth);
                quality.smoothed.add(&fits.smoothed.row(track)[hit], truth);
            }
        }
        quality
    }
}

impl fmt::Display for Quality {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let columns = [self.filtered, self.smoothed, self.perigee];
        writeln!(out, "pulls {:>17} {:>17} {:>17}", "filtered", "smoothed", "at the perigee")?;
        for (i, name) in ["loc0", "loc1", "phi", "theta", "q/p", "time"].iter().enumerate() {
            let cell = |pulls: Moments| format!("{:+10.3} ± {:.3}", pulls.mean(), pulls.width());
            writeln!(out, "{name:5}{}", columns.map(|column| cell(column.each[i])).concat())?;
        }
        let joint = columns.map(|column| format!("{:18.3}", column.joint.mean()));
        writeln!(out, "joint{}", joint.concat())?;
        let (ratio, error) =
            (self.chi2 / self.degrees_of_freedom, (2.0 / self.degrees_of_freedom).sqrt());
        writeln!(out, "chi2 per degree of freedom: {ratio:.4} ± {error:.4}")?;
        write!(out, "fits that missed a measurement: {}", self.incomplete)
    }
}
