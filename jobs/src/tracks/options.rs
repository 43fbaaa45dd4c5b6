//! The options that say how tracks move, and what is recorded of them.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};
use navray_core::Real;
use navray_device::Device;
use navray_geometry::{Detector, Transform};
use navray_navigation::actor::Recording;
use navray_navigation::files::{read_alignment, read_resolutions};
use navray_navigation::interaction::Straggling;
use navray_navigation::navigator::NearMisses;
use navray_navigation::{MaterialEffects, Propagator, Settings, Target};
use serde::{Deserialize, Serialize};

use super::species::Species;
use super::target::End;
use crate::checks::at_most_one;
use crate::field::FieldOptions;
use crate::files::Files;
use crate::written::{Written, list, numbers};

/// All that a propagator is made from, beside its detector.
#[derive(Args, Clone, Debug, Default, Serialize, Deserialize)]
#[command(about = None, long_about = None)]
#[serde(default)]
#[non_exhaustive]
#[allow(missing_docs, reason = "their types explain them")]
pub struct Options {
    #[command(flatten)]
    #[serde(flatten)]
    pub physics: Physics,
    #[command(flatten)]
    #[serde(flatten)]
    pub course: Course,
    #[command(flatten)]
    #[serde(flatten)]
    pub hits: Hits,
}

/// What acts on tracks.
#[derive(Args, Clone, Debug, Serialize, Deserialize)]
#[command(about = None, long_about = None, next_help_heading = "Physics")]
#[serde(default)]
#[non_exhaustive]
pub struct Physics {
    /// The magnetic field.
    #[command(flatten)]
    #[serde(flatten)]
    pub field: FieldOptions,
    /// Leave the field's gradient out of the Jacobian
    #[arg(long)]
    pub no_field_gradient: bool,
    /// The particle.
    #[command(flatten)]
    #[serde(flatten)]
    pub species: Species,
    /// Ignore material
    #[arg(long)]
    pub no_material: bool,
    /// Scatter and lose energy at random, with this distribution of the loss
    #[arg(long, value_name = "LOSS")]
    pub simulate: Option<Loss>,
    /// The stepper's tolerance
    #[arg(long, value_name = "MM", default_value_t = Physics::default().tolerance)]
    pub tolerance: f64,
}

impl Default for Physics {
    fn default() -> Self {
        Self {
            field: FieldOptions::default(),
            no_field_gradient: false,
            species: Species::default(),
            no_material: false,
            simulate: None,
            tolerance: Settings::default().tolerance,
        }
    }
}

/// The distribution of a random loss of energy.
#[derive(Clone, Copy, Debug, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs, reason = "they are the distributions' names")]
pub enum Loss {
    Gaussian,
    Landau,
}

/// Which way tracks go, and where they end.
#[derive(Args, Clone, Debug, Serialize, Deserialize)]
#[command(about = None, long_about = None, next_help_heading = "Course")]
#[serde(default)]
#[non_exhaustive]
pub struct Course {
    /// Go against the tracks' directions
    #[arg(long)]
    pub backward: bool,
    /// End at surface:INDEX (or geometry id), plane:X,Y,Z,NX,NY,NZ, cylinder:RADIUS, perigee or perigee:X,Y,Z
    #[arg(long)]
    pub target: Option<Written<End>>,
    /// Move surfaces by the rows of a table: surface_index or geometry_id, and dx,dy,dz,rx,ry,rz
    #[arg(long, value_name = "FILE")]
    pub alignment: Option<PathBuf>,
    /// End a track after this path [default: once it has plainly looped]
    #[arg(long, value_name = "MM")]
    pub path_limit: Option<Written<f64>>,
    /// End a track below this momentum
    #[arg(long, value_name = "GEV", default_value_t = Course::default().momentum_limit)]
    pub momentum_limit: f64,
    /// End a track after this many steps
    #[arg(long, value_name = "N", default_value_t = Course::default().step_limit)]
    pub step_limit: u32,
    /// A target that text cannot give, such as a plane with axes of its own, in place of `target`.
    #[arg(skip)]
    #[serde(skip)]
    pub end: Option<End>,
    /// New transforms, by surface index or geometry id, in place of `alignment`.
    #[arg(skip)]
    #[serde(skip)]
    pub moves: Option<Vec<(u64, Transform)>>,
}

impl Default for Course {
    fn default() -> Self {
        let Settings { backward, momentum_limit, step_limit, .. } = Settings::default();
        Self {
            backward,
            target: None,
            alignment: None,
            path_limit: None,
            momentum_limit,
            step_limit,
            end: None,
            moves: None,
        }
    }
}

/// Which hits there are, and what they hold.
#[derive(Args, Clone, Debug, Default, Serialize, Deserialize)]
#[command(about = None, long_about = None, next_help_heading = "Hits")]
#[serde(default)]
#[non_exhaustive]
pub struct Hits {
    /// Which surfaces give hits; all adds passive ones and portals
    #[arg(long, value_enum, default_value_t)]
    pub record: Record,
    /// Also give hits, marked near_miss, on surfaces missed by less than this
    #[arg(long, value_name = "MM", default_value_t)]
    pub near_miss: f64,
    /// Widen that by this many standard deviations of the track's position, up to LIMIT mm in all
    #[arg(long, value_name = "SIGMAS,LIMIT", value_parser = numbers::<2>)]
    #[serde(deserialize_with = "list")]
    pub near_miss_sigmas: Option<[f64; 2]>,
    /// Add the columns that `fit` reads: measured0,measured1 are loc0,loc1 smeared by Gaussians of
    /// these widths, which are sigma0,sigma1
    #[arg(long, value_name = "LOC0,LOC1", value_parser = numbers::<2>)]
    #[serde(deserialize_with = "list")]
    pub smear: Option<[f64; 2]>,
    /// The same with a table of sigma0,sigma1 by volume, acts_volume or layer, which overrides
    /// --smear. A strip or a wire leaves sigma1 empty
    #[arg(long, value_name = "FILE")]
    pub resolutions: Option<PathBuf>,
    /// Add j00..j55: the Jacobian to each hit from the one before
    #[arg(long)]
    pub jacobians: bool,
    /// The most tracks in one launch; results do not depend on it [default: what suits the device]
    #[arg(long, value_name = "N")]
    pub batch_size: Option<usize>,
}

/// Which surfaces give hits.
#[derive(Clone, Copy, Debug, Default, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs, reason = "the option's help explains them")]
pub enum Record {
    Nothing,
    #[default]
    Sensitive,
    All,
}

impl Options {
    pub(super) fn files(&self, files: &mut Files) {
        self.physics.field.files(files);
        files.read(&self.course.alignment).read(&self.hits.resolutions);
    }

    /// The library's settings for this detector.
    pub fn settings(&self, detector: &Detector, seed: u64) -> Result<Settings> {
        let mut settings = Settings::default();
        settings.seed = seed;
        self.physics.apply(&mut settings, detector)?;
        self.course.apply(&mut settings, detector)?;
        self.hits.apply(&mut settings, detector)?;
        Ok(settings)
    }

    /// A propagator with those settings, and the alignment that its tracks are to be given.
    pub fn propagator<R: Real>(
        &self,
        device: &Device,
        detector: &Detector,
        settings: Settings,
    ) -> Result<(Propagator<R>, Option<usize>)> {
        let mut propagator = Propagator::new(device, detector, settings)?;
        let moves = self.course.moves(detector)?;
        let alignment =
            moves.map(|moves| propagator.add_alignment(detector, &moves)).transpose()?;
        Ok((propagator, alignment))
    }
}

impl Physics {
    fn apply(&self, settings: &mut Settings, detector: &Detector) -> Result<()> {
        at_most_one(&[
            ("--simulate", self.simulate.is_some()),
            ("--no-material", self.no_material),
        ])?;
        settings.particle = self.species.named()?.unwrap_or(settings.particle);
        settings.field = self.field.open_in(detector)?;
        settings.field_gradient = !self.no_field_gradient;
        settings.material = match self.simulate {
            Some(Loss::Gaussian) => MaterialEffects::Simulated(Straggling::Gaussian),
            Some(Loss::Landau) => MaterialEffects::Simulated(Straggling::Landau),
            None if self.no_material => MaterialEffects::Off,
            None => MaterialEffects::Mean,
        };
        settings.tolerance = self.tolerance;
        Ok(())
    }
}

impl Course {
    fn apply(&self, settings: &mut Settings, detector: &Detector) -> Result<()> {
        settings.backward = self.backward;
        settings.target = match self.end.or(self.target.as_deref().copied()) {
            Some(End::Surface(number)) => {
                let surface = detector.surface_named(detector.geometry_ids().as_ref(), number);
                Some(Target::Surface(surface.context("--target")?))
            }
            Some(End::Free(target)) => Some(target),
            None => None,
        };
        settings.path_limit = *self.path_limit.as_deref().unwrap_or(&settings.path_limit);
        settings.momentum_limit = self.momentum_limit;
        settings.step_limit = self.step_limit;
        Ok(())
    }

    fn moves(&self, detector: &Detector) -> Result<Option<Vec<(u32, Transform)>>> {
        let Some(moves) = &self.moves else {
            return Ok(self
                .alignment
                .as_ref()
                .map(|path| read_alignment(path, detector))
                .transpose()?);
        };
        let ids = detector.geometry_ids();
        let named = |&(surface, moved)| Ok((detector.surface_named(ids.as_ref(), surface)?, moved));
        moves.iter().map(named).collect::<Result<_>>().map(Some)
    }
}

impl Hits {
    fn apply(&self, settings: &mut Settings, detector: &Detector) -> Result<()> {
        settings.recording = match self.record {
            Record::Nothing => Recording::Nothing,
            Record::Sensitive => Recording::Sensitive,
            Record::All => Recording::All,
        };
        let [sigmas, limit] = self.near_miss_sigmas.unwrap_or([0.0, self.near_miss]);
        settings.near_misses = NearMisses::within(self.near_miss).and_sigmas(sigmas, limit);
        settings.smearing = self.smear.unwrap_or_default();
        settings.jacobians = self.jacobians;
        settings.batch_size = self.batch_size;
        if let Some(path) = &self.resolutions {
            let usual = self.smear.filter(|widths| *widths != [0.0; 2]);
            settings.resolutions = read_resolutions(path, detector, usual)?;
        }
        Ok(())
    }
}
