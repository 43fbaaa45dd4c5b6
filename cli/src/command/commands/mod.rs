//! The subcommands. Each has a file with its `Arguments` and a `run` that returns a summary.

mod bench;
mod convert;
mod draw;
mod info;
mod likelihood;
mod photons;
mod prepare;
mod propagate;
mod reweight;
mod scan;
mod validate;

use clap::Subcommand;
pub use photons::Photocathode;

use crate::command::options::Common;
use crate::command::summary::Summary;

#[derive(Subcommand)]
pub enum Command {
    /// Move tracks through a detector and write their hits
    Propagate(Box<propagate::Arguments>),
    /// Move optical photons through a detector and write their hits
    Photons(Box<photons::Arguments>),
    /// Survey a geometry with straight rays
    #[command(subcommand)]
    Scan(Box<scan::Scan>),
    /// Check a detector, and the way tracks go through it
    #[command(subcommand)]
    Validate(Box<validate::Check>),
    /// Draw a detector with tracks, or a volume's grid, as SVG or PNG
    Draw(Box<draw::Arguments>),
    /// Give events their weights from splines
    Reweight(reweight::Arguments),
    /// Compare reweighted events with binned data
    Likelihood(likelihood::Arguments),
    /// Save splines in the form that loads fastest
    Prepare(prepare::Arguments),
    /// Write a detector as detray JSON files
    Convert(convert::Arguments),
    /// Describe a detector, a file, or this machine's devices
    Info(info::Arguments),
    /// Measure speed on standard workloads
    Bench(bench::Arguments),
}

impl Command {
    pub fn run(self, common: &Common) -> anyhow::Result<Summary> {
        match self {
            Self::Propagate(arguments) => propagate::run(&arguments, common),
            Self::Photons(arguments) => photons::run(&arguments, common),
            Self::Scan(scan) => scan::run(&scan, common),
            Self::Validate(check) => validate::run(&check, common),
            Self::Draw(arguments) => draw::run(&arguments, common),
            Self::Reweight(arguments) => reweight::run(&arguments, common),
            Self::Likelihood(arguments) => likelihood::run(&arguments, common),
            Self::Prepare(arguments) => prepare::run(&arguments, common),
            Self::Convert(arguments) => convert::run(&arguments),
            Self::Info(arguments) => info::run(&arguments, common),
            Self::Bench(arguments) => bench::run(arguments, common),
        }
    }
}
