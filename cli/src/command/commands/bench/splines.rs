//! `navray bench splines`.

use clap::Args;
use navray_benches::splines::{Shape, measure, measure_preparation};
use navray_benches::{BenchResult, Timing};
use navray_device::Device;
use navray_jobs::{Compute, in_precision};

#[derive(Args, Default)]
pub struct Arguments {
    /// A real fit's size: 780 parameters, of which each event responds to about 10
    #[arg(long)]
    sparse: bool,
    /// The number of events [default: 1000000, or 2400000 if sparse]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=20_000_000))]
    events: Option<u32>,
    /// Also time building, saving, loading and arranging the set, and weights on the host
    #[arg(long)]
    all: bool,
}

pub fn run(
    arguments: &Arguments,
    device: &Device,
    compute: &Compute,
) -> anyhow::Result<Vec<BenchResult>> {
    let mut shape = if arguments.sparse { Shape::SPARSE } else { Shape::STANDARD };
    shape.events = arguments.events.map_or(shape.events, |events| events as usize);
    let (seed, timing) = (compute.seed, Timing::default());
    let mut results = in_precision!(compute, measure(device, shape, seed, timing))?;
    if arguments.all {
        results.extend(in_precision!(compute, measure_preparation(device, shape, seed, timing))?);
    }
    Ok(results)
}
