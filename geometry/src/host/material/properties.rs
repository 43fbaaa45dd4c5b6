//! A material as the host describes it.

use navray_core::Real;
use navray_core::units::EV;

/// One gram, in GeV, rounded as in detray's files.
pub(super) const GRAM: f64 = 1.0 / 1.782_662e-24;
/// One g/cm³, in GeV/mm³.
pub const G_PER_CM3: f64 = GRAM / 1e3;

/// A material that cannot be made.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum MaterialError {
    /// One of the numbers is impossible.
    #[error("a material's {quantity} is {found}, but must be {accepted}")]
    OutOfRange {
        /// Which number.
        quantity: &'static str,
        /// Its value.
        found: f64,
        /// What it may be.
        accepted: &'static str,
    },
    /// The table has no such material.
    #[error("there is no material named '{0}'; the names are {names}", names = super::table::names())]
    UnknownName(String),
}

/// What a number must be, in words and as a test.
pub(super) struct Rule(pub &'static str, pub fn(f64) -> bool);

impl Rule {
    const FINITE: Self = Self("finite", f64::is_finite);
    const LENGTH: Self = Self("positive", |value| value > 0.0);
    pub const POSITIVE: Self = Self("finite and positive", |v| v > 0.0 && v.is_finite());
    pub const NOT_NEGATIVE: Self = Self("finite and not negative", |v| v >= 0.0 && v.is_finite());

    pub fn check(&self, quantity: &'static str, found: f64) -> Result<f64, MaterialError> {
        let Self(accepted, holds) = *self;
        if holds(found) {
            Ok(found)
        } else {
            Err(MaterialError::OutOfRange { quantity, found, accepted })
        }
    }
}

/// The state of matter, numbered as in detray's files. No formula depends on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    /// A solid.
    Solid = 0,
    /// A liquid.
    Liquid = 1,
    /// A gas.
    Gas = 2,
    /// Not given, or a mixture of states.
    Unknown = 3,
}

/// Sternheimer's parameters. With x = log10 βγ, the density effect δ is 0 below `x0`,
/// 2 ln(10) x − `c_bar` above `x1`, and that plus `a` (`x1` − x)^`k` between the two.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DensityEffect {
    /// The scale of the transition term.
    pub a: f64,
    /// The power of the transition term.
    pub k: f64,
    /// Where the effect sets in.
    pub x0: f64,
    /// Where the transition ends.
    pub x1: f64,
    /// The offset C̄, which tables also list as −C.
    pub c_bar: f64,
}

/// A checked description of a homogeneous material.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Material {
    pub(super) x0: f64,
    pub(super) l0: f64,
    pub(super) atomic_mass: f64,
    pub(super) atomic_number: f64,
    pub(super) mass_density: f64,
    pub(super) state: State,
    pub(super) excitation_energy: Option<f64>,
    pub(super) density_effect: Option<DensityEffect>,
}

impl Material {
    /// A material from its radiation and interaction lengths in mm, its A in g/mol, its Z, and its
    /// density in GeV/mm³ (multiply by [`G_PER_CM3`]). A and Z may be 0 only if the density is.
    pub fn new(
        x0: f64,
        l0: f64,
        atomic_mass: f64,
        atomic_number: f64,
        mass_density: f64,
        state: State,
    ) -> Result<Self, MaterialError> {
        let atomic = if mass_density > 0.0 { Rule::POSITIVE } else { Rule::NOT_NEGATIVE };
        Ok(Self {
            // JSON has no infinity.
            x0: Rule::LENGTH.check("radiation length", x0)?.min(f64::MAX),
            l0: Rule::LENGTH.check("interaction length", l0)?.min(f64::MAX),
            atomic_mass: atomic.check("atomic mass", atomic_mass)?,
            atomic_number: atomic.check("atomic number", atomic_number)?,
            mass_density: Rule::NOT_NEGATIVE.check("mass density", mass_density)?,
            state,
            excitation_energy: None,
            density_effect: None,
        })
    }

    /// A material from the `params` of detray's files: X0, L0, A, Z, mass density, molar density
    /// and state. As in detray, the molar density is recomputed.
    pub fn from_params(params: [f64; 7]) -> Result<Self, MaterialError> {
        let [x0, l0, atomic_mass, atomic_number, mass_density, _, code] = params;
        let state = [State::Solid, State::Liquid, State::Gas, State::Unknown]
            .into_iter()
            .find(|&state| f64::from(state as u8) == code)
            .ok_or(MaterialError::OutOfRange {
                quantity: "state",
                found: code,
                accepted: "0 (solid), 1 (liquid), 2 (gas) or 3 (unknown)",
            })?;
        Self::new(x0, l0, atomic_mass, atomic_number, mass_density, state)
    }

    /// A material from ACTS's five numbers: X0 and L0 in mm, A, Z, and the moles of atoms in one mm³.
    pub(crate) fn from_molar_density(
        [x0, l0, a, z, moles]: [f64; 5],
    ) -> Result<Self, MaterialError> {
        Self::new(x0, l0, a, z, moles * a * GRAM, State::Unknown)
    }

    /// The `params` for detray's files, all finite. They have no field for ionisation data.
    pub fn params(&self) -> [f64; 7] {
        let Self { x0, l0, atomic_mass, atomic_number, mass_density, state, .. } = *self;
        [
            x0,
            l0,
            atomic_mass,
            atomic_number,
            mass_density,
            self.molar_density(),
            (state as u8).into(),
        ]
    }

    /// Whether this has an excitation energy or density effect of its own, which
    /// [`Material::params`] leaves out.
    pub fn has_ionisation_data(&self) -> bool {
        self.excitation_energy.is_some() || self.density_effect.is_some()
    }

    /// The same material with a measured mean excitation energy, in GeV.
    pub fn with_excitation_energy(self, energy: f64) -> Result<Self, MaterialError> {
        let rule = Rule("from 1e-9 to 1e-5 GeV", |energy| (EV..=1e4 * EV).contains(&energy));
        Ok(Self { excitation_energy: Some(rule.check("mean excitation energy", energy)?), ..self })
    }

    /// The same material with Sternheimer's parameters. They belong with the excitation energy of
    /// the same table.
    pub fn with_density_effect(self, effect: DensityEffect) -> Result<Self, MaterialError> {
        Rule::NOT_NEGATIVE.check("density-effect a", effect.a)?;
        Rule::POSITIVE.check("density-effect k", effect.k)?;
        Rule::FINITE.check("density-effect x0", effect.x0)?;
        Rule::POSITIVE.check("density-effect x1 - x0", effect.x1 - effect.x0)?;
        Rule::POSITIVE.check("density-effect c_bar", effect.c_bar)?;
        Ok(Self { density_effect: Some(effect), ..self })
    }

    /// The radiation length, in mm; `f64::MAX` in [`Material::VACUUM`].
    pub fn x0(&self) -> f64 {
        self.x0
    }

    /// The nuclear interaction length, in mm; `f64::MAX` in [`Material::VACUUM`].
    pub fn l0(&self) -> f64 {
        self.l0
    }

    /// Radiation lengths in one mm; exactly 0 in vacuum.
    pub fn inverse_x0(&self) -> f64 {
        per_mm(self.x0)
    }

    /// Nuclear interaction lengths in one mm; exactly 0 in vacuum.
    pub fn inverse_l0(&self) -> f64 {
        per_mm(self.l0)
    }

    /// A, in g/mol.
    pub fn atomic_mass(&self) -> f64 {
        self.atomic_mass
    }

    /// Z.
    pub fn atomic_number(&self) -> f64 {
        self.atomic_number
    }

    /// The density, in GeV/mm³.
    pub fn mass_density(&self) -> f64 {
        self.mass_density
    }

    /// Moles of atoms in one mm³.
    pub(crate) fn molar_density(&self) -> f64 {
        if self.mass_density == 0.0 {
            return 0.0;
        }
        self.mass_density / (self.atomic_mass * GRAM)
    }

    /// Moles of electrons in one mm³.
    pub fn electron_density(&self) -> f64 {
        self.atomic_number * self.molar_density()
    }

    /// The state of matter.
    pub fn state(&self) -> State {
        self.state
    }

    /// The mean excitation energy I, in GeV: the one given, or else 16 eV Z^0.9.
    pub fn excitation_energy(&self) -> f64 {
        let estimate = || 16.0 * EV * Real::exp(0.9 * Real::ln(self.atomic_number));
        self.excitation_energy.unwrap_or_else(estimate)
    }

    /// Sternheimer's parameters, if given.
    pub fn density_effect(&self) -> Option<DensityEffect> {
        self.density_effect
    }
}

/// Files mark vacuum by the largest number of their writer's precision.
fn per_mm(length: f64) -> f64 {
    if length < 1e38 { 1.0 / length } else { 0.0 }
}
