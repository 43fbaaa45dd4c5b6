//! From atoms to what a charged particle sees.

use navray_core::units::EV;
use navray_geometry::material::{G_PER_CM3, Material, MaterialError, State};

use super::units::AVOGADRO;
use crate::host::world::Substance;

const FINE_STRUCTURE: f64 = 1.0 / 137.035_999;
/// The classical radius of the electron, in cm.
const ELECTRON_RADIUS: f64 = 2.817_940_3e-13;

/// An isotope, or the mean atom of an element.
#[derive(Clone, Copy)]
pub struct Atom {
    pub z: f64,
    /// In g/mol.
    pub molar_mass: f64,
}

impl Atom {
    /// 1/X0 in cm²/g, by Tsai's formula (Particle Data Group, "Passage of Particles Through Matter").
    fn inverse_x0(self) -> f64 {
        let Self { z, molar_mass } = self;
        let light = [(5.31, 6.144), (4.79, 5.621), (4.74, 5.805), (4.71, 5.924)];
        let (elastic, inelastic) =
            light.get(z.round() as usize - 1).copied().unwrap_or_else(|| {
                (libm::log(184.15 / libm::cbrt(z)), libm::log(1194.0 / libm::cbrt(z * z)))
            });
        let a2 = (FINE_STRUCTURE * z).powi(2);
        let coulomb =
            a2 * (1.0 / (1.0 + a2) + 0.20206 - a2 * (0.0369 - a2 * (0.0083 - 0.002 * a2)));
        let scale = 4.0 * FINE_STRUCTURE * ELECTRON_RADIUS.powi(2) * AVOGADRO / molar_mass;
        scale * z * (z * (elastic - coulomb) + inelastic)
    }

    /// 1/λ in cm²/g, from λ = 35 g/cm² A^(1/3).
    fn inverse_l0(self) -> f64 {
        1.0 / (35.0 * if self.z < 1.5 { 1.0 } else { libm::cbrt(self.molar_mass) })
    }
}

/// The amounts in one gram, which all add when materials are mixed.
#[derive(Clone, Copy, Default)]
pub struct Composition {
    atoms: f64,
    electrons: f64,
    /// The sum over electrons of ln(I / eV), for Bragg's rule.
    log_excitation: f64,
    inverse_x0: f64,
    inverse_l0: f64,
}

impl Composition {
    /// `excitation_ev` is the mean excitation energy of its element.
    pub fn of(atom: Atom, excitation_ev: f64) -> Self {
        let electrons = atom.z / atom.molar_mass;
        Self {
            atoms: 1.0 / atom.molar_mass,
            electrons,
            log_excitation: electrons * libm::log(excitation_ev),
            inverse_x0: atom.inverse_x0(),
            inverse_l0: atom.inverse_l0(),
        }
    }

    /// A mixture with these relative shares of the mass.
    pub fn by_mass(parts: &[(Self, f64)]) -> Self {
        let total: f64 = parts.iter().map(|part| part.1).sum();
        let mean = |amount: fn(&Self) -> f64| {
            parts.iter().map(|(part, share)| amount(part) * share / total).sum()
        };
        Self {
            atoms: mean(|part| part.atoms),
            electrons: mean(|part| part.electrons),
            log_excitation: mean(|part| part.log_excitation),
            inverse_x0: mean(|part| part.inverse_x0),
            inverse_l0: mean(|part| part.inverse_l0),
        }
    }
}

/// A material, but for its name and optical properties.
pub struct Recipe {
    pub composition: Composition,
    /// In g/cm³.
    pub density: f64,
    pub excitation_ev: Option<f64>,
    pub state: State,
    /// In kelvin.
    pub temperature: f64,
}

impl Recipe {
    pub const ROOM_TEMPERATURE: f64 = 293.15;

    pub fn substance(&self, name: String) -> Result<Substance, MaterialError> {
        let Composition { atoms, electrons, log_excitation, inverse_x0, inverse_l0 } =
            self.composition;
        let excitation =
            self.excitation_ev.unwrap_or_else(|| libm::exp(log_excitation / electrons));
        let [x0, l0] = [inverse_x0, inverse_l0].map(|inverse| 10.0 / (inverse * self.density));
        let density = self.density * G_PER_CM3;
        let bulk = Material::new(x0, l0, 1.0 / atoms, electrons / atoms, density, self.state)?
            .with_excitation_energy(excitation * EV)?;
        Ok(Substance { temperature: self.temperature, ..Substance::new(name, bulk) })
    }
}
