//! `navray validate material`: the navigator's material against that along exact tracks.

use std::time::Instant;

use anyhow::ensure;
use clap::Args;
use navray_core::Real;
use navray_draw::report::Page;
use navray_jobs::tracks::SourceOptions;
use navray_jobs::{Compute, Summary, in_precision, too_many_faults};
use navray_navigation::Status;
use navray_navigation::actor::MaterialTotals;
use navray_validation::{MaterialReport, MaterialRow};
use serde_json::{Value, json};

use super::setup::{Setup, listing};
use crate::command::progress::Progress;
use crate::command::report::ReportArgument;

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    setup: Setup,
    #[command(flatten)]
    report: ReportArgument,
    #[command(flatten)]
    tracks: SourceOptions,
}

pub fn run(arguments: &Arguments, compute: &Compute) -> anyhow::Result<Summary> {
    in_precision!(compute, validate(arguments, compute))
}

fn validate<R: Real>(arguments: &Arguments, compute: &Compute) -> anyhow::Result<Summary> {
    let page = arguments.report.create()?;
    let (detector, validator) = arguments.setup.open::<R>(compute)?;
    let mut source = arguments.setup.source(&arguments.tracks, &detector, compute)?;
    let (start, progress, mut report) =
        (Instant::now(), Progress::new("tracks", source.remaining()), MaterialReport::default());
    loop {
        let starts = source.next::<R>(validator.scanner().batch_len())?.starts;
        if starts.is_empty() {
            break;
        }
        validator.add_material(&starts, &mut report)?;
        progress.advance(starts.len() as u64);
    }
    ensure!(!report.rows.is_empty(), "no track starts inside the detector, so nothing was checked");
    let starts =
        [(Status::BadStart, report.not_started), (Status::Alive, report.rows.len() as u64)];
    let failure = too_many_faults("tracks", starts).map(|_| {
        format!(
            "{} tracks, which is over 1%, have a bad start or one outside the detector",
            report.not_started
        )
    });
    let summary = summary(&report, Summary::on(validator.scanner().device(), compute.precision))
        .with_time(start.elapsed(), report.rows.len() as u64)
        .with_verdict(report.passed())
        .with_failure(failure);
    page.finish(summary, || Page::material(&detector, &report, validator.scanner().settings()))
}

fn summary(report: &MaterialReport, summary: Summary) -> Summary {
    let MaterialReport { rows, faulty, not_started, .. } = report;
    let count = |which: fn(&&MaterialRow) -> bool| rows.iter().filter(which).count() as u64;
    let mean = |of: fn(&MaterialRow) -> f64| rows.iter().map(of).sum::<f64>() / rows.len() as f64;
    let with_means = |summary: Summary, key, [scan, navigator]: [f64; 2]| {
        let text = format!("scan {scan:.6e}, navigator {navigator:.6e}");
        summary.with_text(key, json!({"scan": scan, "navigator": navigator}), text)
    };
    let as_json = faulty.iter().map(|(row, replay)| json!({"track_id": row.track_id, "material": row_json(row), "replay": replay}));
    let as_text =
        faulty.iter().map(|(row, replay)| format!("track {}: {row}\n  {replay}", row.track_id));
    let summary = summary
        .with_text(
            "faulty_tracks",
            as_json.collect::<Vec<_>>(),
            listing(as_text, count(|row| row.faulty)),
        )
        .with("tracks", rows.len() as u64 + not_started)
        .with("not_started", not_started)
        .with("undecidable", count(|row| row.undecidable))
        .with("faulty", count(|row| row.faulty));
    let summary = with_means(
        summary,
        "mean_x0",
        [mean(|row| row.scan.path_in_x0), mean(|row| row.navigator.path_in_x0)],
    );
    with_means(
        summary,
        "mean_l0",
        [mean(|row| row.scan.path_in_l0), mean(|row| row.navigator.path_in_l0)],
    )
}

pub fn row_json(row: &MaterialRow) -> Value {
    let sums = |sums: MaterialTotals<f64>| json!({"sX0": sums.path_in_x0, "tX0": sums.thickness_in_x0, "sL0": sums.path_in_l0, "tL0": sums.thickness_in_l0});
    json!({"scan": sums(row.scan), "navigator": sums(row.navigator)})
}
