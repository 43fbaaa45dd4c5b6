//! The optical properties of materials and surfaces.

use std::collections::BTreeMap;

/// Properties by Geant4's names, such as `RINDEX`.
pub type Properties = BTreeMap<String, Property>;

/// A value in Geant4's units: mm, ns and MeV.
#[derive(Clone, Debug, PartialEq)]
pub enum Property {
    /// One number.
    Constant(f64),
    /// Pairs of a photon's energy and the value there, in rising energy. The value is linear
    /// between them and constant beyond.
    Table(Vec<[f64; 2]>),
}

impl Property {
    /// The values, without their energies.
    pub fn values(&self) -> impl Iterator<Item = f64> {
        let (constant, points) = match self {
            Self::Constant(value) => (Some(*value), &[][..]),
            Self::Table(points) => (None, &points[..]),
        };
        constant.into_iter().chain(points.iter().map(|point| point[1]))
    }
}
