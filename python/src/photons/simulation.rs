//! A geometry on a device, and runs of any size through it.

use navray::device::Threads;
use navray::jobs::{self, choose, either, options_from_json};
use navray::navigation::Status;
use navray::optics::{self, Filter, Flag, Tally};
use pyo3::prelude::*;

use super::Geometry;
use super::sources::Source;
use crate::device::{Device, OnDevice, Signals, hosted, precision_named};
use crate::dlpack::Memory;
use crate::error::Result;

#[pyclass(frozen, module = "navray._native")]
pub struct Simulation {
    pub(super) job: OnDevice<jobs::photons::Simulation>,
    /// With the results that are to be kept.
    settings: optics::Settings,
}

/// The attributes of `navray.photons.Simulation`.
#[derive(FromPyObject)]
struct Settings {
    #[pyo3(attribute("_options"))]
    options: String,
    seed: u64,
    keep: Vec<String>,
    points_per_photon: u16,
}

impl Settings {
    fn keeping(&self, mut settings: optics::Settings) -> Result<optics::Settings> {
        let (outputs, mut kept) = (["hits", "photons", "weights", "histories"], [false; 4]);
        let places: Vec<_> = outputs.into_iter().zip(0..).collect();
        for name in &self.keep {
            kept[choose::<usize>("what to keep", name, &places)?] = true;
        }
        settings.hits = kept[0].then_some(Filter::DETECTED);
        [_, settings.final_photons, settings.weights, settings.histories] = kept;
        settings.points_per_photon = self.points_per_photon;
        Ok(settings)
    }
}

impl Simulation {
    pub fn threads(&self) -> &Threads {
        self.job.device().host()
    }
}

#[pymethods]
impl Simulation {
    #[new]
    fn new(
        py: Python<'_>,
        device: &Device,
        precision: &str,
        geometry: &Geometry,
        settings: Settings,
    ) -> Result<Self> {
        hosted(py, device.0.host(), || {
            let (precision, physics) =
                (precision_named(precision)?, options_from_json(&settings.options)?);
            let job = jobs::photons::Simulation::new(
                &device.0,
                precision,
                &geometry.0,
                &physics,
                settings.seed,
            )?;
            Ok(Self { settings: settings.keeping(job.settings)?, job: job.into() })
        })
    }

    #[getter]
    fn warnings(&self) -> &[String] {
        self.job.warnings()
    }

    /// Their names, positions, placements, copy numbers and paths.
    fn sensors(&self) -> (Vec<&str>, Memory, Vec<&str>, Vec<i32>, Vec<String>) {
        let sensors = self.job.sensors();
        let positions: Vec<_> = sensors.iter().map(|sensor| sensor.position).collect();
        (
            sensors.iter().map(|sensor| sensor.name.as_str()).collect(),
            positions.into(),
            sensors.iter().map(|sensor| sensor.placement.as_str()).collect(),
            sensors.iter().map(|sensor| sensor.copy).collect(),
            sensors.iter().map(|sensor| sensor.path()).collect(),
        )
    }

    /// The counts; hits, photons, weights, histories and points; and warnings.
    fn run(&self, py: Python<'_>, source: Source) -> Result<(Counts, [Memory; 5], Vec<String>)> {
        hosted(py, self.threads(), || {
            let mut all = optics::Results::default();
            let run = self.job.run(source.open()?, self.settings, &mut Signals, &mut |batch| {
                either!(batch, |batch| {
                    all.hits.extend(batch.hits);
                    all.final_photons.extend(batch.final_photons);
                    all.weights.extend(batch.weights);
                    all.histories.extend(batch.histories);
                    all.points.extend(batch.points);
                });
                Ok(())
            })?;
            let optics::Results { hits, final_photons, weights, histories, points, .. } = all;
            let lists = [
                hits.into(),
                final_photons.into(),
                weights.into(),
                histories.into(),
                points.into(),
            ];
            Ok((counts(&run.totals.tally), lists, run.warnings))
        })
    }
}

/// Photons by their latest flag, and by their status.
pub type Counts = (Vec<u64>, Vec<u64>);

pub fn counts(tally: &Tally) -> Counts {
    let statuses = Status::ALL.iter().map(|&status| tally.status(status));
    (Flag::ALL.map(|flag| tally.fate(flag)).into(), statuses.collect())
}
