//! The detector and the physics of a comparison with exact tracks.

use anyhow::{Context, ensure};
use clap::Args;

use crate::command::detector::DetectorArgument;
use crate::command::options::{Common, numbers};
use crate::command::tracks::{Source, TrackArguments};
use crate::core::Real;
use crate::geometry::Detector;
use crate::navigation::Particle;
use crate::navigation::field::MagneticField;
use crate::validation::{Settings, Validator};

#[derive(Args)]
pub struct Setup {
    #[command(flatten)]
    detector: DetectorArgument,
    /// A constant field for helices; without one, the tracks are rays
    #[arg(long, value_name = "BX,BY,BZ", default_value = "none")]
    field: String,
    /// The particle's PDG code; a track's charge comes from the track
    #[arg(long, value_name = "PDG", default_value_t = 13)]
    particle: i32,
    /// A particle that has no code, in place of --particle
    #[arg(long, value_name = "MASS,CHARGE", value_parser = numbers::<2>, conflicts_with = "particle")]
    custom_particle: Option<[f64; 2]>,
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
    pub fn open<R: Real>(&self, common: &Common) -> anyhow::Result<(Detector, Validator<R>)> {
        let (mut settings, field) = (Settings::default(), self.field.parse::<MagneticField>()?);
        settings.field = field.as_constant().with_context(|| {
            format!("--field {}: tracks are exact only in a constant field, BX,BY,BZ", self.field)
        })?;
        (settings.particle, settings.tolerance) = (self.particle()?, self.tolerance);
        (settings.path_limit, settings.step_limit) =
            (self.path_limit.unwrap_or(settings.path_limit), self.step_limit);
        (settings.listed, settings.unlisted) = (self.list, self.unlist);
        (settings.detector_argument, settings.material_map_argument) = self.detector.text();

        let detector = self.detector.open()?;
        let count = detector.surface_count();
        ensure!(self.unlist < Some(count), "--unlist: the detector has only {count} surfaces");
        let validator = Validator::new(&common.open_device()?, &detector, settings)?;
        Ok((detector, validator))
    }

    pub fn source(
        &self,
        tracks: &TrackArguments,
        detector: &Detector,
        common: &Common,
    ) -> anyhow::Result<Source> {
        let mut settings = crate::navigation::Settings::default();
        (settings.particle, settings.seed) = (self.particle()?, common.seed);
        tracks.open(&settings, detector)
    }

    fn particle(&self) -> anyhow::Result<Particle<f64>> {
        let custom = self.custom_particle.map(|[mass, charge]| Ok(Particle::new(mass, charge)));
        Ok(custom.unwrap_or_else(|| Particle::from_pdg(self.particle))?)
    }
}

/// The entries of a list, and a note if there were more than these.
pub fn listing(entries: impl ExactSizeIterator<Item = String>, total: u64) -> String {
    let more = total.saturating_sub(entries.len() as u64);
    let note = (more > 0).then(|| format!("and {more} more; --list sets how many are shown"));
    entries.chain(note).collect::<Vec<_>>().join("\n")
}
