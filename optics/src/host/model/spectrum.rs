//! The colour and the delay of emitted light.

use super::curve::{Axis, Curve};

/// The distribution of an emitter's wavelengths.
#[derive(Clone, Debug, PartialEq)]
pub struct Spectrum {
    /// What photons are uniform in between two points.
    pub(crate) axis: Axis,
    /// The share of photons that are redder than a wavelength, and that wavelength; reddest first.
    pub(crate) shares: Vec<[f64; 2]>,
}

impl Spectrum {
    /// All light at `wavelength` nm.
    pub fn line(wavelength: f64) -> Self {
        Self { axis: Axis::Wavelength, shares: vec![[0.0, wavelength], [1.0, wavelength]] }
    }

    /// From a density in energy, as Geant4 reads one: each interval has its trapezoid's share, and
    /// the energy is uniform within it. `None` if it is negative anywhere or encloses no area.
    pub fn of_energy_density(density: &Curve) -> Option<Self> {
        if let [[wavelength, value]] = *density.points() {
            return (value > 0.0).then(|| Self::line(wavelength));
        }
        let points = density.by_energy();
        let areas = points.windows(2).map(|at| (at[1][0] - at[0][0]) * (at[1][1] + at[0][1]));
        Self::of_areas(Axis::Energy, density, areas).filter(|_| density.least() >= 0.0)
    }

    /// From a cumulative distribution that rises with wavelength, as Chroma's do. `None` if it
    /// falls anywhere or never rises.
    pub fn of_cumulative(cumulative: &Curve) -> Option<Self> {
        let areas = cumulative.points().windows(2).rev().map(|at| at[1][1] - at[0][1]);
        Self::of_areas(Axis::Wavelength, cumulative, areas)
    }

    /// `areas` are those of the intervals of `curve`, reddest first.
    fn of_areas(axis: Axis, curve: &Curve, areas: impl Iterator<Item = f64>) -> Option<Self> {
        let wavelengths = curve.points().iter().rev().map(|point| point[0]);
        let shares = running_shares(areas)?.into_iter().zip(wavelengths);
        Some(Self { axis, shares: shares.map(<[f64; 2]>::from).collect() })
    }

    /// The shortest and the longest wavelength of its table, in nm.
    pub fn range(&self) -> [f64; 2] {
        [self.shares[self.shares.len() - 1][1], self.shares[0][1]]
    }
}

/// How long an emitter keeps a photon.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Delay {
    /// Not at all.
    #[default]
    Prompt,
    /// For an exponential time with this mean, in ns.
    Exponential(f64),
    /// For this time, in ns.
    Fixed(f64),
    /// Pairs of a time in ns and the cumulative distribution there, both rising.
    Cumulative(Vec<[f64; 2]>),
}

impl Delay {
    /// Pairs of a share of photons and the time by which it is out; `None` unless both rise.
    pub(crate) fn shares(cumulative: &[[f64; 2]]) -> Option<Vec<[f64; 2]>> {
        let times = || cumulative.iter().map(|point| point[0]);
        let shares = running_shares(cumulative.windows(2).map(|at| at[1][1] - at[0][1]))?;
        (times().is_sorted() && times().all(f64::is_finite))
            .then(|| shares.into_iter().zip(times()).map(<[f64; 2]>::from).collect())
    }
}

/// The sums of the first 0, 1, 2... `areas` over their total, if that is a distribution.
fn running_shares(areas: impl Iterator<Item = f64>) -> Option<Vec<f64>> {
    let (mut sums, mut total) = (vec![0.0], 0.0);
    for area in areas {
        total += area;
        sums.push(total);
    }
    (total > 0.0 && total.is_finite() && sums.is_sorted())
        .then(|| sums.iter().map(|sum| sum / total).collect())
}
