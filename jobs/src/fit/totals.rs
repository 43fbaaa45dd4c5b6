//! The summary of a run of fits.

use std::collections::BTreeMap;

use navray_core::Real;
use navray_fit::files::Key;
use navray_fit::{Fit, FitStatus};

use crate::faults::over_one_percent;
use crate::summary::Summary;

#[derive(Default)]
pub struct Totals {
    statuses: BTreeMap<FitStatus, u64>,
    first_fault: Option<(u64, FitStatus)>,
    chi2: f64,
    /// Degrees of freedom, measurements, outliers and holes.
    counts: [u64; 4],
}

impl Totals {
    pub fn add<R: Real>(&mut self, keys: &[Key], fits: &[Fit<R>]) {
        for (key, fit) in keys.iter().zip(fits) {
            *self.statuses.entry(fit.status).or_default() += 1;
            self.first_fault =
                self.first_fault.or(fit.status.is_fault().then_some((key.id, fit.status)));
            self.chi2 += if fit.status == FitStatus::Fitted { fit.chi2.to_f64() } else { 0.0 };
            let own = [fit.ndf, fit.measurements, fit.outliers, fit.holes];
            self.counts.iter_mut().zip(own).for_each(|(sum, count)| *sum += u64::from(count));
        }
    }

    pub fn chi2_per_ndf(&self) -> f64 {
        self.chi2 / self.counts[0] as f64
    }

    pub fn report(&self, summary: Summary) -> Summary {
        let ([ndf, measurements, outliers, holes], fault) = (self.counts, self.first_fault);
        let (tracks, ratio) = (self.statuses.values().sum::<u64>(), self.chi2_per_ndf());
        summary
            .with("tracks", tracks)
            .with_counts(
                "statuses",
                self.statuses.iter().map(|(status, &count)| (status.name(), count)),
            )
            .with_text(
                "first_fault",
                fault.map(
                    |(id, status)| serde_json::json!({"track_id": id, "status": status.name()}),
                ),
                fault.map_or(String::new(), |(id, status)| format!("track {id}: {status}")),
            )
            .with("measurements_used", measurements)
            .with("outliers", outliers)
            .with("holes", holes)
            .with_text(
                "chi2_per_ndf",
                ratio,
                if ndf > 0 { format!("{ratio:.4}") } else { String::new() },
            )
            .with_failure(self.failure(tracks))
    }

    fn failure(&self, tracks: u64) -> Option<String> {
        let faults = self.statuses.iter().filter(|(status, _)| status.is_fault());
        let faults = over_one_percent(
            "tracks",
            tracks,
            faults.map(|(status, &count)| (status.name(), count)),
        );
        let none = tracks > 0 && !self.statuses.contains_key(&FitStatus::Fitted);
        let failure =
            faults.or(none.then(|| format!("none of the {tracks} tracks could be fitted")))?;
        let commonest =
            self.statuses.iter().filter(|(it, _)| **it != FitStatus::Fitted).max_by_key(|it| it.1);
        Some(match commonest?.0 {
            FitStatus::MissedTarget => {
                failure + "; tracks along the z axis need a --target such as plane:0,0,0,0,0,1"
            }
            FitStatus::Underdetermined => {
                failure + "; if the field hardly bends them, give --momentum"
            }
            _ => failure,
        })
    }
}
