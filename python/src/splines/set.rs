//! Sets of splines, from files or arrays.

use std::borrow::Cow;
use std::path::PathBuf;

use navray::core::Real;
use navray::jobs::JobError;
use navray::jobs::splines::{SplineFiles, check_without_events, event_columns, for_events};
use navray::splines::{
    Configuration, EventTable, Interpolation, Parameter, SplineFile, SplineSet, SplineSetBuilder,
};
use pyo3::prelude::*;

use crate::device::precision_named;
use crate::device::{check_signals, detached};
use crate::dlpack::{Array, Memory, Scalar};
use crate::error::{Error, Result};
use navray::jobs::{Either, choose, either, map_either};

#[pyclass(frozen, module = "navray._native")]
pub struct Splines {
    pub(super) file: Either<SplineFile<f32>, SplineFile<f64>>,
    configuration: Configuration,
}

/// A parameter's name, its interpolation and its knots' x, then events and their y, row by row.
#[derive(FromPyObject)]
struct Knots(String, String, Vec<f64>, Array, Array);

#[pymethods]
impl Splines {
    #[staticmethod]
    fn load(
        py: Python<'_>,
        path: PathBuf,
        parameters: Vec<PathBuf>,
        modes: Option<PathBuf>,
        sample: Option<String>,
        idle: Vec<String>,
        precision: &str,
    ) -> Result<Self> {
        detached(py, || {
            let mut files = SplineFiles::default();
            (files.splines, files.parameters, files.modes, files.sample, files.idle) =
                (path, parameters, modes, sample, idle);
            let configuration;
            let file = map_either!(precision_named(precision)?.either(), |()| {
                let read = files.read()?;
                configuration = read.1;
                read.0
            });
            Ok(Self { file, configuration })
        })
    }

    #[staticmethod]
    fn build(py: Python<'_>, events: usize, knots: Vec<Knots>, precision: &str) -> Result<Self> {
        detached(py, || {
            let file =
                map_either!(precision_named(precision)?.either(), |()| build(events, &knots)?
                    .into());
            Ok(Self { file, configuration: Configuration::default() })
        })
    }

    /// The splines of `count` events with these values of the [`event_columns`](Self::event_columns).
    /// The result has the events at these `places`, if there are any.
    fn for_events(
        &self,
        py: Python<'_>,
        count: usize,
        columns: Vec<Array>,
        places: Option<Array>,
    ) -> Result<Self> {
        detached(py, || {
            let places = places.map(|places| indices(&places, "the events")).transpose()?;
            let sources: Option<Vec<_>> = places.map(|all| all.into_iter().map(Some).collect());
            let named = self.event_columns().into_iter().zip(&columns).map(|(name, column)| {
                let values = column.host((name.as_str(), Scalar::F64, &[]))?.into_owned();
                Ok((name, values))
            });
            let events = EventTable::from_columns(count, named.collect::<Result<_>>()?);
            let file = map_either!(&self.file, |file| {
                // No file is at fault here.
                let given = for_events(Cow::Borrowed(file), Some(&events), &self.configuration)
                    .map_err(|cause| Error::input(JobError::from(cause)))?;
                let mut file = SplineFile::from(match &sources {
                    Some(sources) => given.set.select(sources)?,
                    None => given.set,
                });
                file.notes = given.notes;
                file
            });
            Ok(Self { file, configuration: Configuration::default() })
        })
    }

    /// Those that the axes and the cuts need.
    #[getter]
    fn event_columns(&self) -> Vec<String> {
        either!(&self.file, |file| event_columns(file, &self.configuration))
    }

    #[getter]
    fn is_binned(&self) -> bool {
        either!(&self.file, |file| file.binning.is_some())
    }

    /// Fails if the weights would be wrong without [`for_events`](Self::for_events).
    fn check_complete(&self) -> Result<()> {
        either!(&self.file, |file| check_without_events(file, &self.configuration))
            .map_err(|cause| Error::input(format_args!("{cause}; see `for_events`")))
    }

    /// The same splines with more normalisations, each for its events.
    fn with_normalisations(
        &self,
        py: Python<'_>,
        normalisations: Vec<(String, Array)>,
    ) -> Result<Self> {
        detached(py, || {
            let file = map_either!(&self.file, |file| {
                let mut file = file.clone();
                for (name, events) in &normalisations {
                    file.splines.add_normalisation(name, indices(events, "the events")?)?;
                    file.needed_normalisations.retain(|own| own != name);
                }
                file
            });
            let mut configuration = self.configuration.clone();
            let is_added = |name: &String| normalisations.iter().any(|(added, _)| added == name);
            configuration.normalisations.retain(|own| !is_added(&own.name));
            Ok(Self { file, configuration })
        })
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> Result<()> {
        detached(py, || Ok(either!(&self.file, |file| file.save(&path))?))
    }

    /// The event, the parameter and the number of each spline, as `int64`.
    fn responses(&self, py: Python<'_>) -> Memory {
        py.detach(|| {
            let responses: Vec<_> = either!(&self.file, |file| file.splines.responses().collect());
            let rows = responses
                .iter()
                .map(|row| [row.event, row.parameter, row.spline].map(|n| n as i64));
            rows.collect::<Vec<_>>().into()
        })
    }

    #[getter]
    fn parameters(&self) -> &[String] {
        either!(&self.file, |file| file.splines.parameters())
    }

    #[getter]
    fn events(&self) -> usize {
        either!(&self.file, |file| file.splines.events())
    }

    #[getter]
    fn splines(&self) -> usize {
        either!(&self.file, |file| file.splines.splines())
    }

    #[getter]
    fn notes(&self) -> &[String] {
        either!(&self.file, |file| &file.notes)
    }
}

fn build<R: Real>(events: usize, knots: &[Knots]) -> Result<SplineSet<R>> {
    let choices = Interpolation::ALL.map(|known| (format!("{known:?}"), known));
    let parameters = knots.iter().map(|Knots(name, interpolation, ..)| {
        Ok(Parameter::new(name, choose("the interpolation", interpolation, &choices)?))
    });
    let mut builder = SplineSetBuilder::new(events, &parameters.collect::<Result<Vec<_>>>()?)?;
    for (parameter, Knots(name, _, x, events, y)) in knots.iter().enumerate() {
        check_signals()?;
        let (events, y) = (indices(events, "the events")?, y.host(("y", Scalar::F64, &[]))?);
        (builder.add_all(&events, parameter, x, &y))
            .map_err(|cause| Error::input(format_args!("parameter {name}: {cause}")))?;
    }
    Ok(builder.finish()?)
}

fn indices(array: &Array, name: &str) -> Result<Vec<usize>> {
    let index = |&index: &i64| {
        usize::try_from(index).map_err(|_| {
            Error::input(format_args!("{name} must not be negative, but one is {index}"))
        })
    };
    array.host((name, Scalar::I64, &[]))?.iter().map(index).collect()
}
