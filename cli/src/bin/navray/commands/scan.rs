//! `navray scan`: surveys a geometry with straight rays.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use navray::core::Real;
use navray::navigation::actor::Recording;
use navray::navigation::files::Content;
use navray::navigation::{MaterialEffects, Propagator, Settings};

use crate::detector::DetectorArgument;
use crate::options::{Common, in_precision};
use crate::summary::Summary;
use crate::tracks::{self, TrackArguments};

#[derive(Subcommand)]
pub enum Scan {
    /// Add up the radiation and interaction lengths along each ray
    Material(MaterialArguments),
}

#[derive(Args)]
pub struct MaterialArguments {
    #[command(flatten)]
    detector: DetectorArgument,
    /// Write track_id,eta,phi,sX0,tX0,sL0,tL0: the path in material (s) and its plain thickness (t)
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Also write each piece of material that a ray crosses
    #[arg(long, value_name = "FILE")]
    material_steps: Option<PathBuf>,
    #[command(flatten)]
    tracks: TrackArguments,
}

pub fn run(scan: &Scan, common: &Common) -> anyhow::Result<Summary> {
    match scan {
        Scan::Material(arguments) => in_precision!(common, material(arguments, common)),
    }
}

fn material<R: Real>(arguments: &MaterialArguments, common: &Common) -> anyhow::Result<Summary> {
    let mut settings = Settings::default();
    (settings.material, settings.recording) = (MaterialEffects::Off, Recording::Nothing);
    (settings.material_totals, settings.material_steps) =
        (true, arguments.material_steps.is_some());
    (settings.path_limit, settings.seed) = (f64::INFINITY, common.seed);
    let source = arguments.tracks.open(&settings)?;
    let propagator =
        Propagator::<R>::new(&common.open_device()?, &arguments.detector.open()?, settings)?;
    let files = [
        ("out", Content::MaterialScan, Some(&*arguments.out)),
        ("material_steps", Content::MaterialSteps, arguments.material_steps.as_deref()),
    ];
    tracks::stream(&propagator, source, |tracks| tracks.covariances.clear(), false, &files, common)
}
