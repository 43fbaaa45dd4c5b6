//! `navray bench`: runs the standard workloads and prints each rate with its checksum.

mod photons;
mod splines;
mod tracks;

use clap::{Args, Subcommand};
use navray_benches::BenchResult;
use navray_device::Device;
use navray_jobs::{Compute, Summary, in_precision};

use self::photons::measure_photons;
use self::tracks::{measure_fits, measure_tracks};
use crate::command::common::open_device;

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
    /// Fits of simulated muons in those detectors, with no seeds
    Fits(tracks::Arguments),
    /// Optical photons through GDML detectors and mesh scenes
    Photons(photons::Arguments),
    /// Steps of a fit: the likelihood, batches of 64 and the gradient
    Splines(splines::Arguments),
}

impl Suite {
    fn all() -> Vec<Self> {
        vec![
            Self::Tracks(Default::default()),
            Self::Fits(Default::default()),
            Self::Photons(Default::default()),
            Self::Splines(Default::default()),
        ]
    }

    fn run(&self, device: &Device, compute: &Compute) -> anyhow::Result<Vec<BenchResult>> {
        match self {
            Self::Tracks(arguments) => {
                in_precision!(compute, measure_tracks(arguments, device, compute))
            }
            Self::Fits(arguments) => {
                in_precision!(compute, measure_fits(arguments, device, compute))
            }
            Self::Photons(arguments) => {
                in_precision!(compute, measure_photons(arguments, device, compute))
            }
            Self::Splines(arguments) => splines::run(arguments, device, compute),
        }
    }
}

pub fn run(arguments: Arguments, compute: &Compute) -> anyhow::Result<Summary> {
    let (device, mut results) = (open_device(compute)?, Vec::new());
    for suite in arguments.suite.map_or_else(Suite::all, |suite| vec![suite]) {
        results.extend(suite.run(&device, compute)?);
    }
    let lines: Vec<_> = results.iter().map(BenchResult::to_string).collect();
    Ok(Summary::on(&device, compute.precision).with_text("results", results, lines.join("\n")))
}
