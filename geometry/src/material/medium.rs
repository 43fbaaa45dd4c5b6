//! A material as kernels see it.

#[cfg(feature = "std")]
use navray_core::Real;
use navray_core::Record;

/// The constants of a material that the energy-loss and scattering formulas need. All zeros is
/// vacuum. `Material::medium` makes one.
///
/// The formulas work with s = 1/(βγ)², the *slowness*. The density effect δ is 0 above
/// `onset_slowness`, and otherwise −ln s − C̄, plus Sternheimer's transition term above
/// `plateau_slowness`.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Medium<R> {
    /// Radiation lengths in one mm.
    pub inverse_x0: R,
    /// Nuclear interaction lengths in one mm.
    pub inverse_l0: R,
    /// Landau's ξ for one mm, unit charge and β = 1, in GeV/mm: K/2 times the electron density.
    pub xi_per_mm: R,
    /// ln (2 mₑ/I)², with I the mean excitation energy.
    pub excitation_log: R,
    /// Sternheimer's C̄.
    pub density_offset: R,
    /// The slowness at which the density effect sets in.
    pub onset_slowness: R,
    /// The slowness at which the transition term has died away.
    pub plateau_slowness: R,
    // Last, so that a GPU need not load them for a material without a transition term.
    spare: [R; 2],
    /// ln `plateau_slowness`.
    pub plateau_log: R,
    /// The transition term is this times (ln s − `plateau_log`) to the power below.
    pub transition_scale: R,
    /// Sternheimer's k.
    pub transition_power: R,
}

#[cfg(feature = "std")]
impl super::Material {
    /// The constants for kernels, with the same bits on every host.
    pub fn medium<R: Real>(&self) -> Medium<R> {
        use core::f64::consts::LN_10;
        use navray_core::units::{CM, ELECTRON_MASS, EV, MEV};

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
