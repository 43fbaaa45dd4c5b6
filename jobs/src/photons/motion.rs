//! The options that say how charged tracks move and make light.

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};
use navray_core::Real;
use navray_navigation::interaction::Straggling;
use navray_navigation::{MaterialEffects, Particle, Tracks};
use navray_optics::charged::{TrackError, TrackSettings, Tracker};
use navray_optics::{PhotonGeometry, Setup};
use serde::{Deserialize, Serialize};

use crate::field::FieldOptions;
use crate::tracks::check_species;
use crate::written::Written;

/// All that a tracker is made from, beside its simulation.
#[derive(Args, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[command(about = None, long_about = None)]
#[serde(default)]
#[non_exhaustive]
pub struct Motion {
    /// The particle's PDG code; a track's charge comes from the track [default: 13]
    #[arg(long, value_name = "PDG")]
    pub particle: Option<i32>,
    /// The magnetic field.
    #[command(flatten)]
    #[serde(flatten)]
    pub field: FieldOptions,
    /// What material does to them [default: scatter]
    #[arg(long, value_name = "EFFECTS")]
    pub material: Option<Effects>,
    /// Make no Cerenkov light
    #[arg(long)]
    pub no_cerenkov: bool,
    /// Make no scintillation light
    #[arg(long)]
    pub no_scintillation: bool,
    /// Make only the tracks' own light: no knock-on electrons, and no refusal of showers
    #[arg(long)]
    pub primaries_only: bool,
    /// The most that a step strays from a straight line [default: 0.001]
    #[arg(long, value_name = "MM")]
    pub sagitta: Option<f64>,
    /// End a track after this path [default: ten times the world's size]
    #[arg(long, value_name = "MM")]
    pub path_limit: Option<Written<f64>>,
}

/// What material does to tracks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Effects {
    /// Nothing
    Off,
    /// The mean energy loss
    Mean,
    /// The mean loss, and multiple scattering
    Scatter,
    /// Landau's loss, which suits thin layers, and multiple scattering
    Landau,
}

impl Motion {
    /// A tracker in the world of this setup.
    pub fn tracker<'a, R: Real>(
        &self,
        geometry: &PhotonGeometry,
        setup: &'a Setup<R>,
    ) -> Result<Tracker<'a, R>> {
        match Tracker::new(geometry, setup, &self.settings()?) {
            Err(TrackError::Field(cause)) => Err(self.field.refusal(cause)),
            other => Ok(other?),
        }
    }

    /// Fails unless the tracks are free, and all of this particle.
    pub fn check<R: Real>(&self, tracks: &Tracks<R>) -> Result<()> {
        let particle =
            Particle::from_pdg(self.particle.unwrap_or(TrackSettings::default().particle))?;
        check_species(tracks, particle).context("light is made for one particle at a time")?;
        let are_free = tracks.starts.iter().all(|start| start.as_free().is_some());
        anyhow::ensure!(are_free, "these tracks are bound to surfaces; give free ones");
        Ok(())
    }

    pub(super) fn is_default(&self) -> Result<bool> {
        Ok(self.settings()? == TrackSettings::default())
    }

    fn settings(&self) -> Result<TrackSettings> {
        let mut settings = TrackSettings::default();
        settings.particle = self.particle.unwrap_or(settings.particle);
        settings.field = self.field.open()?;
        settings.material = match self.material {
            Some(Effects::Off) => MaterialEffects::Off,
            Some(Effects::Mean) => MaterialEffects::Mean,
            Some(Effects::Scatter) | None => MaterialEffects::Simulated(Straggling::None),
            Some(Effects::Landau) => MaterialEffects::Simulated(Straggling::Landau),
        };
        (settings.cerenkov, settings.scintillation) = (!self.no_cerenkov, !self.no_scintillation);
        settings.primaries_only = self.primaries_only;
        settings.sagitta = self.sagitta.unwrap_or(settings.sagitta);
        settings.path_limit = self.path_limit.as_deref().copied();
        Ok(settings)
    }
}
