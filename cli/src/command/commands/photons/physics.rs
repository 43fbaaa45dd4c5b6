//! The options that say what happens to photons.

use std::path::PathBuf;

use anyhow::{Context, bail};
use clap::{ArgGroup, Args, ValueEnum};

use crate::core::Real;
use crate::device::Device;
use crate::io::files::FileError;
use crate::optics::files::read_multifilm;
use crate::optics::model::{OpticalModel, Response};
use crate::optics::process::FirstScatter;
use crate::optics::{PhotonGeometry, Rules, Setup, TransportSettings, Weighting};

#[derive(Args)]
#[command(next_help_heading = "Physics", group = ArgGroup::new("weighting"))]
pub struct PhysicsArguments {
    /// Whose conventions apply: geant4, opticks or chroma [default: geant4 for GDML, chroma for meshes]
    #[arg(long)]
    rules: Option<Rules>,
    /// Stop a photon after this many flags beyond its first; 0 gives the photons at birth [default: when it ends or is trapped]
    #[arg(long, value_name = "N")]
    max_steps: Option<u32>,
    /// How long a wavelength shifter keeps its light; Geant4's default is fixed
    #[arg(long, value_name = "PROFILE", default_value = "exponential")]
    shifter_delay: Profile,
    /// Trade absorption for weight, without bias
    #[arg(long, group = "weighting")]
    weighted: bool,
    /// Weight as Chroma does, ending each photon at its first sensor; this loses reflected light
    #[arg(long, group = "weighting")]
    chroma_weights: bool,
    /// Photons this light are absorbed as usual [default: 0.2; 1e-4 with --chroma-weights]
    #[arg(long, value_name = "WEIGHT", requires = "weighting", value_parser = weight)]
    weight_threshold: Option<f32>,
    /// Make each photon's first interaction a scatter, or not one, and weight it for that
    #[arg(long, value_name = "CHOICE")]
    first_scatter: Option<Scatter>,
    /// Make a detecting surface's upper half a photocathode from Opticks's multi-film table
    #[arg(long, value_name = "SURFACE=FILE.npy[:TYPE]", value_parser = Photocathode::parse)]
    multifilm: Vec<Photocathode>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Scatter {
    Forced,
    Forbidden,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Profile {
    Exponential,
    Fixed,
}

#[derive(Clone)]
pub struct Photocathode {
    surface: String,
    pub table: PathBuf,
    pmt_type: usize,
}

impl PhysicsArguments {
    pub fn transport(&self, seed: u64) -> TransportSettings {
        let mut settings = TransportSettings::default();
        settings.seed = seed;
        settings.max_interactions = self.max_steps.unwrap_or(TransportSettings::NO_LIMIT);
        let weighting = match (self.weighted, self.chroma_weights) {
            (true, _) => Weighting::UNBIASED,
            (_, true) => Weighting::CHROMA_SHORTCUT,
            _ => Weighting::PLAIN,
        };
        settings.weighting = weighting
            .with_threshold(self.weight_threshold.unwrap_or(weighting.threshold))
            .with_first_scatter(match self.first_scatter {
                Some(Scatter::Forced) => FirstScatter::Forced,
                Some(Scatter::Forbidden) => FirstScatter::Forbidden,
                None => FirstScatter::Natural,
            });
        settings
    }

    pub fn setup<R: Real>(
        &self,
        device: &Device,
        geometry: &PhotonGeometry,
    ) -> anyhow::Result<Setup<R>> {
        let mut model = geometry.model(self.rules.unwrap_or(geometry.default_rules()))?;
        if self.shifter_delay == Profile::Fixed {
            model.fix_shifter_delays();
        }
        for photocathode in &self.multifilm {
            photocathode.attach(&mut model).context("--multifilm")?;
        }
        Ok(Setup::with_model(device, geometry, &model)?)
    }
}

impl Photocathode {
    fn parse(text: &str) -> Result<Self, &'static str> {
        let (surface, rest) = text.split_once('=').ok_or("give SURFACE=FILE.npy")?;
        let typed = rest.rsplit_once(':').and_then(|(file, end)| Some((file, end.parse().ok()?)));
        let (table, pmt_type) = typed.unwrap_or((rest, 0));
        Ok(Self { surface: surface.into(), table: table.into(), pmt_type })
    }

    /// Its quantum efficiency is the efficiency that the surface had.
    fn attach(&self, model: &mut OpticalModel) -> anyhow::Result<()> {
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

fn weight(text: &str) -> Result<f32, &'static str> {
    text.parse()
        .ok()
        .filter(|weight| 0.0 < *weight && *weight < 1.0)
        .ok_or("give a number between 0 and 1")
}
