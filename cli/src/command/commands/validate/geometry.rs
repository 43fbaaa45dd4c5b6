//! `navray validate geometry`: checks that the volumes fit together and hold their surfaces.

use clap::Args;
use serde_json::{Value, json};

use crate::command::detector::DetectorArgument;
use crate::command::options::Common;
use crate::command::report::ReportArgument;
use crate::command::summary::Summary;
use crate::validation::report::Page;
use crate::validation::{Finding, GeometryCheck, GeometryReport, validate_geometry};

#[derive(Args)]
#[command(mut_arg("detector", |it| it.help(crate::command::detector::WITH_BODIES)))]
pub struct Arguments {
    #[command(flatten)]
    detector: DetectorArgument,
    /// Things nearer than this are in one place [default: 0.001, or 1e-6 for GDML]
    #[arg(long, value_name = "MM")]
    pub(super) tolerance: Option<f64>,
    /// Test about this many points of each GDML solid [default: 3000]
    #[arg(long, value_name = "N")]
    pub(super) points: Option<u32>,
    /// Fail on warnings too
    #[arg(long)]
    pub(super) strict: bool,
    /// List every finding, and not just the worst of each kind in each volume
    #[arg(long)]
    pub(super) all: bool,
    #[command(flatten)]
    report: ReportArgument,
}

pub fn run(arguments: &Arguments, common: &Common) -> anyhow::Result<Summary> {
    let page = arguments.report.create()?;
    if let Some(geometry) = arguments.detector.bodies()? {
        return super::bodies::run(arguments, &geometry, page, common);
    }
    anyhow::ensure!(arguments.points.is_none(), "--points is for GDML files only");
    let (detector, refusal) = arguments.detector.open_with_gaps()?;
    let mut check = GeometryCheck::default();
    (check.tolerance, check.strict) =
        (arguments.tolerance.unwrap_or(check.tolerance), arguments.strict);
    let report = validate_geometry(&detector, &check)?;
    // A loose tolerance must not pass what no other command can load.
    if let Some(refusal) = refusal.filter(|_| report.passed()) {
        return Err(refusal.into());
    }

    let mut summary = Summary::default()
        .with("detector", detector.name())
        .with("volumes", detector.volumes().len())
        .with("surfaces", detector.surface_count())
        .with("faults", report.faults.len())
        .with("warnings", report.warnings.len());
    for (key, findings) in [("fault_list", &report.faults), ("warning_list", &report.warnings)] {
        let records: Vec<_> = findings.iter().map(record).collect();
        summary = summary.with_text(key, records, lines(findings, arguments.all).join("\n"));
    }
    page.finish(summary.with_verdict(report.passed()), || Page::geometry(&detector, &report))
}

fn lines(findings: &[Finding], all: bool) -> Vec<String> {
    if all {
        return findings.iter().map(Finding::to_string).collect();
    }
    let lines = GeometryReport::groups(findings).into_iter().map(|group| match group.count {
        1 => group.worst.to_string(),
        count => format!("{} (the worst of {count} in this volume)", group.worst),
    });
    lines.collect()
}

fn record(finding: &Finding) -> Value {
    json!({
        "kind": finding.defect.name(),
        "volume": finding.volume,
        "volume_name": finding.volume_name,
        "surface_index": finding.surface,
        "place_in_volume": finding.place,
        "position_mm": <[f64; 3]>::from(finding.position),
        "size_mm": finding.size,
        "explanation": finding.explanation(),
    })
}
