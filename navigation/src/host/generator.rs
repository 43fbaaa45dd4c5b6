//! Seeded tracks from a vertex.

use std::f64::consts::PI;
use std::ops::Range;
use std::str::FromStr;

use navray_core::algebra::{Vector3, direction};
use navray_core::{Random, Real};
use rayon::prelude::*;

use crate::host::stock::Tracks;
use crate::kernel::stock::Start;

/// Keeps the generator's random numbers apart from those of the propagation.
const GENERATOR_STREAM: u32 = 0x7472_0000;
/// Squares of such values still fit in an `f32`.
const LARGE: f64 = 1e12;

/// The values that a quantity takes. It parses from `2`, `1,10,100` and `1:100`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Values {
    /// Each of these with the same chance.
    OneOf(Vec<f64>),
    /// Uniform from the first to the second.
    Between(f64, f64),
}

/// How hard tracks are, in GeV.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Momentum {
    /// The whole momentum.
    Total(Values),
    /// The part across the z axis.
    Transverse(Values),
}

/// The angle between tracks and the z axis.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Polar {
    /// As pseudorapidity.
    Eta(Values),
    /// In radians.
    Theta(Values),
}

/// A [`TrackGenerator`] with values that make no tracks.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum GeneratorError {
    #[error("`{0}` is no number, list such as 1,10,100, or range such as 1:100")]
    Syntax(String),
    #[error("{quantity} must be from {low:?} to {high:?}, but is {value:?}")]
    OutOfRange { quantity: &'static str, value: f64, low: f64, high: f64 },
    #[error("{0} has no values: give at least one, or a range from low to high")]
    Empty(&'static str),
}

/// Makes tracks at random. A track depends only on these fields and on its id, on any machine.
///
/// ```
/// use navray_navigation::generator::{Momentum, TrackGenerator};
///
/// let mut generator = TrackGenerator::default();
/// generator.momentum = Momentum::Transverse("0.5,1,10".parse()?);
/// let (all, last) = (generator.tracks::<f32>(0..100)?, generator.tracks::<f32>(99..100)?);
/// assert_eq!(all.starts[99], last.starts[0]);
/// # Ok::<(), navray_navigation::generator::GeneratorError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TrackGenerator {
    /// 0 by default.
    pub seed: u64,
    /// From 1 to 100 GeV in all by default.
    pub momentum: Momentum,
    /// From -3 to 3 in eta by default.
    pub polar: Polar,
    /// The azimuth, in radians; all the way round by default.
    pub phi: Values,
    /// In e; -1 or 1 by default.
    pub charge: Values,
    /// The mean start, in mm; the origin by default.
    pub vertex: Vector3<f64>,
    /// The Gaussian widths of the start in x, y and z, in mm; 0 by default.
    pub vertex_spread: Vector3<f64>,
}

impl Default for TrackGenerator {
    fn default() -> Self {
        Self {
            seed: 0,
            momentum: Momentum::Total(Values::Between(1.0, 100.0)),
            polar: Polar::Eta(Values::Between(-3.0, 3.0)),
            phi: Values::Between(-PI, PI),
            charge: Values::OneOf(vec![-1.0, 1.0]),
            vertex: Vector3::zeros(),
            vertex_spread: Vector3::zeros(),
        }
    }
}

impl TrackGenerator {
    /// The tracks with these ids. Those of `f32` are those of `f64`, rounded.
    pub fn tracks<R: Real>(&self, ids: Range<u64>) -> Result<Tracks<R>, GeneratorError> {
        self.check()?;
        let places =
            (0..ids.end.saturating_sub(ids.start) as usize).into_par_iter().with_min_len(512);
        Ok(places
            .map(|place| self.start(ids.start + place as u64).cast())
            .collect::<Vec<_>>()
            .into())
    }

    fn check(&self) -> Result<(), GeneratorError> {
        let (Momentum::Total(momentum) | Momentum::Transverse(momentum)) = &self.momentum;
        momentum.check("the momentum in GeV", 1.0 / LARGE, LARGE)?;
        match &self.polar {
            Polar::Eta(eta) => eta.check("eta", -20.0, 20.0)?,
            Polar::Theta(theta) => theta.check("theta", 0.0, PI)?,
        }
        self.phi.check("phi", -2.0 * PI, 2.0 * PI)?;
        self.charge.check("the charge", -1e6, 1e6)?;
        within("the vertex in mm", self.vertex.as_slice(), -LARGE, LARGE)?;
        within("the vertex spread in mm", self.vertex_spread.as_slice(), 0.0, LARGE)
    }

    fn start(&self, id: u64) -> Start<f64> {
        let mut random = Random::new(self.seed, GENERATOR_STREAM, id);
        let ([hardness, slope], [azimuth, sign]) = (random.uniform_pair(), random.uniform_pair());
        let phi = self.phi.at(azimuth);
        // A unit vector, and its part across the z axis.
        let (heading, across) = match &self.polar {
            Polar::Theta(theta) => {
                (direction(phi, theta.at(slope)), Real::sin_cos(theta.at(slope)).0)
            }
            Polar::Eta(eta) => {
                let (growth, (sin, cos)) = (Real::exp(eta.at(slope)), Real::sin_cos(phi));
                let across = 2.0 / (growth + 1.0 / growth);
                (Vector3::new(cos, sin, 0.5 * (growth - 1.0 / growth)) * across, across)
            }
        };
        let momentum = match &self.momentum {
            Momentum::Total(values) => values.at(hardness),
            Momentum::Transverse(values) => values.at(hardness) / across,
        };
        let mut vertex = self.vertex;
        if self.vertex_spread != Vector3::zeros() {
            let ([x, y], [z, _]) = (random.normal_pair(), random.normal_pair());
            vertex += self.vertex_spread.component_mul(&Vector3::new(x, y, z));
        }
        Start::free(id, vertex, 0.0, heading * momentum, self.charge.at(sign))
    }
}

impl Values {
    /// The value for a uniform number between 0 and 1.
    fn at(&self, uniform: f64) -> f64 {
        match self {
            Self::OneOf(list) => list[((uniform * list.len() as f64) as usize).min(list.len() - 1)],
            Self::Between(low, high) => low + uniform * (high - low),
        }
    }

    fn check(&self, quantity: &'static str, low: f64, high: f64) -> Result<(), GeneratorError> {
        match *self {
            Self::OneOf(ref list) if !list.is_empty() => within(quantity, list, low, high),
            Self::Between(first, last) if !(first > last) => {
                within(quantity, &[first, last], low, high)
            }
            _ => Err(GeneratorError::Empty(quantity)),
        }
    }
}

fn within(
    quantity: &'static str,
    values: &[f64],
    low: f64,
    high: f64,
) -> Result<(), GeneratorError> {
    match values.iter().find(|value| !(low..=high).contains(value)) {
        Some(&value) => Err(GeneratorError::OutOfRange { quantity, value, low, high }),
        None => Ok(()),
    }
}

impl FromStr for Values {
    type Err = GeneratorError;

    fn from_str(text: &str) -> Result<Self, GeneratorError> {
        let number =
            |word: &str| word.trim().parse().map_err(|_| GeneratorError::Syntax(text.into()));
        match text.split_once(':') {
            Some((low, high)) => Ok(Self::Between(number(low)?, number(high)?)),
            None => text.split(',').map(number).collect::<Result<_, _>>().map(Self::OneOf),
        }
    }
}
