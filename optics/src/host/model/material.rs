//! What a material does to light.

use navray_core::units::NS;

use super::curve::Curve;
use super::spectrum::{Delay, Spectrum};

/// A material's optical properties.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Material {
    /// What messages call it.
    pub name: String,
    /// Without one, it absorbs the light that reaches it through a bare boundary.
    pub refractive_index: Option<Curve>,
    /// In mm/ns. Without one, it follows from the index. Chroma's rules do not use it.
    pub group_velocity: Option<Curve>,
    /// In mm, that of the components included.
    pub absorption_length: Curve,
    /// That of Rayleigh scattering, in mm.
    pub scattering_length: Curve,
    /// Scattering by larger particles.
    pub mie: Option<Mie>,
    /// What shares its absorption, and may emit the light again at any wavelength. The last takes
    /// all that the others leave.
    pub components: Vec<Emitter>,
    /// One or two absorbers of their own, which emit the light again at a longer wavelength.
    pub shifters: Vec<Emitter>,
    /// The light that charged particles make in it.
    pub scintillation: Scintillation,
}

impl Material {
    /// A material that neither absorbs nor scatters.
    pub fn new(name: impl Into<String>, refractive_index: impl Into<Option<Curve>>) -> Self {
        Self {
            name: name.into(),
            refractive_index: refractive_index.into(),
            group_velocity: None,
            absorption_length: Curve::endless(),
            scattering_length: Curve::endless(),
            mie: None,
            components: Vec::new(),
            shifters: Vec::new(),
            scintillation: Scintillation::default(),
        }
    }

    /// The group velocity in mm/ns: the given one, or else c / (n + dn/d ln E) at the places where
    /// Geant4 tabulates it, never above c/n.
    pub(crate) fn speed(&self) -> Curve {
        let index = match (&self.group_velocity, &self.refractive_index) {
            (Some(given), _) => return given.clone(),
            (None, None) => return Curve::constant(NS),
            (None, Some(index)) => index,
        };
        // An index of 0 would make the light on its whole interval infinitely fast.
        let mut points = index.by_energy();
        points.retain(|point| point[1] > 0.0);
        let Some(last) = points.len().checked_sub(2) else {
            return Curve::constant(NS / index.greatest());
        };
        let speed = |[energy, n]: [f64; 2], interval: usize| {
            let ([low, from], [high, to]) = (points[interval], points[interval + 1]);
            let dispersion = if high > low { (to - from) / (high / low).ln() } else { 0.0 };
            [energy, NS / (n + dispersion.max(0.0))]
        };
        let middle = |i: usize| [0, 1].map(|k| 0.5 * (points[i][k] + points[i + 1][k]));
        let middles = (0..last).map(|i| speed(middle(i), i));
        let ends = [speed(points[0], 0), speed(points[last + 1], last)];
        index.through_energies(std::iter::once(ends[0]).chain(middles).chain([ends[1]]))
    }

    /// What can be used, but may not be what was meant.
    pub(super) fn warnings(&self) -> impl Iterator<Item = String> {
        let multiplies = self.shifters.iter().any(|shifter| shifter.photons.greatest() > 1.0);
        let multiplies = multiplies.then(|| {
            "emits more than one photon for each that it shifts; one is followed, with a raised \
             weight, so sum weights and do not count photons"
                .to_owned()
        });
        let unshared = self.unshared_absorption().map(|share| {
            format!(
                "has components that absorb {share:.2} times as much as it does in all, at some \
                 wavelength; each takes its share in turn, and the last whatever is left"
            )
        });
        let vanishes = self.refractive_index.as_ref().is_some_and(|index| index.least() == 0.0);
        let vanishes = vanishes.then(|| {
            "has a refractive index that falls to 0; light there keeps the speed of the nearest \
             point above 0"
                .to_owned()
        });
        multiplies
            .into_iter()
            .chain(unshared)
            .chain(vanishes)
            .map(|it| format!("material \"{}\" {it}", self.name))
    }

    /// The components' summed share of the absorption, at a point where it is not 1.
    fn unshared_absorption(&self) -> Option<f64> {
        let lengths = || self.components.iter().map(|component| &component.absorption_length);
        let share = |&[wavelength, _]: &[f64; 2]| {
            let whole = self.absorption_length.at(wavelength);
            lengths().map(|length| whole / length.at(wavelength)).sum::<f64>()
        };
        let points = lengths().next()?.points().iter().chain(self.absorption_length.points());
        points.map(share).find(|share| (share - 1.0).abs() > 0.02)
    }
}

/// Scattering into two Henyey-Greenstein lobes.
#[derive(Clone, Debug, PartialEq)]
pub struct Mie {
    /// In mm.
    pub length: Curve,
    /// The forward lobe's mean cosine.
    pub forward: f64,
    /// The backward lobe's mean cosine, taken from the reversed direction.
    pub backward: f64,
    /// The forward lobe's share.
    pub forward_share: f64,
}

/// Something in a material that absorbs light and emits it again in any direction.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Emitter {
    /// In mm.
    pub absorption_length: Curve,
    /// The mean number of photons for each one absorbed: a probability, where it is 1 or less.
    pub photons: Curve,
    /// Needed unless it emits nothing.
    pub spectrum: Option<Spectrum>,
    /// The time until it emits.
    pub delay: Delay,
}

impl Emitter {
    /// An emitter with no delay.
    pub fn new(
        absorption_length: Curve,
        photons: Curve,
        spectrum: impl Into<Option<Spectrum>>,
    ) -> Self {
        Self { absorption_length, photons, spectrum: spectrum.into(), delay: Delay::Prompt }
    }
}

/// The light that charged particles make in a material. The default is none.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Scintillation {
    /// Photons for each MeV left in the material.
    pub photons_per_mev: f64,
    /// The spread of the number of photons, over that of a Poisson distribution.
    pub resolution_scale: f64,
    /// Birks's constant, in mm/MeV.
    pub birks: f64,
    /// Up to three.
    pub components: Vec<ScintillationComponent>,
    /// The rise time of each component, in ns.
    pub rise_times: [f64; 3],
    /// Yields that replace the common one and Birks's law. A particle that has none takes the
    /// electron's, if there is one.
    pub by_particle: Vec<ParticleYield>,
}

/// The kinds of particle that may have a yield of their own, as in Geant4.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "they are the particles' names")]
pub enum Species {
    /// Also all that are none of the others.
    Electron,
    Proton,
    Deuteron,
    Triton,
    Alpha,
    /// Other nuclei, and the recoils that a neutron's deposits stand for.
    Ion,
}

impl Species {
    /// Each with the word that begins its properties' names.
    pub(crate) const NAMED: [(Self, &str); 6] = [
        (Self::Electron, "ELECTRON"),
        (Self::Proton, "PROTON"),
        (Self::Deuteron, "DEUTERON"),
        (Self::Triton, "TRITON"),
        (Self::Alpha, "ALPHA"),
        (Self::Ion, "ION"),
    ];

    /// That of the particle with this PDG code.
    pub fn of_pdg(code: i32) -> Self {
        match code {
            2212 | 1_000_010_010 => Self::Proton,
            1_000_010_020 => Self::Deuteron,
            1_000_010_030 => Self::Triton,
            1_000_020_040 => Self::Alpha,
            2112 | 1_000_000_000.. => Self::Ion,
            _ => Self::Electron,
        }
    }
}

/// The scintillation of one kind of particle.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ParticleYield {
    /// Whose it is.
    pub species: Species,
    /// Pairs of a kinetic energy in MeV and all the photons of a particle that stops from it. Both
    /// rise.
    pub photons: Vec<[f64; 2]>,
    /// Each component's share of them.
    pub shares: [f64; 3],
    /// In ns, where it is not the component's own.
    pub decay_times: [Option<f64>; 3],
}

/// One way in which a scintillator decays.
#[derive(Clone, Debug, PartialEq)]
pub struct ScintillationComponent {
    /// Its share of the photons.
    pub share: f64,
    /// In ns.
    pub decay_time: f64,
    /// Without one, it makes no photons.
    pub spectrum: Option<Spectrum>,
}
