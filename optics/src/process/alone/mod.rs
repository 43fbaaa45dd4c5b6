//! Runs one process over a batch, on either device, with no geometry.
//!
//! ```
//! use navray_core::{Random, algebra::Vector3};
//! use navray_optics::model::{Curve, Material, OpticalModel};
//! use navray_optics::process::Polarised;
//! use navray_optics::process::alone::{Alone, Intersection, Process};
//! use navray_optics::{Flag, Photon, Rules};
//!
//! let materials = [("air", 1.0), ("glass", 1.5)].map(|(name, n)| Material::new(name, Curve::constant(n)));
//! let model = OpticalModel::new(Rules::Geant4, materials.into(), Vec::new())?;
//! let device = navray_device::Device::cpu(1)?;
//! let tables = model.upload::<f32>(&device)?;
//!
//! let (origin, x, z) = (Vector3::zeros(), Vector3::x(), Vector3::z());
//! let born = |i| Photon::new(Flag::Torch, origin, z, x, 420.0, Random::new(0, 0, i)).store();
//! let mut photons = device.upload(&(0..10_000).map(born).collect::<Vec<_>>())?;
//! let (alone, pane) = (Alone::new(&tables, 1), [Intersection::new(0.0, z, [0, 1])]);
//! alone.apply(Process::Hemisphere(Polarised::S), photons.view_mut(), &pane)?;
//! alone.apply(Process::AtBoundary, photons.view_mut(), &pane)?;
//!
//! let flags = photons.to_vec()?.into_iter().map(|photon| photon.restore(1).latest());
//! assert!(flags.filter(|&flag| flag == Flag::FresnelReflection).count() > 2000);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod kernels;
#[cfg(feature = "std")]
mod runner;

use navray_core::algebra::{Vector3, dot};
use navray_core::{DeviceCopy, Real, Record};
#[cfg(feature = "std")]
pub use runner::{Alone, AloneError};

use super::Polarised;
use crate::{Boundary, NONE};

/// Something random that is drawn without a photon. Each draw is four numbers, of which those that
/// are not needed are 0.
#[repr(u32)]
#[derive(Clone, Copy, Debug, DeviceCopy)]
#[non_exhaustive]
pub enum Draw<R: Real> {
    /// The uniform numbers that photons draw: the first blocks of photon 0, then those of photon 1...
    Sequences {
        /// How many of each photon.
        blocks: u32,
    },
    /// Two Gaussian numbers.
    Gaussian {
        /// Their mean.
        mean: R,
        /// Their standard deviation.
        sigma: R,
    },
    /// A wavelength in nm, or NaN if there is no such spectrum.
    Scintillation {
        /// The scintillator.
        material: u32,
        /// Its component, from 0.
        component: u32,
    },
    /// [Any direction](super::isotropic).
    Isotropic,
    /// [A Lambertian direction](super::lambertian) about this unit vector.
    Lambertian(Vector3<R>),
    /// [The normal of a unified facet](super::facet_of_sigma_alpha).
    FacetOfSigmaAlpha {
        /// The surface's normal.
        normal: Vector3<R>,
        /// The light's direction.
        direction: Vector3<R>,
        /// In radians.
        sigma_alpha: R,
    },
    /// [The normal of a glisur facet](super::facet_of_polish).
    FacetOfPolish {
        /// The surface's normal.
        normal: Vector3<R>,
        /// The light's direction.
        direction: Vector3<R>,
        /// From 0 to 1.
        polish: R,
    },
}

/// A table that is read at pairs of a wavelength and a cosine, and gives four numbers for each.
#[repr(u32)]
#[derive(Clone, Copy, Debug, DeviceCopy)]
#[non_exhaustive]
pub enum Table {
    /// This material's index, absorption length, scattering length and speed, at any cosine.
    Material(u32),
    /// This surface's [multi-film table](crate::Tables::multifilm).
    Multifilm(u32),
}

/// Something that is done to each living photon of a batch, at its [`Intersection`].
#[repr(u32)]
#[derive(Clone, Copy, Debug, DeviceCopy)]
#[non_exhaustive]
pub enum Process {
    /// Makes it [come from anywhere](super::Wave::hemisphere) before the intersection. It adds no flag.
    Hemisphere(Polarised),
    /// [Rayleigh scattering](super::Wave::rayleigh).
    Rayleigh,
    /// [Scattering into a lobe](super::Wave::mie) with this mean cosine.
    Mie(f64),
    /// [Lambertian reflection](super::Wave::diffused).
    DiffuseReflection,
    /// [Mirror reflection](super::Wave::mirrored).
    SpecularReflection,
    /// [The flight](super::OpticalProcesses::to_boundary), with absorption, scattering and re-emission.
    ToBoundary,
    /// [The boundary](super::OpticalProcesses::at_boundary), with any surface on it.
    AtBoundary,
    /// Both of those for one intersection after another, until it ends.
    Propagate {
        /// How many intersections each photon has.
        steps: u32,
    },
}

/// A boundary that stands in for what a navigator would have found.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Record)]
pub struct Intersection<R: Real> {
    /// The unit normal into the body.
    normal: Vector3<R>,
    distance: R,
    outer: u32,
    inner: u32,
    surface: u32,
    upper_half: u32,
}

impl<R: Real> Intersection<R> {
    /// A bare face of a body, `distance` mm ahead, on its upper half. The unit vector `normal` points
    /// from the material `outer` to `inner`, and a photon's direction tells which it comes from.
    pub fn new(distance: R, normal: Vector3<R>, [outer, inner]: [u32; 2]) -> Self {
        Self { normal, distance, outer, inner, surface: NONE, upper_half: 1 }
    }

    /// The same with a surface on it.
    pub fn with_surface(self, surface: u32) -> Self {
        Self { surface, ..self }
    }

    /// The same on the body's lower half.
    pub fn on_lower_half(self) -> Self {
        Self { upper_half: 0, ..self }
    }

    #[inline(always)]
    fn met_along(&self, direction: Vector3<R>) -> Boundary<R> {
        let entering = dot(direction, self.normal) >= R::ZERO;
        let bare = if entering {
            Boundary::between(self.outer, self.inner, self.normal)
        } else {
            Boundary::between(self.inner, self.outer, -self.normal)
        };
        Boundary { surface: self.surface, entering, upper_half: self.upper_half != 0, ..bare }
    }
}
