//! Whole oscillation fits.

use std::sync::Mutex;

use navray::analysis::{self, ChainOptions, Chains, Posterior};
use navray::jobs::analysis::Inputs;
use navray::jobs::options_from_json;
use pyo3::prelude::*;

use crate::device::{Device, OnDevice, check_signals, detached, hosted, lock};
use crate::dlpack::{Array, Memory, Scalar};
use crate::error::Result;

/// Between two looks for a Ctrl-C.
const VECTORS_AT_ONCE: usize = 256;

/// The name, the central value, the error, the bounds, and whether it is fixed.
type Parameter = (String, f64, f64, [f64; 2], bool);
/// The title, and each axis with its edges; the first bin and the end; and whether they are a grid.
type Sample = (String, Vec<(String, Vec<f64>)>, [usize; 2], bool);
/// The values, -ln L, the covariance, whether a bound holds each, the estimated distance, and the
/// warnings.
type Minimum = (Vec<f64>, f64, Memory, Vec<bool>, Option<f64>, Vec<String>);
/// The columns, the rows, and each parameter's R-hat and effective size.
type Steps = (Vec<String>, Memory, Vec<[f64; 2]>);

#[pyclass(frozen, module = "navray._native")]
pub struct Analysis {
    inner: OnDevice<Mutex<analysis::Analysis>>,
    device: OnDevice<navray::device::Device>,
    #[pyo3(get)]
    parameters: Vec<Parameter>,
    #[pyo3(get)]
    samples: Vec<Sample>,
    #[pyo3(get)]
    notes: Vec<String>,
}

#[pymethods]
impl Analysis {
    #[new]
    fn new(py: Python<'_>, device: &Device, options: &str) -> Result<Self> {
        hosted(py, device.0.own()?.host(), || {
            let inner = options_from_json::<Inputs>(options)?.open(&device.0)?;
            let parameter = |own: &analysis::Parameter| {
                (own.name.clone(), own.central, own.error, own.bounds, own.is_fixed)
            };
            let sample = |own: &analysis::Sample| {
                let axes = own.axes.iter().map(|axis| (axis.variable.clone(), axis.edges.clone()));
                (own.title.clone(), axes.collect(), [own.bins.start, own.bins.end], own.is_grid)
            };
            Ok(Self {
                parameters: inner.parameters().iter().map(parameter).collect(),
                samples: inner.samples().iter().map(sample).collect(),
                notes: inner.notes().to_vec(),
                inner: Mutex::new(inner).into(),
                device: device.0.clone().into(),
            })
        })
    }

    fn nll(&self, py: Python<'_>, values: Array) -> Result<Memory> {
        self.at(py, &values, |inner, values| {
            let mut all = Vec::<f64>::new();
            for chunk in values.chunks(self.parameters.len() * VECTORS_AT_ONCE) {
                if !all.is_empty() {
                    check_signals()?;
                }
                all.extend(inner.nll(chunk)?);
            }
            Ok(all.into())
        })
    }

    fn prior(&self, py: Python<'_>, values: Array) -> Result<Memory> {
        self.at(py, &values, |inner, values| Ok(inner.prior_nll(values)?.into()))
    }

    fn gradient(&self, py: Python<'_>, values: Array) -> Result<(f64, Vec<f64>)> {
        self.at(py, &values, |inner, values| Ok(inner.gradient(values)?))
    }

    fn rates(&self, py: Python<'_>, values: Array) -> Result<Vec<f64>> {
        self.at(py, &values, |inner, values| {
            Ok(inner.histogram(values)?.iter().map(|bin| bin.sum).collect())
        })
    }

    fn data(&self, py: Python<'_>) -> Result<Vec<f64>> {
        detached(py, || Ok(lock(&self.inner)?.data().to_vec()))
    }

    fn set_data(&self, py: Python<'_>, data: Array) -> Result<()> {
        self.at(py, &data, |inner, data| Ok(inner.set_data(data)?))
    }

    fn scan(
        &self,
        py: Python<'_>,
        name: &str,
        points: Option<u32>,
    ) -> Result<Vec<(f64, f64, f64)>> {
        detached(py, || {
            let mut inner = lock(&self.inner)?;
            let place = inner.parameter(name)?;
            let scan = inner.scan(place, points)?;
            Ok(scan.iter().map(|own| (own.value, own.sample_nll, own.prior_nll)).collect())
        })
    }

    fn minimise(&self, py: Python<'_>) -> Result<Minimum> {
        hosted(py, self.device.own()?.host(), || {
            let own = lock(&self.inner)?.minimise(&mut || check_signals().is_ok())?;
            let warnings =
                own.doubts().into_iter().chain(own.failure().map(String::from)).collect();
            Ok((
                own.values,
                own.nll,
                own.covariance.into(),
                own.is_at_bound,
                own.distance,
                warnings,
            ))
        })
    }

    fn chain(
        &self,
        py: Python<'_>,
        steps: Option<u32>,
        burn_in: Option<u32>,
        start: (u32, u64, f64),
    ) -> Result<Steps> {
        hosted(py, self.device.own()?.host(), || {
            let (mut inner, mut options) = (lock(&self.inner)?, ChainOptions::default());
            (options.chains, options.seed, options.spread) = start;
            let steps = steps.map_or_else(|| inner.steps(), Ok)?;
            let (mut chains, mut rows) = (Chains::start(&mut inner, options)?, Vec::<f64>::new());
            let mut posterior = Posterior::new(&chains, steps, burn_in.unwrap_or(steps / 5))?;
            rows.try_reserve_exact(chains.rows().len() * steps as usize)?;
            while chains.steps() < steps {
                check_signals()?;
                chains.step(&mut inner)?;
                posterior.add(chains.rows());
                rows.extend(chains.rows());
            }
            let marginals = (0..self.parameters.len()).map(|place| posterior.marginal(place));
            let diagnostics = marginals.map(|own| [own.r_hat, own.effective_size]).collect();
            Ok((chains.columns().to_vec(), rows.into(), diagnostics))
        })
    }
}

impl Analysis {
    fn at<T: Send>(
        &self,
        py: Python<'_>,
        values: &Array,
        work: impl Send + FnOnce(&mut analysis::Analysis, &[f64]) -> Result<T>,
    ) -> Result<T> {
        detached(py, || {
            work(&mut *lock(&self.inner)?, &values.host(("the values", Scalar::F64, &[]))?)
        })
    }
}
