//! A material as kernels see it.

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
    pub(crate) spare: [R; 2],
    /// ln `plateau_slowness`.
    pub plateau_log: R,
    /// The transition term is this times (ln s − `plateau_log`) to the power below.
    pub transition_scale: R,
    /// Sternheimer's k.
    pub transition_power: R,
}

navray_core::lanewise!(Medium {
    inverse_x0,
    inverse_l0,
    xi_per_mm,
    excitation_log,
    density_offset,
    onset_slowness,
    plateau_slowness,
    spare,
    plateau_log,
    transition_scale,
    transition_power,
});
