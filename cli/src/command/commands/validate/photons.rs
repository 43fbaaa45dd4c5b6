//! `navray validate photons`: compares the histories of two runs.

use std::path::PathBuf;

use anyhow::{Context, ensure};
use clap::Args;
use navray_jobs::Summary;
use navray_optics::{HistoryCounts, HistoryGroup};
use serde_json::json;

#[derive(Args)]
pub struct Arguments {
    /// The histories of one run, from `navray photons --seq` or from Opticks
    #[arg(value_name = "A.npy")]
    first: PathBuf,
    /// Those of another, with other random numbers and any number of photons
    #[arg(value_name = "B.npy")]
    second: PathBuf,
    /// Fail if runs of the same physics would differ this much less often than this
    #[arg(long, value_name = "P", default_value_t = 1e-3)]
    significance: f64,
    /// List this many of the histories that differ most
    #[arg(long, value_name = "N", default_value_t = 10)]
    worst: usize,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<Summary> {
    let significance = arguments.significance;
    ensure!(0.0 < significance && significance < 1.0, "--significance must be between 0 and 1");
    let first = HistoryCounts::read(&arguments.first)?;
    let second = HistoryCounts::read(&arguments.second)?;
    let photons = [first.photons(), second.photons()];
    let found = first.compare(&second).with_context(|| {
        format!("runs of {} and {} photons are too small to compare", photons[0], photons[1])
    })?;

    let worst = &found.groups[..arguments.worst.min(found.groups.len())];
    let line = |HistoryGroup { name, counts, chi_squared, .. }: &HistoryGroup| {
        let [a, b] = [0, 1].map(|run| 100.0 * counts[run] as f64 / photons[run] as f64);
        format!("{chi_squared:10.2} {a:8.4}% {b:8.4}%  {name}")
    };
    let row = |group: &HistoryGroup| json!({"history": group.name, "photons": group.counts, "chi_squared": group.chi_squared});
    let header = format!("{:>10} {:>9} {:>9}  history", "chi2", "A", "B");
    let text = worst.iter().map(line).fold(header, |text, line| text + "\n" + &line);
    Ok(Summary::default()
        .with("photons", photons)
        .with_text("chi_squared", found.chi_squared, format_args!("{:.2}", found.chi_squared))
        .with("degrees_of_freedom", found.degrees_of_freedom)
        .with_text("p_value", found.p_value, format_args!("{:.3e}", found.p_value))
        .with_text("worst", worst.iter().map(row).collect::<Vec<_>>(), text)
        .with_verdict(found.p_value >= significance))
}
