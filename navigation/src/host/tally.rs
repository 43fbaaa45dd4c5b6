//! Counts how tracks ended.

use navray_core::Real;

use crate::kernel::status::Status;
use crate::kernel::stock::{Outcome, Start};

/// Totals over any number of batches. They do not depend on how the tracks were divided.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tally {
    by_status: [u64; Status::ALL.len()],
    sensitive_hits: u64,
    steps: u64,
    path: f64,
    first_fault: Option<(u64, Status)>,
}

impl Tally {
    /// Counts the next tracks.
    pub fn add<R: Real>(&mut self, starts: &[Start<R>], outcomes: &[Outcome<R>]) {
        for (start, outcome) in starts.iter().zip(outcomes) {
            let status = outcome.status();
            self.by_status[status as usize] += 1;
            self.sensitive_hits += u64::from(outcome.sensitive_hits);
            self.steps += u64::from(outcome.steps);
            if outcome.path.is_finite() {
                self.path += outcome.path.to_f64();
            }
            if !status.is_finished() {
                self.first_fault.get_or_insert((start.id(), status));
            }
        }
    }

    /// The number of tracks.
    pub fn tracks(&self) -> u64 {
        self.by_status.iter().sum()
    }

    /// Each status that a track can end with, and how many did.
    pub fn statuses(&self) -> impl Iterator<Item = (Status, u64)> {
        Status::ALL
            .iter()
            .copied()
            .zip(self.by_status)
            .filter(|&(status, _)| status != Status::Alive)
    }

    /// The id and the status of the first track that was not [finished](Status::is_finished).
    pub fn first_fault(&self) -> Option<(u64, Status)> {
        self.first_fault
    }

    /// The hits on sensitive surfaces.
    pub fn sensitive_hits(&self) -> u64 {
        self.sensitive_hits
    }

    /// The mean of those hits over the tracks; 0 if there are no tracks, as for the other means.
    pub fn mean_sensitive_hits(&self) -> f64 {
        self.mean(self.sensitive_hits as f64)
    }

    /// The mean path, in mm.
    pub fn mean_path(&self) -> f64 {
        self.mean(self.path)
    }

    /// The mean number of steps.
    pub fn mean_steps(&self) -> f64 {
        self.mean(self.steps as f64)
    }

    fn mean(&self, sum: f64) -> f64 {
        sum / self.tracks().max(1) as f64
    }
}
