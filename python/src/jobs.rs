//! Whole jobs, from files to files.

use std::path::PathBuf;

use navray::jobs::{Job, too_many_faults};
use navray::navigation::Status;
use pyo3::prelude::*;

use crate::device::{Signals, detached};
use crate::error::Result;

/// The summary as JSON, and the warnings.
#[pyfunction]
pub fn run_job(py: Python<'_>, json: &str) -> Result<(String, Vec<String>)> {
    detached(py, || {
        let summary = Job::from_json(json)?.run(&mut Signals)?;
        Ok((summary.json(), summary.warnings().to_vec()))
    })
}

/// Says so if faults ended over 1% of the tracks that have these counts, by the codes of statuses.
#[pyfunction]
pub fn failure_of_tracks(counts: Vec<u64>) -> Option<String> {
    too_many_faults("tracks", Status::ALL.iter().copied().zip(counts))
}

/// A saved job, as JSON.
#[pyfunction]
pub fn read_job(path: PathBuf) -> Result<String> {
    Ok(Job::read(&path)?.json()?)
}
