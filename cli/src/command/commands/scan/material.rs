//! `navray scan material`: the material along straight rays.

use std::path::PathBuf;

use clap::Args;
use navray_core::Real;
use navray_draw::report::{MaterialSurvey, Page};
use navray_jobs::tracks::{ColumnChoice, Outputs, SourceOptions};
use navray_jobs::{Compute, DetectorFiles, Summary};
use navray_navigation::actor::Recording;
use navray_navigation::files::Content;
use navray_navigation::{MaterialEffects, Propagator, Results, Settings, Tracks};

use crate::command::common::open_device;
use crate::command::progress::Terminal;
use crate::command::report::ReportArgument;

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    detector: DetectorFiles,
    /// Write track_id,eta,phi,sX0,tX0,sL0,tL0: the path in material (s) and its plain thickness (t)
    #[arg(long, value_name = "FILE", required_unless_present = "report")]
    out: Option<PathBuf>,
    /// Also write each piece of material that a ray crosses
    #[arg(long, value_name = "FILE")]
    material_steps: Option<PathBuf>,
    #[command(flatten)]
    columns: ColumnChoice,
    #[command(flatten)]
    report: ReportArgument,
    #[command(flatten)]
    tracks: SourceOptions,
}

pub fn run<R: Real>(arguments: &Arguments, compute: &Compute) -> anyhow::Result<Summary> {
    let mut settings = Settings::default();
    (settings.material, settings.recording) = (MaterialEffects::Off, Recording::Nothing);
    (settings.material_totals, settings.material_steps) =
        (true, arguments.material_steps.is_some());
    (settings.path_limit, settings.seed) = (f64::INFINITY, compute.seed);
    let (report, detector) = (arguments.report.create()?, arguments.detector.open()?);
    let source = arguments.tracks.open(&settings, &detector)?;
    let mut carried = source.carried();
    carried.covariances = false;
    let propagator = Propagator::<R>::new(&open_device(compute)?, &detector, settings)?;
    let files = [
        ("out", Content::MaterialScan, arguments.out.as_deref()),
        ("material_steps", Content::MaterialSteps, arguments.material_steps.as_deref()),
    ];
    let (mut survey, surveyed) = (MaterialSurvey::default(), report.is_wanted());
    let prepare = |tracks: &mut Tracks<R>| {
        tracks.covariances.clear();
        Ok(())
    };
    let mut inspect = |tracks: &Tracks<R>, results: &Results<R>| {
        if surveyed {
            survey.add(&tracks.starts, results);
        }
    };
    let outputs = Outputs {
        files: &files,
        columns: &arguments.columns,
        carried,
        geometry_ids: detector.geometry_ids(),
    };
    let summary = Summary::on(propagator.device(), compute.precision);
    let summary = outputs.stream(
        &propagator,
        source,
        &prepare,
        &mut inspect,
        summary,
        &mut Terminal::default(),
    )?;
    report.finish(summary, || Page::material_scan(&detector, &survey))
}
