//! Which particle tracks are.

use anyhow::{Result, ensure};
use clap::Args;
use navray_core::Real;
use navray_navigation::{Particle, Tracks};
use serde::{Deserialize, Serialize};

use crate::checks::at_most_one;
use crate::written::{list, numbers};

/// The particle of tracks that do not name their own.
#[derive(Args, Clone, Debug, Default, Serialize, Deserialize)]
#[command(about = None, long_about = None)]
#[serde(default)]
#[non_exhaustive]
pub struct Species {
    /// The PDG code of tracks that have none; a track's charge comes from the track [default: 13]
    #[arg(long, value_name = "PDG")]
    pub particle: Option<i32>,
    /// A particle that has no code, in place of --particle
    #[arg(long, value_name = "MASS,CHARGE", value_parser = numbers::<2>)]
    #[serde(deserialize_with = "list")]
    pub custom_particle: Option<[f64; 2]>,
}

impl Species {
    /// The particle, if the user named one.
    pub fn named(&self) -> Result<Option<Particle<f64>>> {
        at_most_one(&[
            ("--particle", self.particle.is_some()),
            ("--custom-particle", self.custom_particle.is_some()),
        ])?;
        let custom = self.custom_particle.map(|[mass, charge]| Particle::new(mass, charge));
        Ok(self.particle.map(Particle::from_pdg).transpose()?.or(custom))
    }
}

/// Fails if a track says that it is something else than the `particle` that the user named.
pub fn check_species<R: Real>(tracks: &Tracks<R>, particle: Particle<f64>) -> Result<()> {
    let mut own = tracks.starts.iter().zip(&tracks.particles);
    own.try_for_each(|(start, own)| check_mass(start.id(), own.mass, particle))
}

/// The same for the track with this id and this mass of its own.
pub fn check_mass<R: Real>(id: u64, mass: R, particle: Particle<f64>) -> Result<()> {
    ensure!(
        !((mass.to_f64() - particle.mass).abs() > 0.01 * particle.mass),
        "track {id} has a mass of {mass} GeV by its own columns, but the particle of this run has {} GeV",
        particle.mass
    );
    Ok(())
}
