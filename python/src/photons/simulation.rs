//! A geometry on a device, and runs of any size through it.

use std::num::NonZeroU32;

use navray::core::Real;
use navray::navigation::Status;
use navray::optics::process::FirstScatter;
use navray::optics::{self, Filter, Flag, Rules, Setup, Tally, TransportSettings, Weighting};
use pyo3::prelude::*;

use super::Geometry;
use super::sources::Source;
use crate::device::{Device, OnDevice, check_signals, detached};
use crate::dlpack::Memory;
use crate::error::{Error, Result, choose};
use crate::precision::{self, Either, either, map_either};

#[pyclass(frozen, module = "navray._native")]
pub struct Simulation {
    pub(super) setup: OnDevice<Either<Setup<f32>, Setup<f64>>>,
    pub(super) settings: optics::Settings,
}

/// The attributes of `navray.photons.Simulation`.
#[derive(FromPyObject)]
struct Settings {
    rules: Option<String>,
    max_steps: Option<u32>,
    shifter_delay: String,
    weighting: String,
    weight_threshold: Option<f32>,
    first_scatter: String,
    seed: u64,
    keep: Vec<String>,
    points_per_photon: u16,
    batch_size: Option<NonZeroU32>,
}

impl Settings {
    fn transport(&self) -> Result<TransportSettings> {
        let weightings = [
            ("off", Weighting::PLAIN),
            ("unbiased", Weighting::UNBIASED),
            ("chroma", Weighting::CHROMA_SHORTCUT),
        ];
        let scatters = [
            ("natural", FirstScatter::Natural),
            ("forced", FirstScatter::Forced),
            ("forbidden", FirstScatter::Forbidden),
        ];
        let weighting = choose("weighting", &self.weighting, &weightings)?;
        let is_weight = |weight| 0.0 < weight && weight < 1.0 && !weighting.is_plain();
        if !self.weight_threshold.is_none_or(is_weight) {
            return Err(Error::input("weight_threshold must be between 0 and 1, with a weighting"));
        }
        let mut transport = TransportSettings::default();
        transport.seed = self.seed;
        transport.max_interactions = self.max_steps.unwrap_or(TransportSettings::NO_LIMIT);
        transport.weighting = weighting
            .with_threshold(self.weight_threshold.unwrap_or(weighting.threshold))
            .with_first_scatter(choose("first_scatter", &self.first_scatter, &scatters)?);
        Ok(transport)
    }

    fn build(&self) -> Result<optics::Settings> {
        let (outputs, mut kept) = (["hits", "photons", "weights", "histories"], [false; 4]);
        let places: Vec<_> = outputs.into_iter().zip(0..).collect();
        for name in &self.keep {
            kept[choose::<usize, _>("what to keep", name, &places)?] = true;
        }
        let mut settings = optics::Settings::default();
        settings.hits = kept[0].then_some(Filter::DETECTED);
        [_, settings.final_photons, settings.weights, settings.histories] = kept;
        (settings.transport, settings.batch_size) = (self.transport()?, self.batch_size);
        settings.points_per_photon = self.points_per_photon;
        Ok(settings)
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
        detached(py, || {
            let rules = match &settings.rules {
                Some(name) => choose("rules", name, &Rules::ALL.map(|all| (all.name(), all)))?,
                None => geometry.0.default_rules(),
            };
            let (mut model, profiles) =
                (geometry.0.model(rules)?, [("exponential", false), ("fixed", true)]);
            if choose("shifter_delay", &settings.shifter_delay, &profiles)? {
                model.fix_shifter_delays();
            }
            let settings = settings.build()?;
            let setup = map_either!(precision::named(precision)?, |()| {
                Setup::with_model(&device.0, &geometry.0, &model)?
            });
            Ok(Self { setup: setup.into(), settings })
        })
    }

    #[getter]
    fn warnings(&self) -> &[String] {
        either!(&*self.setup, |setup| setup.warnings())
    }

    /// Their names, positions, placements, copy numbers and paths.
    fn sensors(&self) -> (Vec<&str>, Memory, Vec<&str>, Vec<i32>, Vec<String>) {
        let sensors = either!(&*self.setup, |setup| setup.sensors());
        let positions: Vec<_> = sensors.iter().map(|sensor| sensor.position).collect();
        (
            sensors.iter().map(|sensor| sensor.name.as_str()).collect(),
            positions.into(),
            sensors.iter().map(|sensor| sensor.placement.as_str()).collect(),
            sensors.iter().map(|sensor| sensor.copy).collect(),
            sensors.iter().map(|sensor| sensor.path()).collect(),
        )
    }

    /// The counts, then hits, photons, weights, histories and points.
    fn run(&self, py: Python<'_>, source: Source) -> Result<(Counts, [Memory; 5])> {
        detached(py, || either!(&*self.setup, |setup| run(setup, self.settings, &source)))
    }
}

/// Photons by their latest flag, and by their status.
pub type Counts = (Vec<u64>, Vec<u64>);

pub fn counts(tally: &Tally) -> Counts {
    let statuses = Status::ALL.iter().map(|&status| tally.status(status));
    (Flag::ALL.map(|flag| tally.fate(flag)).into(), statuses.collect())
}

fn run<R: Real>(
    setup: &Setup<R>,
    settings: optics::Settings,
    source: &Source,
) -> Result<(Counts, [Memory; 5])> {
    let mut all = optics::Results::default();
    let (simulation, watch) = (optics::Simulation::new(setup, settings), |_| check_signals());
    let totals = simulation.stream_watched(source.open()?, watch, |batch| {
        all.hits.extend(batch.hits);
        all.final_photons.extend(batch.final_photons);
        all.weights.extend(batch.weights);
        all.histories.extend(batch.histories);
        all.points.extend(batch.points);
        Ok(())
    })?;
    let optics::Results { hits, final_photons, weights, histories, points, .. } = all;
    let lists =
        [hits.into(), final_photons.into(), weights.into(), histories.into(), points.into()];
    Ok((counts(&totals.tally), lists))
}
