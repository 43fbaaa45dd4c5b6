//! `navray scan material`: the material along straight rays.

use std::path::PathBuf;

use clap::Args;

use crate::command::detector::DetectorArgument;
use crate::command::options::Common;
use crate::command::report::ReportArgument;
use crate::command::summary::Summary;
use crate::command::tracks::{self, TrackArguments};
use crate::core::Real;
use crate::navigation::actor::Recording;
use crate::navigation::files::Content;
use crate::navigation::{MaterialEffects, Propagator, Settings, Tracks};
use crate::validation::report::{MaterialSurvey, Page};

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    detector: DetectorArgument,
    /// Write track_id,eta,phi,sX0,tX0,sL0,tL0: the path in material (s) and its plain thickness (t)
    #[arg(long, value_name = "FILE", required_unless_present = "report")]
    out: Option<PathBuf>,
    /// Also write each piece of material that a ray crosses
    #[arg(long, value_name = "FILE")]
    material_steps: Option<PathBuf>,
    #[command(flatten)]
    report: ReportArgument,
    #[command(flatten)]
    tracks: TrackArguments,
}

pub fn run<R: Real>(arguments: &Arguments, common: &Common) -> anyhow::Result<Summary> {
    let mut settings = Settings::default();
    (settings.material, settings.recording) = (MaterialEffects::Off, Recording::Nothing);
    (settings.material_totals, settings.material_steps) =
        (true, arguments.material_steps.is_some());
    (settings.path_limit, settings.seed) = (f64::INFINITY, common.seed);
    let (report, detector) = (arguments.report.create()?, arguments.detector.open()?);
    let source = arguments.tracks.open(&settings, &detector)?;
    let mut carried = source.carried();
    carried.covariances = false;
    let propagator = Propagator::<R>::new(&common.open_device()?, &detector, settings)?;
    let files = [
        ("out", Content::MaterialScan, arguments.out.as_deref()),
        ("material_steps", Content::MaterialSteps, arguments.material_steps.as_deref()),
    ];
    report.check_apart_from(files.map(|(.., path)| path))?;
    let (mut survey, surveyed) = (MaterialSurvey::default(), report.is_wanted());
    let prepare = |tracks: &mut Tracks<R>| {
        tracks.covariances.clear();
        Ok(())
    };
    let observe = |tracks: &Tracks<R>, results: &_| {
        if surveyed {
            survey.add(&tracks.starts, results);
        }
    };
    let columns = (carried, detector.geometry_ids());
    let summary = tracks::stream(&propagator, source, prepare, observe, columns, &files, common)?;
    report.finish(summary, || Page::material_scan(&detector, &survey))
}
