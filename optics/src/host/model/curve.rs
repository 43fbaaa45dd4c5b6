//! A property as a function of a photon's colour.

use crate::kernel::photon::state::EV_NM;

/// What a curve is linear in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Axis {
    Wavelength,
    Energy,
}

/// A property that is linear between its points, in wavelength or in energy, and constant beyond
/// them. Two points at one place make a step. The default is 0 everywhere.
#[derive(Clone, Debug, PartialEq)]
pub struct Curve {
    axis: Axis,
    /// Wavelength and value, in rising wavelength on either axis.
    points: Vec<[f64; 2]>,
}

impl Default for Curve {
    fn default() -> Self {
        Self::constant(0.0)
    }
}

impl Curve {
    /// Stands for the wavelength of a point at zero energy, in nm.
    pub(crate) const LONGEST: f64 = 1e12;

    /// The same value everywhere.
    pub fn constant(value: f64) -> Self {
        Self { axis: Axis::Energy, points: vec![[1.0, value]] }
    }

    /// The length of a process that never happens.
    pub(crate) fn endless() -> Self {
        Self::constant(f64::INFINITY)
    }

    /// Through pairs of a wavelength in nm and a value.
    pub fn of_wavelength(points: impl IntoIterator<Item = [f64; 2]>) -> Self {
        Self::sorted(Axis::Wavelength, points.into_iter().collect())
    }

    /// Through `values` at wavelengths from `start` in steps of `step` nm, as Chroma's tables are.
    pub fn sampled(start: f64, step: f64, values: &[f64]) -> Self {
        Self::of_wavelength(
            values.iter().enumerate().map(|(i, &value)| [start + i as f64 * step, value]),
        )
    }

    /// Through pairs of an energy in eV and a value, as Geant4's tables are.
    pub fn of_energy(points: impl IntoIterator<Item = [f64; 2]>) -> Self {
        let wavelength = |energy: f64| if energy == 0.0 { Self::LONGEST } else { EV_NM / energy };
        let mut points: Vec<_> =
            points.into_iter().map(|[energy, value]| [wavelength(energy), value]).collect();
        points.reverse();
        Self::sorted(Axis::Energy, points)
    }

    fn sorted(axis: Axis, mut points: Vec<[f64; 2]>) -> Self {
        points.sort_by(|a, b| a[0].total_cmp(&b[0]));
        Self { axis, points }
    }

    /// The value at `wavelength` nm; that of the redder side at a step, and NaN with no points.
    pub fn at(&self, wavelength: f64) -> f64 {
        self.between(self.points.partition_point(|point| point[0] <= wavelength), wavelength)
    }

    /// As [`at`](Self::at), but the bluer side of a step.
    pub(crate) fn just_below(&self, wavelength: f64) -> f64 {
        self.between(self.points.partition_point(|point| point[0] < wavelength), wavelength)
    }

    fn between(&self, next: usize, wavelength: f64) -> f64 {
        let before = self.points.get(next.saturating_sub(1));
        let (Some(&[blue, from]), Some(&[red, to])) = (before, self.points.get(next).or(before))
        else {
            return f64::NAN;
        };
        if from == to || wavelength == blue {
            return from;
        }
        if wavelength == red {
            return to;
        }
        let (mut gone, mut left) = (wavelength - blue, red - wavelength);
        if self.axis == Axis::Energy {
            (gone, left) = (gone * red, left * blue);
        }
        (from * left + to * gone) / (gone + left)
    }

    /// Pairs of a wavelength in nm and a value, in rising wavelength.
    pub fn points(&self) -> &[[f64; 2]] {
        &self.points
    }

    /// The largest value.
    pub fn greatest(&self) -> f64 {
        self.points.iter().map(|point| point[1]).fold(f64::NEG_INFINITY, f64::max)
    }

    /// The smallest value.
    pub fn least(&self) -> f64 {
        self.points.iter().map(|point| point[1]).fold(f64::INFINITY, f64::min)
    }

    /// The curve through `change(value)` at each point.
    pub fn map(&self, change: impl Fn(f64) -> f64) -> Self {
        let points = self.points.iter().map(|&[place, value]| [place, change(value)]).collect();
        Self { axis: self.axis, points }
    }

    /// The same curve, but 1 wherever it is above that.
    pub(crate) fn capped(&self) -> Self {
        self.with_crossings(1.0).map(|value| if value > 1.0 { 1.0 } else { value })
    }

    /// The same curve, but 0 wherever it is below that.
    pub(crate) fn floored(&self) -> Self {
        self.with_crossings(0.0).map(|value| if value < 0.0 { 0.0 } else { value })
    }

    /// The sum of two curves on one axis.
    pub(crate) fn plus(&self, other: &Self) -> Self {
        let mut places: Vec<_> = self.points.iter().chain(&other.points).map(|it| it[0]).collect();
        places.sort_by(f64::total_cmp);
        places.dedup();
        let sums = |place| {
            [Self::just_below, Self::at].map(|side| [place, side(self, place) + side(other, place)])
        };
        let mut points: Vec<_> = places.into_iter().flat_map(sums).collect();
        points.dedup();
        Self { axis: self.axis, points }
    }

    /// The same curve, with a point wherever it passes `level`.
    fn with_crossings(&self, level: f64) -> Self {
        let mut points = self.points.clone();
        for (&[blue, from], &[red, to]) in self.points.iter().zip(self.points.iter().skip(1)) {
            let fraction = (level - from) / (to - from);
            if fraction > 0.0 && fraction < 1.0 && blue < red {
                let crossing = match self.axis {
                    Axis::Wavelength => blue + fraction * (red - blue),
                    Axis::Energy => 1.0 / ((1.0 - fraction) / blue + fraction / red),
                };
                points.push([crossing, level]);
            }
        }
        Self::sorted(self.axis, points)
    }

    /// `None` for a constant, which is linear in anything.
    pub(crate) fn axis(&self) -> Option<Axis> {
        (self.least() < self.greatest()).then_some(self.axis)
    }

    /// The curve on the same axis through pairs of an energy in eV and a value.
    pub(crate) fn through_energies(&self, points: impl IntoIterator<Item = [f64; 2]>) -> Self {
        Self { axis: self.axis, ..Self::of_energy(points) }
    }

    /// Pairs of an energy in eV and a value, in rising energy.
    pub(crate) fn by_energy(&self) -> Vec<[f64; 2]> {
        self.points.iter().rev().map(|&[wavelength, value]| [EV_NM / wavelength, value]).collect()
    }
}
