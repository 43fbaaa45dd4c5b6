//! Turns a material into the constants that kernels read.

use std::f64::consts::LN_10;

use navray_core::Real;
use navray_core::units::{CM, ELECTRON_MASS, EV, MEV};

use super::Material;
use crate::kernel::medium::Medium;

impl Material {
    /// The constants for kernels, with the same bits on every host.
    pub fn medium<R: Real>(&self) -> Medium<R> {
        // Particle Data Group, "Passage of particles through matter": K, and the plasma energy
        // of one mole of electrons in a cubic centimetre.
        const K: f64 = 0.307_075 * MEV * CM * CM;
        const PLASMA_ENERGY: f64 = 28.816 * EV;
        // Without Sternheimer's data, detray switches on the high-energy limit at βγ = 10.
        const ONSET_SLOWNESS: f64 = 0.01;

        let mut medium = Medium {
            inverse_x0: R::of(self.inverse_x0()),
            inverse_l0: R::of(self.inverse_l0()),
            ..Medium::default()
        };
        let (electrons, excitation) = (self.electron_density(), self.excitation_energy());
        if electrons == 0.0 {
            return medium;
        }
        medium.xi_per_mm = R::of(0.5 * K * electrons);
        medium.excitation_log = R::of(2.0 * Real::ln(2.0 * ELECTRON_MASS / excitation));
        let Some(effect) = self.density_effect() else {
            let plasma = PLASMA_ENERGY * (electrons * CM * CM * CM).sqrt();
            return Medium {
                density_offset: R::of(2.0 * Real::ln(excitation / plasma) + 1.0),
                onset_slowness: R::of(ONSET_SLOWNESS),
                plateau_slowness: R::of(ONSET_SLOWNESS),
                ..medium
            };
        };
        // Sternheimer's x is log10 βγ, so ln s = -2 ln(10) x.
        let log_per_x = 2.0 * LN_10;
        Medium {
            density_offset: R::of(effect.c_bar),
            onset_slowness: R::of(Real::exp(-log_per_x * effect.x0)),
            plateau_slowness: R::of(Real::exp(-log_per_x * effect.x1)),
            plateau_log: R::of(-log_per_x * effect.x1),
            transition_scale: R::of(effect.a * Real::exp(-effect.k * Real::ln(log_per_x))),
            transition_power: R::of(effect.k),
            ..medium
        }
    }
}
