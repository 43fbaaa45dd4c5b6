//! Photons from a source, through a geometry, into files.

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Result, ensure};
use clap::Args;
use navray_device::Device;
use navray_optics::{Pieces, Source, builtin};
use serde::{Deserialize, Serialize};

use super::calibration::CalibrationOptions;
use super::channels::ReadoutOptions;
use super::charged::TrackOptions;
use super::light::ChargedLight;
use super::output::OutputOptions;
use super::physics::Physics;
use super::simulation::{Simulation, Supply, open_geometry};
use super::source::{Numbered, SourceOptions};
use super::{replay, summary};
use crate::checks::at_most_one;
use crate::compute::Compute;
use crate::either;
use crate::files::Files;
use crate::observer::Observer;
use crate::shard::Shard;
use crate::summary::Summary;
use crate::written::Written;

/// The options of `navray photons`.
#[derive(Args, Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Config {
    /// A GDML file, a mesh scene (.json), or tank, the built-in example [default: tank]
    pub geometry: Option<PathBuf>,
    /// Add to a GDML geometry's optical properties, surfaces and sensors, or replace them
    #[arg(long, value_name = "FILE.yaml")]
    pub optics: Option<PathBuf>,
    /// Print every point of the photon in this row, as in the whole run, and do no more
    #[arg(long, value_name = "INDEX")]
    pub replay: Option<u64>,
    /// Take only the Ith of N equal parts of the photons, from 0; joined, the parts' rows are the whole run's
    #[arg(long, value_name = "I/N")]
    pub shard: Option<Written<Shard>>,
    /// The photons.
    #[command(flatten)]
    #[serde(flatten)]
    pub source: SourceOptions,
    /// Or the tracks that make them.
    #[command(flatten)]
    #[serde(flatten)]
    pub tracks: TrackOptions,
    /// What happens to them.
    #[command(flatten)]
    #[serde(flatten)]
    pub physics: Physics,
    /// The files to write.
    #[command(flatten)]
    #[serde(flatten)]
    pub output: OutputOptions,
    /// The readout.
    #[command(flatten)]
    #[serde(flatten)]
    pub readout: ReadoutOptions,
    /// Yields and their derivatives.
    #[command(flatten)]
    #[serde(flatten)]
    pub calibration: CalibrationOptions,
}

impl Config {
    fn geometry(&self) -> &Path {
        self.geometry.as_deref().unwrap_or(Path::new(builtin::TANK))
    }

    pub(crate) fn files(&self, files: &mut Files) {
        files.read([self.geometry()]).read(&self.optics).read(&self.readout.electronics);
        files.write(self.output.paths().map(|(_, path)| path)).write(&self.readout.channels);
        self.source.files(files);
        self.tracks.files(files);
        self.physics.files(files);
        self.calibration.files(files);
    }

    fn check(&self) -> Result<()> {
        let mut files = Files::default();
        self.files(&mut files);
        ensure!(
            self.replay.is_none() || !files.has_outputs(),
            "--replay cannot be used with an output"
        );
        at_most_one(&[("--replay", self.replay.is_some()), ("--shard", self.shard.is_some())])?;
        self.source.check(self.tracks.given())?;
        self.tracks.check().and(self.readout.check()).and(self.calibration.check())
    }

    pub(crate) fn run(
        &self,
        device: &Device,
        compute: &Compute,
        observer: &mut dyn Observer,
    ) -> Result<Summary> {
        self.check()?;
        let tracks = &self.tracks;
        let is_example = self.geometry() == Path::new(builtin::TANK);
        let source = (!tracks.are_given()).then(|| self.source.open(is_example)).transpose()?;
        let geometry = open_geometry(self.geometry(), self.optics.as_deref())?;
        let simulation =
            Simulation::new(device, compute.precision, &geometry, &self.physics, compute.seed)?;
        let rules = either!(&simulation.setup, |setup| setup.tables().rules());
        let summary = Summary::on(device, compute.precision).with("rules", rules.name());
        let mut warnings = simulation.warnings().to_vec();
        let Some(Numbered { source, events_rise }) = source else {
            let light =
                ChargedLight::open(tracks, &geometry, &simulation, self.source.first_event)?;
            warnings.extend_from_slice(light.warnings());
            return self.run_tracks(&simulation, light, summary, warnings, observer);
        };
        if let Some(row) = self.replay {
            let summary = summary.with_warnings("warnings", &warnings);
            return replayed(&simulation, source, row, summary);
        }
        let rows = self.shard.as_ref().map_or(source.rows(), |shard| shard.rows(source.len()));
        let supply = Supply::Whole(source.only(rows));
        let (summary, failure) =
            self.write(&simulation, supply, events_rise, summary, warnings, observer)?;
        Ok(summary.with_failure(failure))
    }

    fn run_tracks(
        &self,
        simulation: &Simulation,
        mut light: ChargedLight<'_>,
        summary: Summary,
        warnings: Vec<String>,
        observer: &mut dyn Observer,
    ) -> Result<Summary> {
        if let Some(row) = self.replay {
            let summary = summary.with_warnings("warnings", &warnings);
            return replayed(simulation, light.up_to(row, observer)?, row, summary);
        }
        let rows = match self.shard.as_deref() {
            Some(shard) => shard.rows(light.count_photons(observer)?),
            None => 0..u64::MAX,
        };
        let events_rise = light.events_rise();
        let supply = Supply::Pieces(Pieces { next: &mut || light.next_piece(), rows, events_rise });
        let (summary, failure) =
            self.write(simulation, supply, events_rise, summary, warnings, observer)?;
        let failure = light.failure().into_iter().chain(failure).reduce(|a, b| a + "; " + &b);
        Ok(light.finish(summary)?.with_failure(failure))
    }

    /// Moves the photons into the files, and gives the summary and the run's failure.
    fn write(
        &self,
        simulation: &Simulation,
        supply: Supply<'_, '_>,
        events_rise: bool,
        summary: Summary,
        mut warnings: Vec<String>,
        observer: &mut dyn Observer,
    ) -> Result<(Summary, Option<String>)> {
        let mut settings = simulation.settings;
        let mut writers =
            self.output.create(supply.count(), simulation.sensors(), &mut settings)?;
        let mut channels = self.readout.create(simulation, events_rise)?;
        let mut yields =
            self.calibration.create(simulation, !self.tracks.are_given(), &mut settings)?;

        let start = Instant::now();
        let run = simulation.run_supply(supply, settings, observer, &mut |batch| {
            writers.append(&batch)?;
            yields.iter_mut().try_for_each(|yields| yields.add(&batch))?;
            channels
                .iter_mut()
                .try_for_each(|channels| either!(&batch, |batch| channels.add(batch)))
        })?;
        warnings.extend_from_slice(&run.warnings);
        if (channels.is_some() || yields.is_some()) && settings.hits.is_none() {
            warnings.extend(simulation.missing_sensors());
        }
        let mut summary = summary::with_totals(
            summary.with_warnings("warnings", &warnings),
            &run.totals,
            &settings,
        );
        if let Some(channels) = channels {
            summary = channels.finish(summary)?;
        }
        if let Some(yields) = yields {
            summary = yields.finish(run.totals.tally.photons(), summary)?;
        }
        writers.finish()?;
        let summary = summary.with_time(start.elapsed(), run.totals.tally.photons());
        let paths = self.output.paths();
        Ok((
            paths.fold(summary, |summary, (key, path)| summary.with_output(key, Some(path))),
            run.failure(),
        ))
    }
}

fn replayed(
    simulation: &Simulation,
    source: Source<'_>,
    row: u64,
    summary: Summary,
) -> Result<Summary> {
    either!(&simulation.setup, |setup| {
        let points =
            navray_optics::Simulation::new(setup, simulation.settings).replay(source, row)?;
        Ok(replay::with_points(summary, row, &points))
    })
}
