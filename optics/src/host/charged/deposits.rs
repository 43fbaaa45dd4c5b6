//! The scintillation of energy deposits.

use std::collections::HashMap;

use navray_core::units::{ELECTRON_MASS, MEV, NS};
use navray_core::{Random, Real, View};
use navray_geometry::material::Medium;
use navray_navigation::Particle;
use navray_navigation::interaction::effects;

use crate::host::geometry::PhotonGeometry;
use crate::host::model::OpticalModel;
use crate::host::model::material::Species;
use crate::kernel::charged::counts::{MAX_MEAN, poisson, widened_poisson};
use crate::kernel::charged::media::{COMPONENTS, LightYield};
use crate::kernel::photon::streams::{Purpose, derived_seed};
use crate::kernel::source::genstep::{ChargedStep, Genstep, ScintillationLight};

/// Energy that a particle left at a point or along a straight step. Units are mm, ns and MeV.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Deposit {
    /// Its event.
    pub event: u32,
    /// The particle's number in that event.
    pub track_id: i64,
    /// The particle's code; 0 stands for an electron.
    pub pdg: i32,
    /// Where it begins.
    pub position: [f64; 3],
    /// From there to its end.
    pub displacement: [f64; 3],
    /// The length of the particle's path; 0 if that is not known.
    pub length: f64,
    /// When it begins.
    pub time: f64,
    /// How long it takes; 0 stands for the time that light would take.
    pub duration: f64,
    /// What was left in the material.
    pub energy: f64,
    /// The particle's kinetic energy before it. Less than `energy` stands for that.
    pub kinetic_energy: f64,
    /// That of its photons; 0 stands for 1.
    pub weight: f32,
    /// How its photons are counted.
    pub photons: PhotonCount,
}

/// How many photons a [`Deposit`] makes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PhotonCount {
    /// A random number, by its energy and its material.
    #[default]
    ByYield,
    /// So many, which the components share at random.
    Total(u32),
    /// So many of each component.
    ByComponent([u32; COMPONENTS]),
}

impl Deposit {
    /// Its genstep with this light. A neutral particle leaves its energy where its step ends.
    fn genstep(&self, photons: u32, light: ScintillationLight) -> Genstep {
        let is_neutral = self.charged_particle().is_none();
        let duration = if self.duration > 0.0 { self.duration } else { self.length / NS };
        let (ahead, along) = if is_neutral { (1.0, 0.0) } else { (0.0, 1.0) };
        let start = [0, 1, 2].map(|k| (self.position[k] + ahead * self.displacement[k]) as f32);
        let step = ChargedStep {
            displacement: self.displacement.map(|it| (along * it) as f32),
            length: (along * self.length) as f32,
            pdg: self.pdg,
            charge: along as f32,
            weight: self.weight,
            speed: if self.length > 0.0 { (self.length / duration) as f32 } else { 0.0 },
        };
        let time = self.time + ahead * duration;
        let delay = (time - f64::from(time as f32)) as f32;
        let light = light.with_rise_and_delay(light.rise_and_delay()[0], delay);
        let mut genstep = Genstep::scintillation(photons, start, time as f32, step, light);
        genstep.track = self.track_id as u32;
        genstep
    }

    /// The point whose material makes its light.
    pub fn middle(&self) -> [f64; 3] {
        self.genstep(0, ScintillationLight::default()).middle().into()
    }

    /// One that navray does not know counts as an electron.
    fn charged_particle(&self) -> Option<Particle<f64>> {
        let particle = Particle::from_pdg(self.pdg).unwrap_or(Particle::new(ELECTRON_MASS, 1.0));
        (particle.charge > 0.0).then_some(particle)
    }

    /// Birks's law, in GeV. Without a length of its own, the particle slows at its mean rate; a
    /// neutral one has given its energy to an electron or, if it is a hadron, to a proton.
    fn visible_energy(&self, birks: f64, medium: Option<&Medium<f64>>) -> Option<f64> {
        const STEPS: u32 = 32;
        let (energy, charged) = (self.energy * MEV, self.charged_particle());
        if birks == 0.0 || energy == 0.0 {
            return Some(energy);
        }
        if charged.is_some() && self.length > 0.0 {
            return Some(energy / (1.0 + birks * energy / self.length));
        }
        let recoil = Particle::from_pdg(if self.pdg.unsigned_abs() > 111 { 2212 } else { 11 });
        let (particle, medium) = (charged.or(recoil.ok())?, medium?);
        let left = charged.map_or(0.0, |_| (self.kinetic_energy * MEV - energy).max(0.0));
        // The midpoint rule in the root of the energy, which resolves the Bragg peak.
        let part = |step: u32| {
            let root = (f64::from(step) + 0.5) / f64::from(STEPS);
            let kinetic = left + energy * root * root;
            let qop = particle.charge / (kinetic * (kinetic + 2.0 * particle.mass)).sqrt();
            2.0 * root / (1.0 + birks * effects(medium, &particle, qop, 1.0).energy_loss)
        };
        Some(energy * (0..STEPS).map(part).sum::<f64>() / f64::from(STEPS))
    }
}

/// Why a deposit's light cannot be made.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum DepositError {
    #[error(
        "it has photons of component {component}, but its material \"{material}\" has no spectrum for that"
    )]
    NoSpectrum { material: String, component: usize },
    #[error(
        "Birks's law in \"{0}\" needs the step's end or its length, since a mesh scene has no densities"
    )]
    NoLength(String),
    #[error(
        "it would make {0:.3e} photons, but one deposit may have {MAX_MEAN:e}; check its units"
    )]
    TooBright(f64),
}

struct Scintillator {
    name: String,
    medium: Option<Medium<f64>>,
    /// For each [`Species`].
    yields: [LightYield; 6],
    /// The components' shares where a particle has none of its own, and which have a spectrum.
    shares: [f64; COMPONENTS],
    has_spectrum: [bool; COMPONENTS],
}

/// Turns deposits into gensteps, on the host. A deposit's random numbers depend on the seed, its
/// event, and how many deposits of that event have come before it.
pub struct DepositLight {
    materials: Vec<Scintillator>,
    points: Vec<[f64; 2]>,
    seed: u64,
    seen: HashMap<u32, u64>,
    warnings: Vec<String>,
}

impl DepositLight {
    /// For the materials of a geometry, as `model` has them.
    pub fn new(geometry: &PhotonGeometry, model: &OpticalModel, seed: u64) -> Self {
        let (mut materials, mut points, mut warnings) = (Vec::new(), Vec::new(), Vec::new());
        for (number, material) in model.materials().iter().enumerate() {
            let (light, name) = (&material.scintillation, material.name.clone());
            let (mut yields, mut fault) = ([LightYield::default(); 6], None);
            for (light_yield, (species, _)) in yields.iter_mut().zip(Species::NAMED) {
                fault = light_yield.set_scintillation(light, species, &mut points).err().or(fault);
            }
            warnings.extend(fault.map(|fault| format!("material \"{name}\" {fault}")));
            let medium = match geometry {
                PhotonGeometry::World(world) => {
                    world.substances.get(number).map(|it| it.bulk.medium())
                }
                PhotonGeometry::Scene(_) => None,
            };
            let components =
                [0, 1, 2].map(|k| light.components.get(k).filter(|it| it.spectrum.is_some()));
            let shares = components.map(|it| it.map_or(0.0, |it| it.share));
            let has_spectrum = components.map(|it| it.is_some());
            materials.push(Scintillator { name, medium, yields, shares, has_spectrum });
        }
        let seed = derived_seed(seed, Purpose::Deposit, 0);
        Self { materials, points, seed, seen: HashMap::new(), warnings }
    }

    /// The materials that make less light than their properties suggest.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Whether any material has a spectrum of scintillation.
    pub fn has_scintillator(&self) -> bool {
        self.materials.iter().any(|material| material.has_spectrum.contains(&true))
    }

    /// Forgets the deposits so far, to begin a run again.
    pub fn restart(&mut self) {
        self.seen.clear();
    }

    /// Adds the gensteps of the next deposit, whose [middle](Deposit::middle) is in `material`, and
    /// tells whether that is a scintillator.
    pub fn add(
        &mut self,
        deposit: &Deposit,
        material: u32,
        gensteps: &mut Vec<Genstep>,
    ) -> Result<bool, DepositError> {
        let seen = self.seen.entry(deposit.event).or_default();
        let mut random = Random::new(self.seed, deposit.event, *seen);
        *seen += 1;
        let Some(material) = self.materials.get(material as usize) else { return Ok(false) };
        let light_yield = &material.yields[Species::of_pdg(deposit.pdg) as usize];
        let shares = if light_yield.scintillates() { light_yield.photons } else { material.shares };
        let counts = match deposit.photons {
            PhotonCount::ByComponent(counts) => counts,
            PhotonCount::Total(total) => share_out(total, shares, &mut random),
            PhotonCount::ByYield if !light_yield.scintillates() => return Ok(false),
            PhotonCount::ByYield => {
                let visible = if light_yield.has_own_yield() {
                    let (kinetic, energy) = (deposit.kinetic_energy * MEV, deposit.energy * MEV);
                    light_yield.own_photons(View::new(&self.points), kinetic, energy)
                } else {
                    (deposit.visible_energy(light_yield.birks, material.medium.as_ref()))
                        .ok_or_else(|| DepositError::NoLength(material.name.clone()))?
                };
                let mean = visible * shares.iter().sum::<f64>();
                if !(mean <= MAX_MEAN) {
                    return Err(DepositError::TooBright(mean));
                }
                let total = widened_poisson(mean, light_yield.resolution_scale, &mut random);
                share_out(total, shares, &mut random)
            }
        };
        for (k, photons) in counts.into_iter().enumerate().filter(|&(_, photons)| photons > 0) {
            if !material.has_spectrum[k] {
                let material = material.name.clone();
                return Err(DepositError::NoSpectrum { material, component: k + 1 });
            }
            gensteps.push(deposit.genstep(photons, light_yield.component(k, 0.0)));
        }
        Ok(material.has_spectrum.contains(&true))
    }
}

/// A multinomial draw. With no shares at all, the first component has everything.
fn share_out(total: u32, [first, second, third]: [f64; 3], random: &mut Random) -> [u32; 3] {
    let later = binomial(total, (second + third) / (first + second + third), random);
    let last = binomial(later, third / (second + third), random);
    [total - later, later - last, last]
}

/// Independent Poisson counts of the two outcomes are binomial, given their sum. So most of the
/// trials are drawn at once, and what they leave likewise.
fn binomial(mut trials: u32, chance: f64, random: &mut Random) -> u32 {
    if !(0.0 < chance && chance < 1.0) {
        return if chance >= 1.0 { trials } else { 0 };
    }
    let mut successes = 0;
    while trials > 16 {
        let mean = (f64::from(trials) - 2.0 * Real::sqrt(f64::from(trials))).min(MAX_MEAN);
        let [yes, no] = [chance, 1.0 - chance].map(|share| poisson(share * mean, random));
        if let Some(left) = trials.checked_sub(yes + no) {
            (trials, successes) = (left, successes + yes);
        }
    }
    successes + (0..trials).filter(|_| random.uniform_pair::<f64>()[0] < chance).count() as u32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shares_have_a_binomials_mean_and_variance() {
        const DRAWS: u64 = 20_000;
        for (trials, chance) in [(5, 0.3), (40, 0.5), (100_000, 0.001), (3000, 0.77)] {
            let mean = f64::from(trials) * chance;
            let pull = |item| {
                let drawn = binomial(trials, chance, &mut Random::new(1, trials, item));
                (f64::from(drawn) - mean) / (mean * (1.0 - chance)).sqrt()
            };
            let moment =
                |power| (0..DRAWS).map(|it| pull(it).powi(power)).sum::<f64>() / DRAWS as f64;
            // Four standard errors.
            assert!(moment(1).abs() < 0.029 && (moment(2) - 1.0).abs() < 0.04, "{trials}");
        }
    }
}
