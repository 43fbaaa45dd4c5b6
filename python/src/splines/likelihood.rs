//! Binned likelihoods and their priors.

use std::path::PathBuf;
use std::sync::Mutex;

use navray::core::Real;
use navray::jobs::choice;
use navray::jobs::splines::{NamedStatistic, prior_note};
use navray::splines::{self, Configuration, SplineFile};
use pyo3::prelude::*;

use super::{Splines, vectors_at_once};
use crate::device::{Device, OnDevice, check_signals, detached, lock};
use crate::dlpack::{Array, Memory, Scalar};
use crate::error::{Error, Result};
use navray::jobs::{Either, either};

#[pyclass(frozen, module = "navray._native")]
pub struct Prior(splines::Prior);

#[pymethods]
impl Prior {
    #[new]
    fn new(names: Vec<String>, means: Vec<f64>, covariance: Array) -> Result<Self> {
        let covariance = covariance.host(("the covariances", Scalar::F64, &[]))?;
        Ok(Self(splines::Prior::new(names, means, &covariance)?))
    }

    #[staticmethod]
    fn read(py: Python<'_>, paths: Vec<PathBuf>, names: Vec<String>) -> Result<Self> {
        detached(py, || Ok(Self(Configuration::read_all(&paths, None)?.prior(&names)?)))
    }

    #[getter]
    fn notes(&self) -> Vec<String> {
        prior_note(&self.0).into_iter().collect()
    }

    #[getter]
    fn parameters(&self) -> &[String] {
        self.0.parameters()
    }
}

/// Splines, bins, data, weights and the statistic's name.
#[derive(FromPyObject)]
struct Sample(Py<Splines>, Array, Array, Option<Array>, String);

#[pyclass(frozen, module = "navray._native")]
pub struct Likelihood {
    inner: OnDevice<Mutex<Either<splines::Likelihood<f32>, splines::Likelihood<f64>>>>,
    device: OnDevice<navray::device::Device>,
    #[pyo3(get)]
    parameters: Vec<String>,
}

#[pymethods]
impl Likelihood {
    #[new]
    fn new(
        py: Python<'_>,
        device: &Device,
        samples: Vec<Sample>,
        prior: Option<&Prior>,
        extrapolation: &str,
    ) -> Result<Self> {
        detached(py, || {
            let (mut singles, mut doubles) = (Vec::new(), Vec::new());
            for sample in &samples {
                match &sample.0.get().file {
                    Either::Single(file) => singles.push((file, sample)),
                    Either::Double(file) => doubles.push((file, sample)),
                }
            }
            let mut inner = match (&singles[..], &doubles[..]) {
                (_, []) => Either::Single(build(&device.0, &singles, extrapolation)?),
                ([], _) => Either::Double(build(&device.0, &doubles, extrapolation)?),
                _ => return Err(Error::input("all samples' splines must have one precision")),
            };
            let parameters = either!(&mut inner, |inner| {
                prior.inspect(|prior| inner.set_prior(prior.0.clone()));
                inner.parameters().to_vec()
            });
            Ok(Self {
                inner: Mutex::new(inner).into(),
                device: device.0.clone().into(),
                parameters,
            })
        })
    }

    fn nll(&self, py: Python<'_>, values: Array) -> Result<f64> {
        self.at(py, &values, |inner, values| Ok(either!(inner, |inner| inner.nll(values))?))
    }

    fn batch(&self, py: Python<'_>, values: Array) -> Result<Memory> {
        self.at(py, &values, |inner, values| {
            let mut all = Vec::<f64>::new();
            for chunk in values.chunks(self.parameters.len().max(1) * vectors_at_once(&self.device))
            {
                if !all.is_empty() {
                    check_signals()?;
                }
                all.extend(either!(&mut *inner, |inner| inner.batch(chunk))?);
            }
            Ok(all.into())
        })
    }

    fn gradient(&self, py: Python<'_>, values: Array) -> Result<(f64, Vec<f64>)> {
        self.at(py, &values, |inner, values| {
            let (nll, gradient) = either!(inner, |inner| inner.gradient(values))?;
            Ok((nll, gradient.to_vec()))
        })
    }

    fn histograms(&self, py: Python<'_>, values: Array) -> Result<Vec<Memory>> {
        self.at(py, &values, |inner, values| {
            let histograms = either!(inner, |inner| inner.histograms(values))?;
            Ok(histograms.into_iter().map(Memory::from).collect())
        })
    }

    fn freeze_squares(&self, py: Python<'_>, values: Option<Array>) -> Result<()> {
        match values {
            Some(values) => self.at(py, &values, |inner, values| {
                Ok(either!(inner, |inner| inner.freeze_squares(values))?)
            }),
            None => {
                detached(
                    py,
                    || Ok(either!(&mut *lock(&self.inner)?, |inner| inner.thaw_squares())?),
                )
            }
        }
    }

    fn set_data(&self, py: Python<'_>, sample: usize, data: Array) -> Result<()> {
        self.at(py, &data, |inner, data| Ok(either!(inner, |inner| inner.set_data(sample, data))?))
    }

    fn set_weights(&self, py: Python<'_>, sample: usize, weights: Array) -> Result<()> {
        fn set<R: Real>(
            inner: &mut splines::Likelihood<R>,
            device: &navray::device::Device,
            (sample, weights): (usize, &Array),
        ) -> Result<()> {
            let weights = weights.on(device, ("the weights", Scalar::real::<R>(), &[]))?;
            Ok(inner.set_weights(sample, weights.view())?)
        }
        detached(py, || {
            either!(&mut *lock(&self.inner)?, |inner| set(inner, &self.device, (sample, &weights)))
        })
    }

    /// The bins are `int32`, in which -1 has the bits of `NO_BIN`.
    fn set_bins(&self, py: Python<'_>, sample: usize, bins: Array) -> Result<()> {
        detached(py, || {
            let bins = bins.on(&self.device, ("the bins", Scalar::I32, &[]))?;
            Ok(either!(&mut *lock(&self.inner)?, |inner| inner.set_bins(sample, bins.view()))?)
        })
    }
}

impl Likelihood {
    fn at<T: Send>(
        &self,
        py: Python<'_>,
        values: &Array,
        work: impl Send
        + FnOnce(
            &mut Either<splines::Likelihood<f32>, splines::Likelihood<f64>>,
            &[f64],
        ) -> Result<T>,
    ) -> Result<T> {
        detached(py, || {
            work(&mut *lock(&self.inner)?, &values.host(("the values", Scalar::F64, &[]))?)
        })
    }
}

fn build<R: Real>(
    device: &navray::device::Device,
    given: &[(&SplineFile<R>, &Sample)],
    extrapolation: &str,
) -> Result<splines::Likelihood<R>> {
    let mut arrays = Vec::new();
    for (_, Sample(_, bins, data, weights, statistic)) in given {
        let weights =
            weights.as_ref().map(|all| all.host(("the weights", Scalar::real::<R>(), &[])));
        arrays.push((
            bins.host(("the bins", Scalar::I32, &[]))?,
            data.host(("the data", Scalar::F64, &[]))?,
            weights.transpose()?,
            choice::<NamedStatistic>("the statistic", statistic)?.0,
        ));
    }
    let samples = given.iter().zip(&arrays).map(|((file, _), (bins, data, weights, statistic))| {
        let mut sample = splines::Sample::new(&file.splines, bins, data).with_statistic(*statistic);
        sample.weights = weights.as_deref();
        sample
    });
    let samples: Vec<_> = samples.collect();
    Ok(splines::Likelihood::new(device, &samples, super::extrapolation(extrapolation)?)?)
}
