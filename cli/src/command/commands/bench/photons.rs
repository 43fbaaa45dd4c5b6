//! `navray bench photons`.

use std::path::PathBuf;

use clap::Args;
use navray_benches::photons::{Case, Workload, standard_count};
use navray_benches::{BenchResult, Timing};
use navray_core::Real;
use navray_device::Device;
use navray_jobs::Compute;

use crate::command::progress::Progress;

#[derive(Args, Default)]
pub struct Arguments {
    /// Files that name a geometry, a source, and the limit on interactions [default: the built-in tank]
    #[arg(value_name = "CASE.json")]
    cases: Vec<PathBuf>,
    /// Photons in one launch [default: 4,000,000 on a GPU; 50,000 a CPU thread, up to 1,000,000]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=100_000_000))]
    photons: Option<u32>,
    /// Time only the kernels
    #[arg(long)]
    no_whole_job: bool,
    /// Also report the boxes and solids that are tested for each interaction
    #[arg(long)]
    count_tests: bool,
}

pub fn measure_photons<R: Real>(
    arguments: &Arguments,
    device: &Device,
    compute: &Compute,
) -> anyhow::Result<Vec<BenchResult>> {
    let cases = match &arguments.cases[..] {
        [] => vec![Case::builtin()],
        paths => paths.iter().map(Case::read).collect::<Result<_, _>>()?,
    };
    let count = arguments.photons.unwrap_or(standard_count(device));
    let progress = Progress::new("cases", Some(cases.len() as u64));
    let measure = |case: &Case| {
        let mut workload = Workload::<R>::new(device, case, count, compute.seed)?;
        let mut result = workload.measure_kernels(Timing::default())?;
        if !arguments.no_whole_job {
            result = result.with_whole_job(Timing::default().on_host(|| workload.run_whole_job())?);
        }
        if arguments.count_tests {
            result = workload.with_tests(result)?;
        }
        progress.advance(1);
        Ok(result)
    };
    cases.iter().map(measure).collect()
}
