//! Photons from a source, through a geometry, into files.

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Result, ensure};
use clap::Args;
use navray_device::Device;
use navray_optics::{Source, builtin};
use serde::{Deserialize, Serialize};

use super::channels::ReadoutOptions;
use super::charged::TrackOptions;
use super::output::OutputOptions;
use super::physics::Physics;
use super::simulation::{Simulation, open_geometry};
use super::source::SourceOptions;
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
    }

    fn check(&self) -> Result<()> {
        let mut files = Files::default();
        self.files(&mut files);
        ensure!(
            self.replay.is_none() || !files.has_outputs(),
            "--replay cannot be used with an output"
        );
        at_most_one(&[("--replay", self.replay.is_some()), ("--shard", self.shard.is_some())])?;
        self.source.check(("--tracks", self.tracks.are_given()))?;
        self.tracks.check().and(self.readout.check())
    }

    pub(crate) fn run(
        &self,
        device: &Device,
        compute: &Compute,
        observer: &mut dyn Observer,
    ) -> Result<Summary> {
        self.check()?;
        let Self { tracks, output, .. } = self;
        let is_example = self.geometry() == Path::new(builtin::TANK);
        let source = (!tracks.are_given()).then(|| self.source.open(is_example)).transpose()?;
        let geometry = open_geometry(self.geometry(), self.optics.as_deref())?;
        let simulation =
            Simulation::new(device, compute.precision, &geometry, &self.physics, compute.seed)?;
        let (source, tracked) = match source {
            Some(source) => (source, None),
            None => either!(&simulation.setup, |setup| {
                tracks.run(&geometry, setup, self.source.first_event, compute.seed, observer)
            })
            .map(|(source, tracked)| (source, Some(tracked)))?,
        };
        let of_tracks = tracked.as_ref().map_or(&[][..], |tracked| &tracked.warnings);
        let mut warnings = [simulation.warnings(), of_tracks].concat();
        let rules = either!(&simulation.setup, |setup| setup.tables().rules());
        let summary = Summary::on(device, compute.precision).with("rules", rules.name());
        if let Some(row) = self.replay {
            return replayed(
                &simulation,
                source,
                row,
                summary.with_warnings("warnings", &warnings),
            );
        }

        let rows = self.shard.as_ref().map_or(source.rows(), |shard| shard.rows(source.len()));
        let (source, mut settings) = (source.only(rows), simulation.settings);
        let mut writers = output.create(source.len(), simulation.sensors(), &mut settings)?;
        let events = || match &tracked {
            Some(tracked) => Ok(tracked.events.clone()),
            None => self.source.event_range(),
        };
        let mut channels = self.readout.create(&simulation, events)?;

        let start = Instant::now();
        let run = simulation.run(source, settings, observer, &mut |batch| {
            writers.append(&batch)?;
            channels
                .iter_mut()
                .try_for_each(|channels| either!(&batch, |batch| channels.add(batch.photons)))
        })?;
        warnings.extend(run.warnings);
        if channels.is_some() && settings.hits.is_none() {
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
        if let Some(tracked) = tracked {
            summary = tracked.finish(summary)?;
        }
        writers.finish()?;
        let summary = summary.with_time(start.elapsed(), run.totals.tally.photons());
        Ok(output
            .paths()
            .fold(summary, |summary, (key, path)| summary.with_output(key, Some(path))))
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
