//! `navray validate navigation`: the navigator's surfaces against those of exact tracks.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::ensure;
use clap::Args;
use navray_core::Real;
use navray_draw::report::Page;
use navray_jobs::tracks::{Source, SourceOptions};
use navray_jobs::{Compute, Summary, in_precision, too_many_faults};
use navray_navigation::Status;
use navray_validation::{Fault, FaultyTrack, NavigationReport, TruthReader, TruthWriter};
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
    /// Write the truth as detray does, to PREFIX_intersections.csv and PREFIX_track_params.csv
    #[arg(long, value_name = "PREFIX")]
    write_truth: Option<PathBuf>,
    #[command(flatten)]
    tracks: SourceOptions,
    /// Take the tracks and their truth from such a pair of files, and do not scan
    #[arg(long, value_name = "PREFIX", conflicts_with_all = ["source", "generator"], required_unless_present = "source")]
    truth: Option<PathBuf>,
}

pub fn run(arguments: &Arguments, compute: &Compute) -> anyhow::Result<Summary> {
    in_precision!(compute, validate(arguments, compute))
}

fn validate<R: Real>(arguments: &Arguments, compute: &Compute) -> anyhow::Result<Summary> {
    let mut reader = arguments.truth.as_deref().map(TruthReader::open).transpose()?;
    let mut writer = arguments.write_truth.as_deref().map(TruthWriter::create).transpose()?;
    let page = arguments.report.create()?;
    let (detector, validator) = arguments.setup.open::<R>(compute)?;
    let source =
        reader.is_none().then(|| arguments.setup.source(&arguments.tracks, &detector, compute));
    let mut source = source.transpose()?;

    let (scanner, start, mut report) =
        (validator.scanner(), Instant::now(), NavigationReport::default());
    let progress = Progress::new("tracks", source.as_ref().and_then(Source::remaining));
    loop {
        let before = report.counts.tracks;
        match (&mut reader, &mut source) {
            (_, Some(source)) if writer.is_none() => {
                let starts = source.next::<R>(validator.batch_len())?.starts;
                validator.scan_and_add_navigation(&starts, &mut report)?;
            }
            (reader, source) => {
                let truth = match (reader, source) {
                    (Some(reader), _) => reader.read(scanner, scanner.batch_len())?,
                    (_, Some(source)) => {
                        scanner.scan(&source.next::<R>(scanner.batch_len())?.starts)?
                    }
                    _ => break,
                };
                writer.iter_mut().try_for_each(|writer| writer.append(scanner, &truth))?;
                validator.add_navigation(&truth, &mut report)?;
            }
        }
        match report.counts.tracks - before {
            0 => break,
            tracks => progress.advance(tracks),
        }
    }
    ensure!(
        report.passed() || report.counts.faulty > 0,
        "no track starts inside the detector, so nothing was checked"
    );
    writer.map(TruthWriter::finish).transpose()?;

    let counts = &report.counts;
    let starts = [
        (Status::OutsideWorld, counts.outside_world),
        (Status::BadStart, counts.bad_starts),
        (Status::Alive, counts.tracks - counts.outside_world - counts.bad_starts),
    ];
    let summary = summary(&report, Summary::on(scanner.device(), compute.precision))
        .with_time(start.elapsed(), report.counts.tracks)
        .with_output("truth", arguments.write_truth.as_deref())
        .with_verdict(report.passed())
        .with_failure(too_many_faults("tracks", starts));
    page.finish(summary, || Page::navigation(&detector, &report, validator.scanner().settings()))
}

fn summary(report: &NavigationReport, summary: Summary) -> Summary {
    let NavigationReport { counts, faulty, undecidable, residuals, .. } = report;
    let [median, most, largest] =
        [residuals.quantile(0.5), residuals.quantile(0.99), residuals.largest()];
    let as_json = |tracks: &[FaultyTrack]| tracks.iter().map(track_json).collect::<Vec<_>>();
    let summary = summary
        .with_text(
            "faulty_tracks",
            as_json(faulty),
            listing(faulty.iter().map(FaultyTrack::to_string), counts.faulty),
        )
        .with_text("undecidable_tracks", as_json(undecidable), "");
    counts
        .named()
        .into_iter()
        .fold(summary, |summary, (name, count)| summary.with(name, count))
        .with_text(
            "residuals_mm",
            json!({"median": median, "p99": most, "largest": largest}),
            format_args!("half below {median:.1e}, 99% below {most:.1e}, largest {largest:.1e}"),
        )
}

fn track_json(track: &FaultyTrack) -> Value {
    let faults: Vec<_> = track.faults.iter().map(fault_json).collect();
    json!({"track_id": track.start.id(), "status": track.status.name(), "faults": faults, "replay": track.replay})
}

pub fn fault_json(fault: &Fault) -> Value {
    json!({
        "kind": fault.kind.name(),
        "surface": fault.surface.map(|(surface, _, _)| surface),
        "volume": fault.surface.map(|(_, volume, _)| volume),
        "path": fault.path,
        "position": fault.position.as_slice(),
    })
}
