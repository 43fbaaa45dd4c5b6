//! `navray bench`: runs the standard workloads and prints each rate with its checksum.

use clap::{Args, Subcommand};
use navray::device::Device;
use navray_benches::BenchResult;

use crate::options::Common;
use crate::summary::Summary;

#[derive(Args)]
pub struct Arguments {
    /// Without one, every suite runs with its defaults
    #[command(subcommand)]
    suite: Option<Suite>,
}

#[derive(Subcommand)]
enum Suite {}

impl Suite {
    fn all() -> Vec<Self> {
        vec![]
    }

    fn run(&self, _device: &Device, _common: &Common) -> anyhow::Result<Vec<BenchResult>> {
        match *self {}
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
