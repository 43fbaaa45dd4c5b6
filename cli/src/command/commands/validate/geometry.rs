//! `navray validate geometry`: checks that the volumes fit together and hold their surfaces.

use clap::Args;
use navray_draw::report::Page;
use navray_jobs::{Compute, DetectorFiles, Summary};
use navray_validation::{Finding, GeometryCheck, GeometryReport, validate_geometry};
use serde_json::{Value, json};

use super::criteria::Criteria;
use crate::command::report::ReportArgument;

#[derive(Args)]
#[command(mut_arg("detector", |it| it.help(crate::command::geometry::WITH_BODIES)))]
pub struct Arguments {
    #[command(flatten)]
    detector: DetectorFiles,
    #[command(flatten)]
    criteria: Criteria,
    #[command(flatten)]
    report: ReportArgument,
}

pub fn run(arguments: &Arguments, compute: &Compute) -> anyhow::Result<Summary> {
    let page = arguments.report.create()?;
    if let Some(geometry) = crate::command::geometry::in_place_of(&arguments.detector)? {
        return super::bodies::run(&arguments.criteria, &geometry, page, compute);
    }
    anyhow::ensure!(arguments.criteria.points.is_none(), "--points is for GDML files only");
    let (detector, refusal) = arguments.detector.open_with_gaps()?;
    let mut check = GeometryCheck::default();
    (check.tolerance, check.strict) =
        (arguments.criteria.tolerance.unwrap_or(check.tolerance), arguments.criteria.strict);
    let report = validate_geometry(&detector, &check)?;
    // A loose tolerance must not pass what no other command can load.
    if let Some(refusal) = refusal.filter(|_| report.passed()) {
        return Err(refusal);
    }

    let mut summary = Summary::default()
        .with("detector", detector.name())
        .with("volumes", detector.volumes().len())
        .with("surfaces", detector.surface_count())
        .with("faults", report.faults.len())
        .with("warnings", report.warnings.len());
    for (key, findings) in [("fault_list", &report.faults), ("warning_list", &report.warnings)] {
        let records: Vec<_> = findings.iter().map(record).collect();
        summary =
            summary.with_text(key, records, lines(findings, arguments.criteria.all).join("\n"));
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
