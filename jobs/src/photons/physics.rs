//! The options that say what happens to photons.

use std::num::NonZeroU32;
use std::path::PathBuf;
use std::str::FromStr;

use anyhow::{Context, Result, bail, ensure};
use clap::{Args, ValueEnum};
use navray_io::files::FileError;
use navray_optics::files::read_multifilm;
use navray_optics::model::{OpticalModel, Response};
use navray_optics::process::FirstScatter;
use navray_optics::{PhotonGeometry, Rules, Settings, TransportSettings, Weighting};
use serde::{Deserialize, Serialize};

use super::calibration::Scaled;
use crate::checks::{at_most_one, need};
use crate::files::Files;
use crate::written::{Written, one_or_more};

/// All that a simulation is made from, beside its geometry.
#[derive(Args, Clone, Debug, Default, Serialize, Deserialize)]
#[command(about = None, long_about = None, next_help_heading = "Physics")]
#[serde(default)]
#[non_exhaustive]
pub struct Physics {
    /// Whose conventions apply: geant4, opticks or chroma [default: geant4 for GDML, chroma for meshes]
    #[arg(long)]
    pub rules: Option<Written<Rules>>,
    /// Stop a photon after this many flags beyond its first; 0 gives the photons at birth [default: when it ends or is trapped]
    #[arg(long, value_name = "N")]
    pub max_steps: Option<u32>,
    /// How long a wavelength shifter keeps its light; Geant4's default is fixed
    #[arg(long, value_name = "PROFILE", value_enum, default_value_t)]
    pub shifter_delay: Profile,
    /// Trade absorption for weight, without bias
    #[arg(long)]
    pub weighted: bool,
    /// Weight as Chroma does, ending each photon at its first sensor; this loses reflected light
    #[arg(long)]
    pub chroma_weights: bool,
    /// Photons this light are absorbed as usual [default: 0.2; 1e-4 with --chroma-weights]
    #[arg(long, value_name = "WEIGHT")]
    pub weight_threshold: Option<f64>,
    /// Make each photon's first interaction a scatter, or not one, and weight it for that
    #[arg(long, value_name = "CHOICE")]
    pub first_scatter: Option<Scatter>,
    /// Make a detecting surface's upper half a photocathode from Opticks's multi-film table
    #[arg(long, value_name = "SURFACE=FILE.npy[:TYPE]")]
    #[serde(deserialize_with = "one_or_more")]
    pub multifilm: Vec<Written<Photocathode>>,
    /// Multiply a material's length, or a surface's REFLECTIVITY or EFFICIENCY, by a factor
    #[arg(long, value_name = "NAME:PROPERTY=FACTOR")]
    #[serde(deserialize_with = "one_or_more")]
    pub factor: Vec<Written<Scaled>>,
    /// The most photons in one launch; results do not depend on it [default: what suits the device]
    #[arg(long, value_name = "N")]
    pub batch_size: Option<NonZeroU32>,
}

/// What a photon's first interaction is made to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Scatter {
    /// A scatter
    Forced,
    /// Anything else
    Forbidden,
}

/// The distribution of a wavelength shifter's delay.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Profile {
    /// With the time constant as its mean
    #[default]
    Exponential,
    /// Always the time constant
    Fixed,
}

/// A surface with its multi-film table. It parses from `SURFACE=FILE.npy[:TYPE]`.
#[derive(Clone, Debug)]
pub struct Photocathode {
    surface: String,
    table: PathBuf,
    pmt_type: usize,
}

impl Physics {
    pub(super) fn files(&self, files: &mut Files) {
        files.read(self.multifilm.iter().map(|film| &film.table));
    }

    /// The settings of a run that brings only totals to the host.
    pub(super) fn settings(&self, seed: u64) -> Result<Settings> {
        let threshold = self.weight_threshold.map(|weight| weight as f32);
        at_most_one(&[("--weighted", self.weighted), ("--chroma-weights", self.chroma_weights)])?;
        need(
            &[("--weight-threshold", threshold.is_some())],
            ("--weighted or --chroma-weights", self.weighted || self.chroma_weights),
        )?;
        ensure!(
            threshold.is_none_or(|weight| 0.0 < weight && weight < 1.0),
            "--weight-threshold must be between 0 and 1"
        );
        let weighting = match (self.weighted, self.chroma_weights) {
            (true, _) => Weighting::UNBIASED,
            (_, true) => Weighting::CHROMA_SHORTCUT,
            _ => Weighting::PLAIN,
        };
        let mut settings = Settings::default();
        (settings.transport.seed, settings.batch_size) = (seed, self.batch_size);
        settings.transport.max_interactions = self.max_steps.unwrap_or(TransportSettings::NO_LIMIT);
        settings.transport.weighting = weighting
            .with_threshold(threshold.unwrap_or(weighting.threshold))
            .with_first_scatter(match self.first_scatter {
                Some(Scatter::Forced) => FirstScatter::Forced,
                Some(Scatter::Forbidden) => FirstScatter::Forbidden,
                None => FirstScatter::Natural,
            });
        Ok(settings)
    }

    pub(super) fn model(&self, geometry: &PhotonGeometry) -> Result<OpticalModel> {
        let rules = self.rules.as_deref().copied().unwrap_or(geometry.default_rules());
        let mut model = geometry.model(rules)?;
        if self.shifter_delay == Profile::Fixed {
            model.fix_shifter_delays();
        }
        for scaled in &self.factor {
            model
                .scale(&scaled.table, scaled.factor)
                .map_err(anyhow::Error::msg)
                .context("--factor")?;
        }
        for photocathode in &self.multifilm {
            photocathode.attach(&mut model).context("--multifilm")?;
        }
        Ok(model)
    }
}

impl FromStr for Photocathode {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, &'static str> {
        let (surface, rest) = text.split_once('=').ok_or("give SURFACE=FILE.npy")?;
        let typed = rest.rsplit_once(':').and_then(|(file, end)| Some((file, end.parse().ok()?)));
        let (table, pmt_type) = typed.unwrap_or((rest, 0));
        Ok(Self { surface: surface.into(), table: table.into(), pmt_type })
    }
}

impl Photocathode {
    /// Its quantum efficiency is the efficiency that the surface had.
    fn attach(&self, model: &mut OpticalModel) -> Result<()> {
        let name = &self.surface;
        let surface = model.surfaces().iter().find(|surface| &surface.name == name);
        let efficiency = match surface.map(|surface| &surface.response) {
            Some(Response::Chances(chances)) if chances.detect.greatest() > 0.0 => &chances.detect,
            Some(Response::Finish(finish)) if finish.efficiency.greatest() > 0.0 => {
                &finish.efficiency
            }
            Some(_) => bail!("surface \"{name}\" has no efficiency to be the quantum efficiency"),
            None => bail!("the geometry has no surface \"{name}\""),
        };
        let film = read_multifilm(&self.table, self.pmt_type, efficiency.clone())?;
        Ok(model
            .attach_multifilm(name, film)
            .map_err(|cause| FileError::new(&self.table, cause))?)
    }
}
