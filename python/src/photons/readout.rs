//! Signals of channels, and the PDFs and likelihoods that they give.

use std::path::PathBuf;

use navray::optics::pdf::{self, Histograms, Likelihood};
use navray::optics::readout::{self, Signal};
use pyo3::prelude::*;

use super::sources::Source;
use super::{Batch, Simulation};
use crate::device::{OnDevice, Signals, hosted, lock};
use crate::dlpack::{Array, Memory, Scalar};
use crate::error::{Error, Result};
use navray::jobs::either;

#[derive(FromPyObject)]
enum Electronics {
    #[pyo3(annotation = "path")]
    File(PathBuf),
    #[pyo3(annotation = "Electronics")]
    Own { channels: Option<Vec<i32>>, time: Distribution, charge: Distribution },
}

#[derive(FromPyObject)]
enum Distribution {
    #[pyo3(annotation = "float")]
    Fixed(f64),
    Gaussian {
        mean: f64,
        sigma: f64,
    },
    Cdf {
        values: Vec<f64>,
        cdf: Vec<f64>,
    },
}

impl Electronics {
    fn build(self) -> Result<readout::Electronics> {
        let (channels, time, charge) = match self {
            Self::File(path) => return Ok(readout::Electronics::read(path)?),
            Self::Own { channels, time, charge } => (channels, time, charge),
        };
        if channels.iter().flatten().any(|&channel| channel < -1) {
            return Err(Error::input("a sensor's channel must be from 0 up, or -1 for none"));
        }
        let mut electronics = readout::Electronics::default();
        electronics.channels =
            channels.map(|all| all.into_iter().map(|channel| channel.try_into().ok()).collect());
        (electronics.time, electronics.charge) = (time.build()?, charge.build()?);
        Ok(electronics)
    }
}

impl Distribution {
    fn build(self) -> Result<readout::Distribution> {
        Ok(match self {
            Self::Fixed(value) => readout::Distribution::fixed(value),
            Self::Gaussian { mean, sigma } => readout::Distribution::gaussian(mean, sigma),
            Self::Cdf { values, cdf } => readout::Distribution::from_cdf(&values, &cdf),
        }?)
    }
}

#[pyclass(frozen, module = "navray._native")]
pub struct Readout {
    inner: OnDevice<readout::Readout>,
    simulation: Py<Simulation>,
    readouts: u32,
}

/// Photons that have been moved, or that are yet to be born.
#[derive(FromPyObject)]
enum Light {
    Batch(Py<Batch>),
    Source(Source),
}

#[pymethods]
impl Readout {
    #[new]
    fn new(
        py: Python<'_>,
        simulation: Py<Simulation>,
        electronics: Electronics,
        readouts: u32,
    ) -> Result<Self> {
        let threads = simulation.get().threads().clone();
        hosted(py, &threads, || {
            let job = &simulation.get().job;
            let (device, sensors) = (job.device(), job.sensors().len());
            let inner = readout::Readout::new(device, &electronics.build()?, sensors)?;
            Ok(Self { inner: inner.into(), simulation, readouts })
        })
    }

    #[getter]
    fn channels(&self) -> u32 {
        self.inner.channel_count()
    }

    fn read(&self, py: Python<'_>, light: Light, events: [u32; 2]) -> Result<Channels> {
        if matches!(&light, Light::Batch(batch) if !batch.get().simulation.is(&self.simulation)) {
            return Err(Error::input("these photons belong to another simulation"));
        }
        hosted(py, self.simulation.get().threads(), || {
            let mut warnings = Vec::new();
            let job = &self.simulation.get().job;
            let (device, seed) = (job.device().clone(), job.settings.transport.seed);
            let mut channels = self.inner.channels(events[0]..events[1], self.readouts)?;
            match &light {
                Light::Batch(batch) => either!(&*lock(&batch.get().photons)?, |all| {
                    self.inner.enqueue(&device, all.view(), seed, &mut channels)?
                }),
                Light::Source(source) => {
                    let run =
                        job.run(source.open()?, job.settings, &mut Signals, &mut |batch| {
                            Ok(either!(batch, |batch| {
                                let (stream, photons) =
                                    (batch.photons.device(), batch.photons.view());
                                self.inner.enqueue(stream, photons, seed, &mut channels)
                            })?)
                        })?;
                    warnings = run.warnings;
                }
            }
            device.wait()?;
            Ok(Channels {
                inner: channels.into(),
                device: device.into(),
                count: self.channels(),
                warnings,
            })
        })
    }
}

#[pyclass(frozen, module = "navray._native")]
pub struct Channels {
    inner: OnDevice<readout::Channels>,
    device: OnDevice<navray::device::Device>,
    #[pyo3(get)]
    count: u32,
    #[pyo3(get)]
    warnings: Vec<String>,
}

#[derive(FromPyObject)]
struct Window {
    time: [f64; 2],
    charge: Option<[f64; 2]>,
}

impl From<Window> for pdf::Window {
    fn from(Window { time: [early, late], charge }: Window) -> Self {
        match charge {
            Some([low, high]) => Self::time_and_charge(early..late, low..high),
            None => Self::time(early..late),
        }
    }
}

#[derive(FromPyObject)]
enum Estimator {
    Histogram { bins: [u32; 2] },
    Nearest { neighbours: u32, least_widths: [f64; 2] },
    Kernel { factor: f64, least_widths: [f64; 2] },
}

impl From<Estimator> for pdf::Estimator {
    fn from(estimator: Estimator) -> Self {
        match estimator {
            Estimator::Histogram { bins } => Self::Histogram { bins },
            Estimator::Nearest { neighbours, least_widths } => {
                Self::Nearest { neighbours, least_widths }
            }
            Estimator::Kernel { factor, least_widths } => Self::Kernel { factor, least_widths },
        }
    }
}

#[pymethods]
impl Channels {
    /// The signals by event, readout and channel; then the unconnected and the heavy photons.
    fn signals(&self, py: Python<'_>) -> Result<(Memory, u64, u64)> {
        hosted(py, self.device.host(), || {
            let (signals, mut rows) = (self.inner.read()?, Vec::new());
            for event in signals.events() {
                for readout in 0..signals.readouts() {
                    rows.extend(signals.trial(event, readout).map(|signal| {
                        let Signal { time, charge, count, flags, .. } = signal;
                        [time.to_bits(), charge.to_bits(), count, flags.into()]
                    }));
                }
            }
            Ok((rows.into(), signals.unconnected_photons(), signals.heavy_photons()))
        })
    }

    /// The densities by channel, time and charge.
    fn pdfs(&self, py: Python<'_>, window: Window, bins: [u32; 2]) -> Result<Memory> {
        hosted(py, self.device.host(), || {
            let mut histograms = Histograms::new(&self.device, self.count, &window.into(), bins)?;
            histograms.add(&self.inner)?;
            let table = histograms.read()?;
            let densities = (0..self.count).flat_map(|channel| table.densities(channel));
            Ok(densities.collect::<Vec<_>>().into())
        })
    }

    /// `observed` has each channel's time and charge. Gives the value, its error, the number of
    /// channels at the floor, and each channel's factor.
    fn nll(
        &self,
        py: Python<'_>,
        observed: Array,
        window: Window,
        estimator: Estimator,
    ) -> Result<(f64, f64, u32, Memory)> {
        hosted(py, self.device.host(), || {
            let signal = |&[time, charge]: &[f64; 2]| match time {
                f64::INFINITY => Signal::NONE,
                _ => Signal::hit(time, charge),
            };
            let observed = observed.host(("the observed signals", Scalar::F64, &[2]))?;
            let signals: Vec<_> = observed.iter().map(signal).collect();
            let event = readout::Channels::measured(&self.device, &signals)?;
            let mut likelihood = Likelihood::new(&self.device, &window.into(), estimator.into())?;
            let nll = likelihood.evaluate(&self.inner, &event, 0, 0)?;
            let factors: Vec<_> = likelihood.terms()?.iter().map(|term| term.value).collect();
            Ok((nll.value, nll.error, nll.floored, factors.into()))
        })
    }
}
