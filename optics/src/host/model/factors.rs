//! Tables by name, and factors on them.

use std::fmt;
use std::str::FromStr;

use super::OpticalModel;
use super::curve::Curve;
use super::material::Material;
use super::measured::Davis;
use super::surface::{Film, Layer, Reflectivity, Response, Surface, sum_range};
use crate::host::files::Names;

/// A table that changes only how probable a photon's path is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "they are named for their processes")]
pub enum Property {
    Rayleigh,
    Absorption,
    Mie,
    FirstShifter,
    SecondShifter,
    Reflectivity,
    Efficiency,
}

impl Property {
    const NAMED: [(Self, &str); 7] = [
        (Self::Rayleigh, "RAYLEIGH"),
        (Self::Absorption, "ABSLENGTH"),
        (Self::Mie, "MIEHG"),
        (Self::FirstShifter, "WLSABSLENGTH"),
        (Self::SecondShifter, "WLSABSLENGTH2"),
        (Self::Reflectivity, "REFLECTIVITY"),
        (Self::Efficiency, "EFFICIENCY"),
    ];

    /// Whether it is a material's length, and not a surface's share.
    pub fn is_length(self) -> bool {
        !matches!(self, Self::Reflectivity | Self::Efficiency)
    }

    /// Its place in a row of [`ScoredTables`](crate::process::ScoredTables).
    pub fn place(self) -> usize {
        self as usize - if self.is_length() { 0 } else { Self::Reflectivity as usize }
    }
}

/// One property of the materials or the surfaces that a name matches, in which `*` stands for any
/// text. It parses from `NAME:PROPERTY`, with Geant4's word for the property.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TableName {
    owners: String,
    property: Property,
}

impl TableName {
    /// What the table is of.
    pub fn property(&self) -> Property {
        self.property
    }
}

impl FromStr for TableName {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (owners, word) = text.rsplit_once(':').unwrap_or_default();
        match Property::NAMED.iter().find(|known| known.1 == word) {
            Some(&(property, _)) => Ok(Self { owners: owners.into(), property }),
            None => Err(format!(
                "give NAME:PROPERTY, for a material or a surface and one of {}; an index or a shape \
                 would move the light's path",
                Property::NAMED.map(|known| known.1).join(", ")
            )),
        }
    }
}

impl fmt::Display for TableName {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}:{}", self.owners, Property::NAMED[self.property as usize].1)
    }
}

/// The curves that a factor multiplies: none if there is no such process.
fn lengths(material: &mut Material, property: Property) -> Vec<&mut Curve> {
    let own = match property {
        Property::Rayleigh => Some(&mut material.scattering_length),
        Property::Absorption => Some(&mut material.absorption_length),
        Property::Mie => material.mie.as_mut().map(|mie| &mut mie.length),
        Property::FirstShifter => material.shifters.get_mut(0).map(|it| &mut it.absorption_length),
        _ => material.shifters.get_mut(1).map(|it| &mut it.absorption_length),
    };
    let Some(own) = own.filter(|length| length.least().is_finite()) else { return Vec::new() };
    // The components keep their shares of the absorption.
    let parts = material.components.iter_mut().filter(|_| property == Property::Absorption);
    parts.map(|it| &mut it.absorption_length).chain([own]).collect()
}

/// A surface's shares that a factor multiplies. What they gain is taken from its absorption.
struct Shares<'a> {
    own: Vec<&'a mut Curve>,
    /// The share that they may grow by, and its curve if the surface has one for it.
    spare: Curve,
    absorb: Option<&'a mut Curve>,
}

impl<'a> Shares<'a> {
    /// `None` if they are 0. The error says why a factor on them is no mere change of probability.
    fn of(surface: &'a mut Surface, property: Property) -> Result<Option<Self>, &'static str> {
        const SLACK: f64 = 1e-6;
        if surface.upper_half.is_some() {
            return Err("its upper half has tables of its own");
        }
        let beside = |own: &'a mut Curve, others: &Curve| Self {
            spare: own.plus(others).map(|sum| 1.0 - sum),
            own: vec![own],
            absorb: None,
        };
        let reflected =
            |own: &'a mut Curve, transmittance: &Curve, efficiency: &Curve| match sum_range(&[
                own,
                transmittance,
            ])[1]
            {
                _ if own.greatest() == 0.0 => Ok(beside(own, transmittance)),
                sum if sum > 1.0 + SLACK => {
                    Err("its reflectivity and its transmittance add up to more than 1")
                }
                sum if sum > 1.0 - SLACK && efficiency.greatest() > 0.0 => {
                    Err("it has an efficiency but leaves no light to detect, at some wavelength")
                }
                _ => Ok(beside(own, transmittance)),
            };
        let (none, detects) = (Curve::default(), property == Property::Efficiency);
        let shares = match &mut surface.response {
            Response::Chances(it) if it.reemit.greatest() > 0.0 => {
                return Err("it emits what it absorbs");
            }
            Response::Chances(it) => {
                let own = if detects {
                    vec![&mut it.detect]
                } else {
                    vec![&mut it.reflect_diffuse, &mut it.reflect_specular]
                };
                Self { own, spare: it.absorb.clone(), absorb: Some(&mut it.absorb) }
            }
            Response::Davis(Davis { efficiency: own, .. })
            | Response::Film(Film { detect: own, .. }) => {
                if !detects {
                    return Ok(None);
                }
                beside(own, &none)
            }
            Response::Lut(it) => match detects {
                true => beside(&mut it.efficiency, &none),
                false => reflected(&mut it.reflectivity, &it.transmittance, &it.efficiency)?,
            },
            Response::Finish(it) => match (&mut it.reflectivity, &it.layer) {
                _ if detects => beside(&mut it.efficiency, &none),
                (Reflectivity::Complex { .. }, _) | (_, Layer::Coated { .. }) => return Ok(None),
                (Reflectivity::Given(given), _) => {
                    reflected(given, &it.transmittance, &it.efficiency)?
                }
            },
            _ => return Ok(None),
        };
        Ok(shares.own.iter().any(|own| own.greatest() > 0.0).then_some(shares))
    }

    fn sum(&self) -> Curve {
        self.own[1..].iter().fold(self.own[0].clone(), |sum, own| sum.plus(own))
    }

    fn greatest_factor(&self) -> f64 {
        let sum = self.sum();
        let places = sum.points().iter().chain(self.spare.points()).map(|point| point[0]);
        let spare = |place| {
            [Curve::at, Curve::just_below]
                .map(|at| at(&self.spare, place).max(0.0) / at(&sum, place))
        };
        1.0 + places.flat_map(spare).fold(f64::MAX, f64::min)
    }
}

impl OpticalModel {
    /// The numbers of the materials or the surfaces that have such a table, and the greatest factor
    /// that all of those allow. Fails if there are none.
    pub fn find_tables(&self, name: &TableName) -> Result<(Vec<usize>, f64), String> {
        let TableName { owners: pattern, property } = name;
        let (kind, names): (_, Vec<_>) = match property.is_length() {
            true => ("material", self.materials.iter().map(|it| &*it.name).collect()),
            false => ("surface", self.surfaces.iter().map(|it| &*it.name).collect()),
        };
        let matched = Names::new(kind, names.iter().copied().zip(0..)).find(pattern);
        let (mut owners, mut greatest) = (Vec::new(), f64::MAX);
        for owner in matched.map_err(|cause| format!("{name}: {cause}"))? {
            if property.is_length() {
                let is_there = !lengths(&mut self.materials[owner].clone(), *property).is_empty();
                owners.extend(is_there.then_some(owner));
                continue;
            }
            let mut surface = self.surfaces[owner].clone();
            let refusal = |cause| {
                format!("{name}: surface \"{}\" can take no factor, since {cause}", names[owner])
            };
            if let Some(shares) = Shares::of(&mut surface, *property).map_err(refusal)? {
                greatest = greatest.min(shares.greatest_factor());
                owners.push(owner);
            }
        }
        if owners.is_empty() {
            return Err(format!(
                "{name}: no placed {kind} of that name has such a table, under the {} rules",
                self.rules
            ));
        }
        Ok((owners, greatest))
    }

    /// Multiplies those tables by a factor.
    pub fn scale(&mut self, name: &TableName, factor: f64) -> Result<(), String> {
        let (owners, greatest) = self.find_tables(name)?;
        if !(factor > 0.0 && factor.is_finite()) {
            return Err(format!("the factor on {name} is {factor}, but must be above 0"));
        }
        if factor > greatest {
            return Err(format!(
                "the factor on {name} is {factor}, but above {greatest:.4} a probability would exceed 1"
            ));
        }
        for owner in owners {
            let mut curves = Vec::new();
            if name.property.is_length() {
                curves = lengths(&mut self.materials[owner], name.property);
            } else if let Ok(Some(shares)) = Shares::of(&mut self.surfaces[owner], name.property) {
                let gain = shares.sum().map(|share| share * (1.0 - factor));
                if let Some(absorb) = shares.absorb {
                    *absorb = gain.plus(absorb).map(|share| share.max(0.0));
                }
                curves = shares.own;
            }
            curves.into_iter().for_each(|curve| *curve = curve.map(|value| value * factor));
        }
        Ok(())
    }
}
