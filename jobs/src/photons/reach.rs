//! How many of a stored run's photons still count at other factors.

use anyhow::{Result, ensure};
use navray_core::Real;
use navray_light::calibration::{Arrival, Estimate, Parameter};
use navray_optics::process::Score;

/// Sums a run's photons, and then judges factors.
pub struct Reach<'a> {
    parameters: &'a [Parameter],
    light: Estimate,
    /// For each parameter, the weighted sums of its amount, its count and that count's square.
    sums: Vec<[f64; 3]>,
    least_share: f64,
}

impl<'a> Reach<'a> {
    pub fn new(parameters: &'a [Parameter], least_share: f64) -> Self {
        Self {
            parameters,
            light: Estimate { value: 0.0, squares: 0.0 },
            sums: vec![[0.0; 3]; parameters.len()],
            // The device's sums differ from these in their rounding.
            least_share: least_share.min(1.0 - 1e-6),
        }
    }

    pub fn add(&mut self, arrivals: &[Arrival], scores: &[Score]) {
        for (arrival, own) in arrivals.iter().zip(scores.chunks(self.parameters.len().max(1))) {
            let weight = f64::from(arrival.weight);
            self.light.value += weight;
            self.light.squares += weight * weight;
            for (sums, score) in self.sums.iter_mut().zip(own) {
                let count = f64::from(score.count);
                for (sum, term) in sums.iter_mut().zip([score.amount, count, count * count]) {
                    *sum += weight * term;
                }
            }
        }
    }

    /// The effective number of photons as they were simulated.
    pub fn simulated(&self) -> f64 {
        self.light.effective_photons()
    }

    /// The effective number at these factors, where the weights show `found`. Fails if it is too few.
    pub fn check(&self, factors: &[f64], found: f64) -> Result<f64> {
        let (all, simulated) = (|| self.parameters.iter().zip(factors), self.simulated());
        // The weights cannot show the paths that the run lacks.
        let shares = all().zip(&self.sums).map(|((parameter, &factor), sums)| {
            let [depth, count, square] = sums.map(|sum| sum / self.light.value);
            match (parameter.is_survived, parameter.greatest) {
                // For a Poisson process at depth τ, their mean square is exp(τ (1/s - 1)²).
                (true, _) => Real::exp(-depth * (1.0 / factor - 1.0).powi(2)),
                (false, Some(_)) => share_after_reflections(count, square - count * count, factor),
                (false, None) => 1.0,
            }
        });
        let effective = found.min(simulated * shares.product::<f64>());
        let changed =
            all().filter(|it| *it.1 != 1.0).map(|(it, factor)| format!("{}={factor}", it.name));
        ensure!(
            effective >= self.least_share * simulated,
            "at {} the run has an effective number of {effective:.1} photons, of {simulated:.1} as \
             it was simulated; that is too far to extrapolate, so ask for a nearer --factor or \
             --range, or simulate nearer with navray photons --factor",
            changed.collect::<Vec<_>>().join(", "),
        );
        Ok(effective)
    }
}

/// The effective share G(s)² / G(s²) of the weights sⁿ, where G generates the negative binomial
/// distribution of n with this mean and variance. That has the geometric tail of repeated
/// reflections. Counts that spread no more than Poisson's have no such tail, and set no limit.
fn share_after_reflections(mean: f64, variance: f64, factor: f64) -> f64 {
    if !(factor > 1.0 && variance > mean * (1.0 + 1e-9)) {
        return 1.0;
    }
    // G(s) = (1 - excess (s - 1))^(-mean / excess).
    let excess = variance / mean - 1.0;
    let [once, twice] = [factor, factor * factor].map(|s| 1.0 - excess * (s - 1.0));
    if twice > 0.0 { Real::exp(mean / excess * Real::ln(twice / (once * once))) } else { 0.0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_share_after_reflections_is_that_of_a_geometric_series() {
        let again = 0.6_f64;
        let share = |s| share_after_reflections(1.5, 3.75, s);
        let moment = |s: f64| (0..2000).map(|n| (1.0 - again) * (again * s).powi(n)).sum::<f64>();
        for s in [1.01, 1.15, 1.27] {
            assert!((share(s) * moment(s * s) / moment(s).powi(2) - 1.0).abs() < 1e-9, "{s}");
        }
        // From here the weights have no variance.
        assert_eq!(share(1.3), 0.0);
        // An efficiency's count is 0 or 1.
        assert_eq!(share_after_reflections(0.5, 0.25, 2.0), 1.0);
    }
}
