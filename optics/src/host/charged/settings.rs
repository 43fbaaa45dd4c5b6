//! How tracks go through a tree of volumes.

use navray_navigation::MaterialEffects;
use navray_navigation::field::MagneticField;
use navray_navigation::interaction::Straggling;

/// The settings of a [`Tracker`](crate::charged::Tracker).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TrackSettings {
    /// The particle's PDG code, of either sign: each track has its own charge. The default is a muon.
    pub particle: i32,
    /// The default is none.
    pub field: MagneticField,
    /// The default is scattering with the mean energy loss, which suits thick material.
    pub material: MaterialEffects,
    /// Whether tracks make Cerenkov light, as they do by default.
    pub cerenkov: bool,
    /// Whether they scintillate, as they do by default.
    pub scintillation: bool,
    /// Whether they knock on no electrons, and their showers are not estimated.
    pub primaries_only: bool,
    /// The most that a step strays from a straight line, in mm; 0.001 by default.
    pub sagitta: f64,
    /// In mm. The default is ten times the size of the world.
    pub path_limit: Option<f64>,
}

impl Default for TrackSettings {
    fn default() -> Self {
        Self {
            particle: 13,
            field: MagneticField::None,
            material: MaterialEffects::Simulated(Straggling::None),
            cerenkov: true,
            scintillation: true,
            primaries_only: false,
            sagitta: 1e-3,
            path_limit: None,
        }
    }
}

impl TrackSettings {
    /// The code of the particle or antiparticle whose charge is positive.
    pub(crate) fn positive_pdg(&self) -> i32 {
        match self.particle.abs() {
            negative @ (11 | 13 | 15 | 3112 | 3312 | 3334) => -negative,
            positive => positive,
        }
    }
}
