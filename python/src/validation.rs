//! The checks of geometry, navigation and material.

use navray::core::Real;
use navray::validation::report::Page;
use navray::validation::{
    self, GeometryCheck, MaterialReport, MaterialRow, NavigationReport, Validator,
};
use pyo3::prelude::*;

use crate::device::precision_named;
use crate::device::{Device, check_signals, hosted, hosted_apart};
use crate::error::{Error, Result};
use crate::geometry::Detector;
use crate::tracks::{Propagator, TrackArrays};
use navray::jobs::{Either, either, map_either};

#[pyclass(frozen, module = "navray._native")]
pub struct Report {
    #[pyo3(get)]
    passed: bool,
    #[pyo3(get)]
    counts: Vec<(&'static str, u64)>,
    #[pyo3(get)]
    faults: Vec<String>,
    #[pyo3(get)]
    warnings: Vec<String>,
    /// Drawing a page can take longer than the check, so it waits until it is wanted.
    page: Box<dyn Fn() -> Page + Send + Sync>,
}

#[pymethods]
impl Report {
    fn html(&self, py: Python<'_>) -> Result<String> {
        hosted_apart(py, 1, || Ok((self.page)().html()))
    }
}

fn lines<T: ToString>(items: &[T]) -> Vec<String> {
    items.iter().map(T::to_string).collect()
}

#[pyfunction]
pub fn check_geometry(
    py: Python<'_>,
    detector: &Detector,
    tolerance: Option<f64>,
    strict: bool,
    threads: u32,
) -> Result<Report> {
    hosted_apart(py, threads, || {
        let (detector, mut check) = (detector.0.clone(), GeometryCheck::default());
        (check.tolerance, check.strict) = (tolerance.unwrap_or(check.tolerance), strict);
        let report = validation::validate_geometry(&detector, &check)?;
        let (faults, warnings) = (lines(&report.faults), lines(&report.warnings));
        Ok(Report {
            passed: report.passed(),
            counts: vec![("faults", faults.len() as u64), ("warnings", warnings.len() as u64)],
            faults,
            warnings,
            page: Box::new(move || Page::geometry(&detector, &report)),
        })
    })
}

/// A device, a precision, a propagator's detector and physics, and its name and its material map's in commands.
#[derive(FromPyObject)]
pub struct Subject(Py<Device>, String, Py<Propagator>, (String, Option<String>));

impl Subject {
    fn validator(&self) -> Result<Either<Validator<f32>, Validator<f64>>> {
        let Self(device, precision, propagator, argument) = self;
        let (given, mut settings) = (propagator.get().settings(), validation::Settings::default());
        settings.field = (given.field.as_constant())
            .ok_or_else(|| Error::input("tracks are exact only in a constant field"))?;
        (settings.particle, settings.tolerance) = (given.particle, given.tolerance);
        (settings.path_limit, settings.step_limit) = (given.path_limit, given.step_limit);
        (settings.detector_argument, settings.material_map_argument) = argument.clone();
        Ok(map_either!(precision_named(precision)?.either(), |()| {
            Validator::new(&device.get().0, &propagator.get().detector, settings)?
        }))
    }
}

/// Hands `add` the starts in batches that suit the validator.
fn in_batches<R: Real>(
    validator: &Validator<R>,
    detector: &navray::geometry::Detector,
    tracks: &TrackArrays,
    mut add: impl FnMut(&[navray::navigation::Start<R>]) -> Result<(), validation::ValidationError>,
) -> Result<validation::Settings> {
    let mut tracks = tracks.open(Some(detector))?;
    while let starts @ [_, ..] = &tracks.next(validator.batch_len()).starts[..] {
        check_signals()?;
        add(starts)?;
    }
    Ok(validator.scanner().settings().clone())
}

fn nothing_checked() -> Error {
    Error::input("no track starts inside the detector, so nothing was checked")
}

#[pyfunction]
pub fn check_navigation(py: Python<'_>, subject: Subject, tracks: TrackArrays) -> Result<Report> {
    hosted(py, subject.2.get().threads(), || {
        let (detector, mut report) =
            (subject.2.get().detector.clone(), NavigationReport::default());
        let settings = either!(&subject.validator()?, |validator| {
            in_batches(validator, &detector, &tracks, |starts| {
                validator.scan_and_add_navigation(starts, &mut report)
            })?
        });
        if !report.passed() && report.counts.faulty == 0 {
            return Err(nothing_checked());
        }
        Ok(Report {
            passed: report.passed(),
            counts: report.counts.named().into(),
            faults: lines(&report.faulty),
            warnings: lines(&report.undecidable),
            page: Box::new(move || Page::navigation(&detector, &report, &settings)),
        })
    })
}

#[pyfunction]
pub fn check_material(py: Python<'_>, subject: Subject, tracks: TrackArrays) -> Result<Report> {
    hosted(py, subject.2.get().threads(), || {
        let (detector, mut report) = (subject.2.get().detector.clone(), MaterialReport::default());
        let settings = either!(&subject.validator()?, |validator| {
            in_batches(validator, &detector, &tracks, |starts| {
                validator.add_material(starts, &mut report)
            })?
        });
        if report.rows.is_empty() {
            return Err(nothing_checked());
        }
        let count =
            |which: fn(&&MaterialRow) -> bool| report.rows.iter().filter(which).count() as u64;
        let faults = report.faulty.iter().map(|(row, _)| format!("track {}: {row}", row.track_id));
        Ok(Report {
            passed: report.passed(),
            counts: vec![
                ("tracks", report.rows.len() as u64 + report.not_started),
                ("not_started", report.not_started),
                ("undecidable", count(|row| row.undecidable)),
                ("faulty", count(|row| row.faulty)),
            ],
            faults: faults.collect(),
            warnings: Vec::new(),
            page: Box::new(move || Page::material(&detector, &report, &settings)),
        })
    })
}
