//! Photons that stay on their device.

use std::sync::Mutex;

use navray::core::Real;
use navray::optics::{Filter, Photons, Setup, TransportSettings};
use pyo3::prelude::*;

use super::Simulation;
use super::simulation::{Counts, counts};
use super::sources::{EVENTS, Events, GENSTEPS, Light, Rows, Source};
use crate::device::{OnDevice, check_signals, hosted, lock};
use crate::dlpack::Memory;
use crate::error::{Error, Result};
use navray::jobs::{Either, either, map_either};

type AnyPhotons = Either<Photons<f32>, Photons<f64>>;

#[pyclass(frozen, module = "navray._native")]
pub struct Batch {
    pub(super) photons: OnDevice<Mutex<AnyPhotons>>,
    pub(super) simulation: Py<Simulation>,
    #[pyo3(get)]
    count: usize,
}

#[pymethods]
impl Batch {
    #[new]
    fn new(py: Python<'_>, simulation: Py<Simulation>, source: Source) -> Result<Self> {
        let navray::jobs::photons::Simulation { setup, settings, .. } = &*simulation.get().job;
        let seed = settings.transport.seed;
        let born = || Ok(map_either!(setup, |setup| generate(setup, &source, seed)?));
        Ok(Self::of(hosted(py, simulation.get().threads(), born)?, simulation))
    }

    #[pyo3(signature = (max_steps))]
    fn propagate(&self, py: Python<'_>, max_steps: Option<u32>) -> Result<()> {
        hosted(py, self.simulation.get().threads(), || {
            let simulation = &self.simulation.get().job;
            let mut settings = simulation.settings.transport;
            settings.max_interactions = max_steps.unwrap_or(TransportSettings::NO_LIMIT);
            match (&simulation.setup, &mut *lock(&self.photons)?) {
                (Either::Single(setup), Either::Single(all)) => propagate(setup, all, &settings),
                (Either::Double(setup), Either::Double(all)) => propagate(setup, all, &settings),
                _ => unreachable!("photons have their simulation's precision"),
            }
        })
    }

    fn duplicate(&self, py: Python<'_>, copies: u32) -> Result<Self> {
        self.derive(py, |all| Ok(map_either!(all, |all| all.duplicate(copies)?)))
    }

    fn slice(&self, py: Python<'_>, start: usize, end: usize) -> Result<Self> {
        let end = end.min(self.count);
        self.derive(py, |all| Ok(map_either!(all, |all| all.slice(start.min(end)..end)?)))
    }

    fn select(&self, py: Python<'_>, flags: u32, without: u32, alive: bool) -> Result<Self> {
        self.derive(py, |all| {
            Ok(map_either!(all, |all| {
                let mut picked = all.select(Filter::WithFlags(flags))?;
                let more = [(without != 0, Filter::WithoutFlags(without)), (alive, Filter::Alive)];
                for (_, filter) in more.into_iter().filter(|&(wanted, _)| wanted) {
                    picked = picked.select(filter)?;
                }
                picked
            }))
        })
    }

    /// About how its photons were born.
    fn warnings(&self, py: Python<'_>) -> Result<Vec<String>> {
        let simulation = self.simulation.get();
        hosted(py, simulation.threads(), || {
            Ok(match (&simulation.job.setup, &*lock(&self.photons)?) {
                (Either::Single(setup), Either::Single(all)) => setup.birth_warnings(all)?,
                (Either::Double(setup), Either::Double(all)) => setup.birth_warnings(all)?,
                _ => unreachable!("photons have their simulation's precision"),
            })
        })
    }

    fn counts(&self, py: Python<'_>) -> Result<Counts> {
        hosted(py, self.simulation.get().threads(), || {
            Ok(counts(&either!(&*lock(&self.photons)?, |all| all.tally())?))
        })
    }

    /// Those that have had all of `flags`, as hits on the device.
    fn records(&self, py: Python<'_>, flags: u32) -> Result<Memory> {
        let filter = Filter::WithFlags(flags);
        hosted(py, self.simulation.get().threads(), || {
            Memory::of_buffer(either!(&*lock(&self.photons)?, |all| all.hits_on_device(filter))?)
        })
    }
}

impl Batch {
    fn of(photons: AnyPhotons, simulation: Py<Simulation>) -> Self {
        let count = either!(&photons, |all| all.len());
        Self { photons: Mutex::new(photons).into(), simulation, count }
    }

    fn derive(
        &self,
        py: Python<'_>,
        make: impl FnOnce(&AnyPhotons) -> Result<AnyPhotons> + Send,
    ) -> Result<Self> {
        Ok(Self::of(
            hosted(py, self.simulation.get().threads(), || make(&*lock(&self.photons)?))?,
            self.simulation.clone_ref(py),
        ))
    }
}

fn generate<R: Real>(setup: &Setup<R>, source: &Source, seed: u64) -> Result<Photons<R>> {
    let gensteps = match &source.light {
        Light::Gensteps { gensteps: Rows::Array(rows) } if rows.is_on_gpu() => rows,
        _ => return Ok(Photons::new(setup, source.open()?, seed)?),
    };
    let (Events::ByRow(events), None) = (&source.events, source.part) else {
        return Err(Error::input("gensteps on a GPU are taken whole, with an event for each"));
    };
    let device = setup.device();
    let (gensteps, events) = (gensteps.on(device, GENSTEPS)?, events.on(device, EVENTS)?);
    let photons = Photons::from_device_gensteps(setup, gensteps.view(), events.view(), seed);
    // The gensteps are only borrowed.
    device.wait()?;
    Ok(photons?)
}

fn propagate<R: Real>(
    setup: &Setup<R>,
    photons: &mut Photons<R>,
    settings: &TransportSettings,
) -> Result<()> {
    photons.propagate_watched(setup, settings, |_| check_signals())
}
