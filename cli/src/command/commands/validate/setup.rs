//! The detector and the physics of a comparison with exact tracks.

use anyhow::{Context, ensure};
use clap::Args;
use navray_core::Real;
use navray_geometry::Detector;
use navray_jobs::tracks::{Source, SourceOptions, Species};
use navray_jobs::{Compute, DetectorFiles};
use navray_navigation::Particle;
use navray_navigation::field::MagneticField;
use navray_validation::{Settings, Validator};

use crate::command::common::open_device;

#[derive(Args)]
pub struct Setup {
    #[command(flatten)]
    detector: DetectorFiles,
    /// A constant field for helices; without one, the tracks are rays
    #[arg(long, value_name = "BX,BY,BZ", default_value = "none")]
    field: String,
    #[command(flatten)]
    species: Species,
    /// The stepper's tolerance
    #[arg(long, value_name = "MM", default_value_t = Settings::default().tolerance)]
    tolerance: f64,
    /// A track is finished after this path [default: once it has plainly looped]
    #[arg(long, value_name = "MM")]
    path_limit: Option<f64>,
    /// A track is unfinished after this many steps
    #[arg(long, value_name = "N", default_value_t = Settings::default().step_limit)]
    step_limit: u32,
    /// List at most this many faulty tracks
    #[arg(long, value_name = "N", default_value_t = Settings::default().listed)]
    list: usize,
    /// Plant a fault, to see it caught: leave this surface out of the navigator's bins
    #[arg(long, value_name = "INDEX")]
    unlist: Option<u32>,
}

impl Setup {
    pub fn open<R: Real>(&self, compute: &Compute) -> anyhow::Result<(Detector, Validator<R>)> {
        let (mut settings, field) = (Settings::default(), self.field.parse::<MagneticField>()?);
        settings.field = field.as_constant().with_context(|| {
            format!("--field {}: tracks are exact only in a constant field, BX,BY,BZ", self.field)
        })?;
        (settings.particle, settings.tolerance) = (self.particle()?, self.tolerance);
        (settings.path_limit, settings.step_limit) =
            (self.path_limit.unwrap_or(settings.path_limit), self.step_limit);
        (settings.listed, settings.unlisted) = (self.list, self.unlist);
        settings.detector_argument = self.detector.detector.display().to_string();
        settings.material_map_argument =
            self.detector.material_map.as_ref().map(|path| path.display().to_string());

        let detector = self.detector.open()?;
        let count = detector.surface_count();
        ensure!(self.unlist < Some(count), "--unlist: the detector has only {count} surfaces");
        let validator = Validator::new(&open_device(compute)?, &detector, settings)?;
        Ok((detector, validator))
    }

    pub fn source(
        &self,
        tracks: &SourceOptions,
        detector: &Detector,
        compute: &Compute,
    ) -> anyhow::Result<Source> {
        let mut settings = navray_navigation::Settings::default();
        (settings.particle, settings.seed) = (self.particle()?, compute.seed);
        tracks.open(&settings, detector)
    }

    fn particle(&self) -> anyhow::Result<Particle<f64>> {
        Ok(self.species.named()?.unwrap_or(Settings::default().particle))
    }
}

/// The entries of a list, and a note if there were more than these.
pub fn listing(entries: impl ExactSizeIterator<Item = String>, total: u64) -> String {
    let more = total.saturating_sub(entries.len() as u64);
    let note = (more > 0).then(|| format!("and {more} more; --list sets how many are shown"));
    entries.chain(note).collect::<Vec<_>>().join("\n")
}
