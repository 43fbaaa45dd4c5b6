//! The kind of particle that a track is.

use navray_core::lanes::Number;
use navray_core::units::ELECTRON_MASS;
use navray_core::{Real, Record};

const MUON_MASS: f64 = 0.105_658_375_5;
const PROTON_MASS: f64 = 0.938_272_088_16;
const NEUTRON_MASS: f64 = 0.939_565_420_5;

/// A particle's mass and the size of its charge. The sign of the charge is that of a track's q/p,
/// so a particle and its antiparticle are the same. A neutral particle's q/p is 1/p.
///
/// Other constants are derived from `mass` and `charge`: to change either, make a new particle.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Record)]
pub struct Particle<R> {
    /// The mass, in GeV.
    pub mass: R,
    /// The magnitude of the charge, in e.
    pub charge: R,
    /// 1/p over |q/p|.
    inverse_charge: R,
    /// The electron's mass over this one; exactly 1 for an electron.
    pub(crate) electron_ratio: R,
}

impl<R: Real> Particle<R> {
    /// A particle with this mass in GeV and this charge in e; the signs are ignored. One with unit
    /// charge and the electron's mass, within 0.1%, scatters and radiates as an electron.
    pub fn new(mass: f64, charge: f64) -> Self {
        let (mass, charge) = (mass.abs(), charge.abs());
        let ratio = ELECTRON_MASS / mass;
        // Tables round its mass, even to 0.5 MeV.
        let electron = charge == 1.0 && (ratio - 1.0).abs() < 0.03;
        Self {
            mass: R::of(mass),
            charge: R::of(charge),
            inverse_charge: R::of(if charge == 0.0 { 1.0 } else { 1.0 / charge }),
            // The limit keeps its square finite for a massless particle.
            electron_ratio: R::of(if electron { 1.0 } else { ratio.min(1e9) }),
        }
    }

    /// The same in another precision.
    pub fn cast<S: Real>(&self) -> Particle<S> {
        Particle::new(self.mass.to_f64(), self.charge.to_f64())
    }

    /// A muon.
    pub fn muon() -> Self {
        Self::new(MUON_MASS, 1.0)
    }

    /// The particle with this Particle Data Group code, of either sign: a lepton, the photon, a
    /// long-lived hadron, or a bare nucleus 10LZZZAAAI with L = 0. The masses of nuclei above
    /// helium-4 come from the liquid-drop formula, within 0.2% for stable ones.
    pub fn from_pdg(code: i32) -> Result<Self, UnknownParticle> {
        let (mass, charge) = match code.unsigned_abs() {
            11 => (ELECTRON_MASS, 1),
            13 => (MUON_MASS, 1),
            15 => (1.776_86, 1),
            12 | 14 | 16 | 22 => (0.0, 0),
            111 => (0.134_976_8, 0),
            211 => (0.139_570_39, 1),
            130 | 310 | 311 => (0.497_611, 0),
            321 => (0.493_677, 1),
            2112 => (NEUTRON_MASS, 0),
            2212 => (PROTON_MASS, 1),
            3112 => (1.197_449, 1),
            3122 => (1.115_683, 0),
            3222 => (1.189_37, 1),
            3312 => (1.321_71, 1),
            3322 => (1.314_86, 0),
            3334 => (1.672_45, 1),
            nucleus @ 1_000_000_000..1_010_000_000 => {
                let (protons, nucleons) = (nucleus / 10_000 % 1000, nucleus / 10 % 1000);
                (nuclear_mass(protons, nucleons).ok_or(UnknownParticle(code))?, protons)
            }
            _ => return Err(UnknownParticle(code)),
        };
        Ok(Self::new(mass, charge.into()))
    }

    /// The same particle with another charge, whose sign is ignored.
    #[inline(always)]
    pub(crate) fn with_charge(self, charge: R) -> Self {
        let charge = charge.abs();
        Self {
            charge,
            inverse_charge: if charge == R::ZERO { R::ONE } else { R::ONE / charge },
            ..self
        }
    }

    /// The momentum, in GeV.
    #[inline(always)]
    pub fn momentum(&self, qop: R) -> R {
        (if self.charge == R::ZERO { R::ONE } else { self.charge }) / qop.abs()
    }
}

impl<N: Number> Particle<N> {
    /// Whether this is an electron or a positron.
    #[inline(always)]
    pub fn is_electron(&self) -> N::Mask {
        self.electron_ratio.equals(N::ONE)
    }

    /// 1/p, in 1/GeV, without a division.
    #[inline(always)]
    pub fn inverse_momentum(&self, qop: N) -> N {
        qop.abs() * self.inverse_charge
    }

    /// 1/β: the time, in mm, that one mm of path takes.
    #[inline(always)]
    pub fn inverse_beta(&self, qop: N) -> N {
        let mass_over_p = self.mass * self.inverse_momentum(qop);
        mass_over_p.mul_add(mass_over_p, N::ONE).sqrt()
    }
}

navray_core::lanewise!(Particle { mass, charge, inverse_charge, electron_ratio });

fn nuclear_mass(protons: u32, nucleons: u32) -> Option<f64> {
    let neutrons = nucleons.checked_sub(protons)?;
    Some(match (protons, neutrons) {
        (0, 1) => NEUTRON_MASS,
        (1, 0) => PROTON_MASS,
        (1, 1) => 1.875_612_942_57,
        (1, 2) => 2.808_921_132_98,
        (2, 1) => 2.808_391_607_43,
        (2, 2) => 3.727_379_406_6,
        (0, _) | (_, 0) => return None,
        _ => {
            let (z, n, a) = (f64::from(protons), f64::from(neutrons), f64::from(nucleons));
            let radius = Real::exp(Real::ln(a) / 3.0);
            // Weizsäcker's volume, surface, Coulomb and asymmetry terms, in MeV.
            let binding = 15.75 * a
                - 17.8 * radius * radius
                - 0.711 * z * (z - 1.0) / radius
                - 23.7 * (n - z) * (n - z) / a;
            z * PROTON_MASS + n * NEUTRON_MASS - 1e-3 * binding.max(0.0)
        }
    })
}

/// A Particle Data Group code that [`Particle::from_pdg`] does not know.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UnknownParticle(pub i32);

impl core::fmt::Display for UnknownParticle {
    fn fmt(&self, formatter: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        write!(
            formatter,
            "unknown particle code {}; known are leptons (11 to 16), the photon (22), pions, \
             kaons, nucleons, long-lived hyperons and nuclei (100ZZZAAA0)",
            self.0
        )
    }
}

impl core::error::Error for UnknownParticle {}
