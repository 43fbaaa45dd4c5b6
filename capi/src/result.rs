//! The hits and the totals of a run.

use std::collections::TryReserveError;

use navray_jobs::photons::Run;
use navray_optics::{Flag, NONE};

use crate::arguments::{Out, Owned, lend, required};
use crate::error::{Status, free, guard};
use crate::texts::Text;

pub struct RunResult {
    hits: Hits,
    summary: Summary,
    warnings: Vec<Text>,
}

/// The header's hit has no field for a weight or for its time in full.
#[derive(Default)]
pub struct Hits {
    rows: Vec<Hit>,
    times: Vec<f64>,
    weights: Vec<f32>,
    track_ids: Vec<i64>,
    paths: Vec<PathEnds>,
}

impl Hits {
    pub fn extend(&mut self, hits: &[navray_optics::Hit]) -> Result<(), TryReserveError> {
        self.rows.try_reserve(hits.len())?;
        self.times.try_reserve(hits.len())?;
        self.weights.try_reserve(hits.len())?;
        self.track_ids.try_reserve(hits.len())?;
        self.rows.extend(hits.iter().map(Hit::from));
        self.times.extend(hits.iter().map(|hit| hit.time));
        self.weights.extend(hits.iter().map(|hit| hit.weight));
        self.track_ids.extend(hits.iter().map(|hit| hit.track_id));
        Ok(())
    }

    pub fn extend_paths(
        &mut self,
        births: &[navray_optics::Hit],
        ends: &[[f64; 3]],
    ) -> Result<(), TryReserveError> {
        self.paths.try_reserve(ends.len())?;
        self.paths.extend(births.iter().zip(ends).map(|(birth, &end)| PathEnds {
            end,
            birth_time: birth.time,
            birth_position: birth.photon.position,
            birth_direction: birth.photon.direction,
            birth_polarisation: birth.photon.polarisation,
            birth_wavelength: birth.photon.wavelength,
        }));
        Ok(())
    }
}

#[repr(C)]
struct PathEnds {
    end: [f64; 3],
    birth_time: f64,
    birth_position: [f32; 3],
    birth_direction: [f32; 3],
    birth_polarisation: [f32; 3],
    birth_wavelength: f32,
}

#[repr(C)]
pub struct Hit {
    photon: u64,
    event: u32,
    sensor: u32,
    position: [f32; 3],
    time: f32,
    direction: [f32; 3],
    wavelength: f32,
    polarisation: [f32; 3],
    flags: u32,
}

#[repr(C)]
struct Summary {
    photons: u64,
    fates: [u64; 16],
    unfinished: u64,
    faults: u64,
    first_fault: Text,
}

impl From<&navray_optics::Hit> for Hit {
    fn from(hit: &navray_optics::Hit) -> Self {
        let photon = &hit.photon;
        Self {
            photon: hit.index_in_event,
            event: hit.event,
            sensor: photon.sensor().unwrap_or(NONE),
            position: photon.position,
            time: photon.time,
            direction: photon.direction,
            wavelength: photon.wavelength,
            polarisation: photon.polarisation,
            flags: photon.flags,
        }
    }
}

impl RunResult {
    pub fn new(hits: Hits, run: &Run) -> Self {
        use navray_navigation::Status;
        let tally = &run.totals.tally;
        let paused = tally.status(Status::Alive);
        let finished = Status::ALL.iter().filter(|status| status.is_finished());
        let finished: u64 = finished.map(|&status| tally.status(status)).sum();
        let first_fault = tally.first_fault().map(|(row, cause)| format!("photon {row}: {cause}"));
        let summary = Summary {
            photons: tally.photons(),
            fates: Flag::ALL.map(|flag| tally.fate(flag)),
            unfinished: paused + tally.status(Status::PathLimit),
            faults: tally.photons() - finished - paused,
            first_fault: Text::new(&first_fault.unwrap_or_default()),
        };
        Self { hits, summary, warnings: Text::list(&run.warnings) }
    }

    pub fn has_weights(&self) -> bool {
        self.hits.weights.iter().any(|&weight| weight != 1.0)
    }
}

#[unsafe(no_mangle)]
extern "C" fn navray_result_hits(
    result: Option<&RunResult>,
    hits: Out<*const Hit>,
    count: Out<usize>,
) -> Status {
    guard(|| lend(&required(result, "result")?.hits.rows, hits, "hits", count))
}

#[unsafe(no_mangle)]
extern "C" fn navray_result_times(
    result: Option<&RunResult>,
    times: Out<*const f64>,
    count: Out<usize>,
) -> Status {
    guard(|| lend(&required(result, "result")?.hits.times, times, "times", count))
}

#[unsafe(no_mangle)]
extern "C" fn navray_result_weights(
    result: Option<&RunResult>,
    weights: Out<*const f32>,
    count: Out<usize>,
) -> Status {
    guard(|| lend(&required(result, "result")?.hits.weights, weights, "weights", count))
}

#[unsafe(no_mangle)]
extern "C" fn navray_result_track_ids(
    result: Option<&RunResult>,
    track_ids: Out<*const i64>,
    count: Out<usize>,
) -> Status {
    guard(|| lend(&required(result, "result")?.hits.track_ids, track_ids, "track_ids", count))
}

#[unsafe(no_mangle)]
extern "C" fn navray_result_paths(
    result: Option<&RunResult>,
    paths: Out<*const PathEnds>,
    count: Out<usize>,
) -> Status {
    guard(|| lend(&required(result, "result")?.hits.paths, paths, "paths", count))
}

#[unsafe(no_mangle)]
extern "C" fn navray_result_summary(
    result: Option<&RunResult>,
    summary: Out<*const Summary>,
) -> Status {
    guard(|| {
        required(summary, "summary")?.write(&required(result, "result")?.summary);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn navray_result_warnings(
    result: Option<&RunResult>,
    warnings: Out<*const Text>,
    count: Out<usize>,
) -> Status {
    guard(|| lend(&required(result, "result")?.warnings, warnings, "warnings", count))
}

#[unsafe(no_mangle)]
extern "C" fn navray_result_free(result: Owned<RunResult>) {
    free(result);
}
