//! Tracks from a file or a generator, through a detector, into files.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Args;
use navray_core::Real;
use navray_device::Device;
use navray_navigation::actor::Recording;
use navray_navigation::files::Content;
use navray_navigation::{Covariance, Tracks};
use serde::{Deserialize, Serialize};

use super::columns::ColumnChoice;
use super::options::{Options, Record};
use super::source::SourceOptions;
use super::species::check_species;
use super::stream::{Outputs, Wanted};
use crate::checks::at_most_one;
use crate::compute::Compute;
use crate::detector::DetectorFiles;
use crate::files::Files;
use crate::in_precision;
use crate::observer::Observer;
use crate::shard::Shard;
use crate::summary::Summary;
use crate::written::{Written, list, numbers, whole_numbers};

/// The options of `navray propagate`.
#[derive(Args, Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Config {
    /// The detector.
    #[command(flatten)]
    #[serde(flatten)]
    pub detector: DetectorFiles,
    /// The tracks.
    #[command(flatten)]
    #[serde(flatten)]
    pub source: SourceOptions,
    /// Take only the Ith of N equal parts of the tracks, from 0; joined, the parts' rows are the whole run's
    #[arg(long, value_name = "I/N")]
    pub shard: Option<Written<Shard>>,
    /// Transport a covariance with these standard deviations, for tracks that have none
    #[arg(long, value_name = "LOC0,LOC1,PHI,THETA,QOP,TIME", value_parser = numbers::<6>)]
    #[serde(deserialize_with = "list")]
    pub sigmas: Option<[f64; 6]>,
    /// Visit just these surfaces, by index or geometry id, in this order; all material still counts
    #[arg(long, value_name = "INDEX,...", value_delimiter = ',')]
    #[serde(deserialize_with = "whole_numbers")]
    pub route: Vec<u64>,
    /// How they move.
    #[command(flatten)]
    #[serde(flatten)]
    pub options: Options,
    /// The files to write.
    #[command(flatten)]
    #[serde(flatten)]
    pub output: Output,
}

/// The tables that a run writes.
#[derive(Args, Clone, Debug, Default, Serialize, Deserialize)]
#[command(about = None, long_about = None, next_help_heading = "Output")]
#[serde(default)]
#[non_exhaustive]
pub struct Output {
    /// Write the hits
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,
    /// Write each track's last state and status
    #[arg(long, value_name = "FILE")]
    pub final_states: Option<PathBuf>,
    /// Write each piece of material that a track crosses
    #[arg(long, value_name = "FILE")]
    pub material_steps: Option<PathBuf>,
    /// Write each track's sums of material, as `scan material` does
    #[arg(long, value_name = "FILE")]
    pub material_totals: Option<PathBuf>,
    /// Their columns.
    #[command(flatten)]
    #[serde(flatten)]
    pub columns: ColumnChoice,
}

impl Output {
    fn wanted(&self) -> [Wanted<'_>; 4] {
        [
            ("out", Content::Hits, self.out.as_deref()),
            ("final_states", Content::FinalStates, self.final_states.as_deref()),
            ("material_steps", Content::MaterialSteps, self.material_steps.as_deref()),
            ("material_totals", Content::MaterialScan, self.material_totals.as_deref()),
        ]
    }
}

impl Config {
    pub(crate) fn files(&self, files: &mut Files) {
        self.detector.files(files);
        self.options.files(files);
        files
            .read(&self.source.tracks)
            .write(self.output.wanted().into_iter().filter_map(|it| it.2));
    }

    pub(crate) fn run(
        &self,
        device: &Device,
        compute: &Compute,
        observer: &mut dyn Observer,
    ) -> Result<Summary> {
        self.source.check()?;
        let records_nothing = matches!(self.options.hits.record, Record::Nothing);
        at_most_one(&[
            ("--out", self.output.out.is_some()),
            ("--record nothing", records_nothing),
        ])?;
        ensure!(
            self.sigmas.iter().flatten().all(|&sigma| sigma >= 0.0),
            "--sigmas must not be negative"
        );
        in_precision!(compute, propagate(self, device, compute, observer))
    }
}

fn propagate<R: Real>(
    config: &Config,
    device: &Device,
    compute: &Compute,
    observer: &mut dyn Observer,
) -> Result<Summary> {
    let Config { sigmas, options, output, .. } = config;
    let (named, detector) = (options.physics.species.named()?, config.detector.open()?);
    let mut settings = options.settings(&detector, compute.seed)?;
    if output.out.is_none() {
        settings.recording = Recording::Nothing;
    }
    settings.material_steps = output.material_steps.is_some();
    settings.material_totals = output.material_totals.is_some();

    let source = match config.shard.as_deref() {
        Some(&shard) => config.source.open_shard(&settings, &detector, shard)?,
        None => config.source.open(&settings, &detector)?,
    };
    let mut carried = source.carried();
    ensure!(
        !(sigmas.is_some() && carried.covariances),
        "--sigmas is for tracks without covariances, but these have them"
    );
    carried.covariances |= sigmas.is_some();
    ensure!(
        carried.covariances || options.hits.near_miss_sigmas.is_none(),
        "--near-miss-sigmas needs covariances, from the tracks or --sigmas"
    );

    let geometry_ids = detector.geometry_ids();
    let route =
        config.route.iter().map(|&number| detector.surface_named(geometry_ids.as_ref(), number));
    let route = route.collect::<Result<Vec<_>, _>>().context("--route")?;
    let (propagator, alignment) = options.propagator::<R>(device, &detector, settings)?;
    let prepare = |tracks: &mut Tracks<R>| {
        tracks.covariances.extend(sigmas.map(|sigmas| Covariance::from_sigmas(sigmas.map(R::of))));
        tracks.routes = Some(route.clone()).filter(|route| !route.is_empty()).into_iter().collect();
        tracks.alignment = alignment;
        named.map_or(Ok(()), |particle| check_species(tracks, particle))
    };
    let outputs =
        Outputs { files: &output.wanted(), columns: &output.columns, carried, geometry_ids };
    let summary = Summary::on(device, compute.precision);
    outputs.stream(&propagator, source, &prepare, &mut |_, _| (), summary, observer)
}
