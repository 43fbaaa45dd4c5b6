//! Sets of splines, from files or arrays.

use std::path::{Path, PathBuf};

use navray::core::Real;
use navray::splines::{
    Configuration, FileKind, Interpolation, Parameter, SplineFile, SplineSet, SplineSetBuilder,
    read_modes,
};
use pyo3::prelude::*;

use crate::device::{check_signals, detached};
use crate::dlpack::{Array, Memory, Scalar};
use crate::error::{Error, Result, choose};
use crate::precision::{self, Either, either, map_either};

#[pyclass(frozen, module = "navray._native")]
pub struct Splines {
    pub(super) file: Either<SplineFile<f32>, SplineFile<f64>>,
    configuration: Configuration,
}

/// A parameter's name, its interpolation and its knots' x, then events and their y, row by row.
#[derive(FromPyObject)]
struct Knots(String, String, Vec<f64>, Array, Array);

/// For each column, the ranges that pass.
type Cuts = Vec<(String, Vec<[f64; 2]>)>;

#[pymethods]
impl Splines {
    #[staticmethod]
    fn load(
        py: Python<'_>,
        path: PathBuf,
        parameters: Option<PathBuf>,
        modes: Option<PathBuf>,
        sample: Option<&str>,
        precision: &str,
    ) -> Result<Self> {
        detached(py, || {
            let read = |path: &Path| Configuration::read(path, sample);
            let configuration = parameters.as_deref().map(read).transpose()?;
            let modes = modes.as_deref().map(read_modes).transpose()?;
            let splines = configuration.as_ref().map(|configuration| &configuration.splines[..]);
            let file = map_either!(precision::named(precision)?, |()| {
                SplineFile::read(&path, splines, modes.as_deref())?
            });
            let (kind, kept) = either!(&file, |file| (file.kind, file.parameters.len()));
            if let (FileKind::KnotTable, Some(path), Some(_)) = (kind, &parameters, sample)
                && Configuration::read(path, None)?.splines.len() != kept
            {
                return Err(Error::input(
                    "a sample cannot leave out parameters of a table of knots",
                ));
            }
            Ok(Self { file, configuration: configuration.unwrap_or_default() })
        })
    }

    #[staticmethod]
    fn build(py: Python<'_>, events: usize, knots: Vec<Knots>, precision: &str) -> Result<Self> {
        detached(py, || {
            let file =
                map_either!(precision::named(precision)?, |()| build(events, &knots)?.into());
            Ok(Self { file, configuration: Configuration::default() })
        })
    }

    /// The same splines for other events, with more normalisations. `sources` has each event's old
    /// number or cell, or -1.
    fn derive(
        &self,
        py: Python<'_>,
        sources: Option<Array>,
        normalisations: Vec<(String, Array)>,
    ) -> Result<Self> {
        detached(py, || {
            let sources = sources.as_ref().map(|sources| indices(sources, "the sources"));
            let sources = sources.transpose()?;
            let file = map_either!(&self.file, |file| {
                let mut set = match &sources {
                    Some(sources) => file.splines.select(sources)?,
                    None => file.splines.clone(),
                };
                for (name, events) in &normalisations {
                    set.add_normalisation(name, all_indices(events, "the events")?)?;
                }
                set.into()
            });
            Ok(Self { file, configuration: self.configuration.clone() })
        })
    }

    /// The cell of each event, or -1 outside the axes.
    fn cells(&self, py: Python<'_>, modes: Array, values: Array) -> Result<Memory> {
        detached(py, || {
            let binning = either!(&self.file, |file| &file.binning).as_ref();
            let binning = binning.ok_or_else(|| Error::input("these splines are not binned"))?;
            let values = values.host(("the kinematic values", Scalar::F64, &[]))?;
            let rows = values.chunks(binning.axes().len().max(1));
            let cells = all_indices(&modes, "the modes")?.into_iter().zip(rows);
            let cells = cells
                .map(|(mode, row)| Ok(binning.cell(mode, row)?.map_or(-1, |cell| cell as i64)));
            Ok(cells.collect::<Result<Vec<_>>>()?.into())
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

    /// Whether there may be more events than the file tells.
    #[getter]
    fn is_open_ended(&self) -> bool {
        either!(&self.file, |file| file.kind == FileKind::KnotTable)
    }

    #[getter]
    fn axes(&self) -> Option<&[Vec<f64>]> {
        either!(&self.file, |file| file.binning.as_ref().map(|binning| binning.axes()))
    }

    /// Those of the configuration.
    #[getter]
    fn normalisations(&self) -> Vec<(&str, Cuts)> {
        let all = self.configuration.normalisations.iter().map(|normalisation| {
            let cuts =
                normalisation.cuts.iter().map(|cut| (cut.column.clone(), cut.ranges.clone()));
            (normalisation.name.as_str(), cuts.collect())
        });
        all.collect()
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
        let (events, y) = (all_indices(events, "the events")?, y.host(("y", Scalar::F64, &[]))?);
        (builder.add_all(&events, parameter, x, &y))
            .map_err(|cause| Error::input(format_args!("parameter {name}: {cause}")))?;
    }
    Ok(builder.finish()?)
}

/// -1 is `None`.
fn indices(array: &Array, name: &str) -> Result<Vec<Option<usize>>> {
    let index = |&index: &i64| match index {
        -1.. => Ok(usize::try_from(index).ok()),
        _ => Err(Error::input(format_args!("{name} must not be negative, but one is {index}"))),
    };
    array.host((name, Scalar::I64, &[]))?.iter().map(index).collect()
}

fn all_indices(array: &Array, name: &str) -> Result<Vec<usize>> {
    let all: Option<_> = indices(array, name)?.into_iter().collect();
    all.ok_or_else(|| Error::input(format_args!("{name} must not be negative, but one is -1")))
}
