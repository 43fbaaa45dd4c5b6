//! What a surface does to light.

use super::curve::Curve;
use super::measured::{Davis, Lut};
use super::multifilm::Multifilm;
use super::spectrum::Spectrum;

/// An optical surface.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Surface {
    /// What messages call it.
    pub name: String,
    /// What it does.
    pub response: Response,
    /// What it does instead where z ≥ 0 in its body's frame, as on a photomultiplier.
    pub upper_half: Option<Response>,
}

impl Surface {
    /// A surface that is the same all over.
    pub fn new(name: impl Into<String>, response: impl Into<Response>) -> Self {
        Self { name: name.into(), response: response.into(), upper_half: None }
    }
}

macro_rules! responses {
    ($($(#[$doc:meta])* $kind:ident,)+) => {
        /// The models of a surface. Each works under all rules.
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        pub enum Response {
            $($(#[$doc])* $kind($kind),)+
        }

        $(impl From<$kind> for Response {
            fn from(model: $kind) -> Self {
                Self::$kind(model)
            }
        })+
    };
}

responses! {
    /// Opticks's surface, and Chroma's default and wavelength-shifting ones.
    Chances,
    /// Geant4's glisur and unified surfaces.
    Finish,
    /// Chroma's thin film.
    Film,
    /// Chroma's dichroic filter.
    Dichroic,
    /// Opticks's tabulated photocathode.
    Multifilm,
    /// Geant4's LUT model of measured reflections.
    Lut,
    /// Geant4's DAVIS model of measured crystal faces.
    Davis,
}

/// Four probabilities. What they leave of 1 meets the bare boundary. The default is all 0.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Chances {
    /// That of detection.
    pub detect: Curve,
    /// That of absorption.
    pub absorb: Curve,
    /// That of Lambertian reflection.
    pub reflect_diffuse: Curve,
    /// That of mirror reflection.
    pub reflect_specular: Curve,
    /// The share of absorbed photons that are emitted again, at once and in any direction.
    pub reemit: Curve,
    /// Their spectrum.
    pub spectrum: Option<Spectrum>,
}

impl Chances {
    /// The least and the greatest sum of the four.
    pub(crate) fn sum_range(&self) -> [f64; 2] {
        let curves = [&self.detect, &self.absorb, &self.reflect_diffuse, &self.reflect_specular];
        sum_range(&curves)
    }
}

/// The least and the greatest sum of `curves` at their points.
pub(super) fn sum_range(curves: &[&Curve]) -> [f64; 2] {
    let places = curves.iter().flat_map(|curve| curve.points()).map(|point| point[0]);
    let sums = places.flat_map(|place| {
        [Curve::at, Curve::just_below].map(|value| curves.iter().map(|c| value(c, place)).sum())
    });
    sums.fold([f64::INFINITY, 0.0], |[least, most], sum: f64| [least.min(sum), most.max(sum)])
}

/// A surface of Geant4's. It lets a share of the light go on to its layer, lets a share straight
/// through, and absorbs the rest. The default is a bare, polished boundary.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Finish {
    /// What turns the light.
    pub layer: Layer,
    /// How its facets are tilted.
    pub facets: Facets,
    /// How reflected light leaves; without them, as from a mirror on the facet.
    pub lobes: Option<Lobes>,
    /// The share that goes on to the layer, or that paint behind a gap reflects.
    pub reflectivity: Reflectivity,
    /// The share that goes straight through.
    pub transmittance: Curve,
    /// The share of absorbed photons that are detected.
    pub efficiency: Curve,
    /// The height of its bumps, in mm, which makes some reflections inside a denser dielectric
    /// Lambertian.
    pub roughness: f64,
}

/// What turns the light at a [`Finish`].
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Layer {
    /// The two materials, by Fresnel's equations.
    #[default]
    Dielectric,
    /// Metal, or paint in front, which reflects it all.
    Opaque,
    /// A thin gap, with paint behind it.
    BackPainted {
        /// The gap's refractive index.
        gap_index: Curve,
        /// Whether the paint is Lambertian, and not a mirror.
        matt: bool,
    },
    /// A clear film, thin enough for light to interfere in it. Its [`Finish`] has no use for a
    /// reflectivity or a transmittance; with an efficiency, it absorbs what it would let through.
    Coated {
        /// The film's refractive index.
        index: Curve,
        /// In nm.
        thickness: f64,
        /// Whether light tunnels through it beyond its critical angle.
        frustrated: bool,
    },
}

/// How the facets of a [`Finish`] are tilted.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Facets {
    /// Not at all.
    #[default]
    Flat,
    /// By a Gaussian angle of this width in radians, as in the unified model.
    SigmaAlpha(f64),
    /// By a point in a ball whose radius is 1 less this, as in the glisur model.
    Polish(f64),
}

/// The shares of the unified model's reflections. The rest is Lambertian, as all is by default.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Lobes {
    /// As from a mirror on the mean surface.
    pub spike: Curve,
    /// As from a mirror on a facet.
    pub lobe: Curve,
    /// Straight back.
    pub backscatter: Curve,
}

/// The share of light that a [`Finish`] neither absorbs nor lets straight through.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Reflectivity {
    /// The same at all angles. The default is 1.
    Given(Curve),
    /// That of a metal with a complex refractive index.
    Complex {
        /// Its real part.
        real: Curve,
        /// Its imaginary part.
        imaginary: Curve,
    },
}

impl Default for Reflectivity {
    fn default() -> Self {
        Self::Given(Curve::constant(1.0))
    }
}

/// One absorbing film between the two materials, thin enough for light to interfere in it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Film {
    /// The real part of its refractive index.
    pub eta: Curve,
    /// The imaginary part.
    pub k: Curve,
    /// In nm.
    pub thickness: f64,
    /// If not, it absorbs what it would have let through.
    pub transmissive: bool,
    /// The share of absorbed photons that are detected.
    pub detect: Curve,
    /// The share of reflected photons that are Lambertian.
    pub reflect_diffuse: Curve,
}

impl Film {
    /// A transmissive film, `thickness` nm thick, that detects nothing and reflects as a mirror.
    pub fn new(eta: Curve, k: Curve, thickness: f64) -> Self {
        let (detect, reflect_diffuse) = Default::default();
        Self { eta, k, thickness, transmissive: true, detect, reflect_diffuse }
    }
}

/// A filter that is tabulated by angle and wavelength. What it transmits meets the bare boundary.
#[derive(Clone, Debug, PartialEq)]
pub struct Dichroic {
    /// In rising angle. The filter is linear between them and constant beyond.
    pub angles: Vec<DichroicAngle>,
}

/// A [`Dichroic`] filter at one angle.
#[derive(Clone, Debug, PartialEq)]
pub struct DichroicAngle {
    /// From the normal, in radians.
    pub angle: f64,
    /// The probability of mirror reflection.
    pub reflect: Curve,
    /// That of transmission.
    pub transmit: Curve,
}
