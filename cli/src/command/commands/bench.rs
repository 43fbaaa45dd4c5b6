//! `navray bench`: runs the standard workloads and prints each rate with its checksum.

mod photons;
mod splines;
mod tracks;

use clap::{Args, Subcommand};
use navray_benches::BenchResult;

use self::photons::measure_photons;
use self::tracks::measure_tracks;
use crate::command::options::{Common, in_precision};
use crate::command::summary::Summary;
use crate::device::Device;

#[derive(Args)]
pub struct Arguments {
    /// Without one, every suite runs with its defaults
    #[command(subcommand)]
    suite: Option<Suite>,
}

#[derive(Subcommand)]
enum Suite {
    /// Muons through detectors in 2 T, with and without covariance and material
    Tracks(tracks::Arguments),
    /// Optical photons through GDML detectors and mesh scenes
    Photons(photons::Arguments),
    /// Steps of a fit: the likelihood, batches of 64 and the gradient
    Splines(splines::Arguments),
}

impl Suite {
    fn all() -> Vec<Self> {
        vec![
            Self::Tracks(Default::default()),
            Self::Photons(Default::default()),
            Self::Splines(Default::default()),
        ]
    }

    fn run(&self, device: &Device, common: &Common) -> anyhow::Result<Vec<BenchResult>> {
        match self {
            Self::Tracks(arguments) => {
                in_precision!(common, measure_tracks(arguments, device, common))
            }
            Self::Photons(arguments) => {
                in_precision!(common, measure_photons(arguments, device, common))
            }
            Self::Splines(arguments) => splines::run(arguments, device, common),
        }
    }
}

pub fn run(arguments: Arguments, common: &Common) -> anyhow::Result<Summary> {
    let (device, mut results) = (common.open_device()?, Vec::new());
    for suite in arguments.suite.map_or_else(Suite::all, |suite| vec![suite]) {
        results.extend(suite.run(&device, common)?);
    }
    let lines: Vec<_> = results.iter().map(BenchResult::to_string).collect();
    Ok(Summary::on(&device, common.precision).with_text("results", results, lines.join("\n")))
}
