//! Judges what a navigator reported by what the true track crosses.

mod material;
mod nudge;
mod trace;

use navray_core::algebra::cast;
use navray_core::{Jagged, Real};
use navray_navigation::{Hit, Outcome, Status};
use rayon::prelude::*;

pub(crate) use self::{material::material, trace::track};
use crate::host::replay::Replay;
use crate::host::results::{Fault, FaultKind, FaultyTrack, NavigationReport, TracePoint};
use crate::host::settings::ValidationError;
use crate::host::truth::{Scanner, TrueCrossing, TrueTrack};

/// The tracks that one thread judges at a time.
const CHUNK: usize = 64;

impl Scanner {
    /// Adds tracks that any kernel has moved to a report. It must have had this scanner's field and
    /// path limit, no material effects, and [`Recording::All`](navray_navigation::actor::Recording).
    ///
    /// Fails unless each true track has a row of hits and an outcome, all of this detector.
    pub fn compare<R: Real>(
        &self,
        truth: &[TrueTrack],
        hits: &Jagged<Hit<R>>,
        outcomes: &[Outcome<R>],
        report: &mut NavigationReport,
    ) -> Result<(), ValidationError> {
        let (tracks, rows, count) = (truth.len(), hits.rows(), self.scene.detector.surface_count());
        if rows != tracks || outcomes.len() != tracks {
            return Err(ValidationError::Counts { tracks, rows, outcomes: outcomes.len() });
        }
        self.judge_rows(tracks, report, &|row, report| {
            let true_surfaces = truth[row].crossings.iter().map(|crossing| crossing.surface);
            let mut surfaces = true_surfaces.chain(hits.row(row).iter().map(|hit| hit.surface));
            if let Some(surface) = surfaces.find(|&surface| surface >= count) {
                return Err(ValidationError::OtherDetector { surface, count });
            }
            self.add_track(&truth[row], hits.row(row), &outcomes[row], report);
            Ok(())
        })
    }

    /// Adds to `report` what `judge` adds for each of so many rows, on all cores but in order.
    pub(crate) fn judge_rows(
        &self,
        rows: usize,
        report: &mut NavigationReport,
        judge: &(dyn Fn(usize, &mut NavigationReport) -> Result<(), ValidationError> + Sync),
    ) -> Result<(), ValidationError> {
        let part = |chunk: usize| {
            let mut part = NavigationReport::default();
            (chunk * CHUNK..rows).take(CHUNK).try_for_each(|row| judge(row, &mut part))?;
            Ok(part)
        };
        let chunks = (0..rows.div_ceil(CHUNK)).into_par_iter().with_max_len(1);
        let parts: Result<Vec<_>, ValidationError> = chunks.map(part).collect();
        parts?.into_iter().for_each(|part| report.merge(part, self.settings.listed));
        Ok(())
    }

    pub(crate) fn add_track<R: Real>(
        &self,
        truth: &TrueTrack,
        hits: &[Hit<R>],
        outcome: &Outcome<R>,
        report: &mut NavigationReport,
    ) {
        let NavigationReport { counts, residuals, .. } = report;
        counts.tracks += 1;
        let Some(faults) = track(self, truth, hits, outcome, |residual| residuals.add(residual))
        else {
            match outcome.status() {
                Status::OutsideWorld | Status::LeftWorld => counts.outside_world += 1,
                _ => counts.bad_starts += 1,
            }
            return;
        };
        counts.crossings += truth.crossings.len() as u64;
        if faults.is_empty() {
            return;
        }
        let faulty = counts.add(&faults);
        let list = if faulty { &mut report.faulty } else { &mut report.undecidable };
        if list.len() < self.settings.listed {
            list.push(FaultyTrack {
                start: truth.start,
                status: outcome.status(),
                faults,
                truth: truth.crossings.iter().map(TracePoint::from).collect(),
                recorded: hits.iter().map(TracePoint::from).collect(),
                replay: Replay::command::<R>(&self.settings, &truth.start),
            });
        }
    }
}

impl From<&TrueCrossing> for TracePoint {
    fn from(crossing: &TrueCrossing) -> Self {
        let TrueCrossing { surface, volume, kind, path, position, .. } = *crossing;
        Self { surface, volume, kind, path, position }
    }
}

impl<R: Real> From<&Hit<R>> for TracePoint {
    fn from(hit: &Hit<R>) -> Self {
        let (path, position) = (hit.path.to_f64(), cast(hit.position));
        Self { surface: hit.surface, volume: hit.volume, kind: hit.kind(), path, position }
    }
}

impl TracePoint {
    fn fault(self, kind: FaultKind) -> Fault {
        let surface = Some((self.surface, self.volume, self.kind));
        Fault { kind, surface, path: self.path, position: self.position }
    }
}
