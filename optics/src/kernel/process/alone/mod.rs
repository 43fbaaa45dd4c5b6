//! What the kernels that run one process take.

pub(crate) mod kernels;

use navray_core::algebra::{Vector3, dot};
use navray_core::{DeviceCopy, Real, Record};
use navray_solids::{MaterialId, SurfaceId};

use super::wave::Polarised;
use crate::kernel::photon::boundary::Boundary;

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
    /// [Any direction](crate::process::isotropic).
    Isotropic,
    /// [A Lambertian direction](crate::process::lambertian) about this unit vector.
    Lambertian(Vector3<R>),
    /// [The normal of a unified facet](crate::process::facet_of_sigma_alpha).
    FacetOfSigmaAlpha {
        /// The surface's normal.
        normal: Vector3<R>,
        /// The light's direction.
        direction: Vector3<R>,
        /// In radians.
        sigma_alpha: R,
    },
    /// [The normal of a glisur facet](crate::process::facet_of_polish).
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
    /// Makes it [come from anywhere](crate::process::Wave::hemisphere) before the intersection. It adds no flag.
    Hemisphere(Polarised),
    /// [Rayleigh scattering](crate::process::Wave::rayleigh).
    Rayleigh,
    /// [Scattering into a lobe](crate::process::Wave::mie) with this mean cosine.
    Mie(f64),
    /// [Lambertian reflection](crate::process::Wave::diffused).
    DiffuseReflection,
    /// [Mirror reflection](crate::process::Wave::mirrored).
    SpecularReflection,
    /// [The flight](crate::OpticalProcesses::to_boundary), with absorption, scattering and re-emission.
    ToBoundary,
    /// [The boundary](crate::OpticalProcesses::at_boundary), with any surface on it.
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
    pub(crate) normal: Vector3<R>,
    pub(crate) distance: R,
    pub(crate) outer: MaterialId,
    pub(crate) inner: MaterialId,
    pub(crate) surface: SurfaceId,
    upper_half: u32,
}

impl<R: Real> Intersection<R> {
    /// A bare face of a body, `distance` mm ahead, on its upper half. The unit vector `normal` points
    /// from the material `outer` to `inner`, and a photon's direction tells which it comes from.
    pub fn new(distance: R, normal: Vector3<R>, [outer, inner]: [u32; 2]) -> Self {
        let (outer, inner) = (MaterialId(outer), MaterialId(inner));
        Self { normal, distance, outer, inner, surface: SurfaceId::NONE, upper_half: 1 }
    }

    /// The same with a surface on it.
    pub fn with_surface(self, surface: u32) -> Self {
        Self { surface: SurfaceId(surface), ..self }
    }

    /// The same on the body's lower half.
    pub fn on_lower_half(self) -> Self {
        Self { upper_half: 0, ..self }
    }

    #[inline(always)]
    fn met_along(&self, direction: Vector3<R>) -> Boundary<R> {
        let entering = dot(direction, self.normal) >= R::ZERO;
        let bare = if entering {
            Boundary::between(self.outer.0, self.inner.0, self.normal)
        } else {
            Boundary::between(self.inner.0, self.outer.0, -self.normal)
        };
        Boundary { surface: self.surface.0, entering, upper_half: self.upper_half != 0, ..bare }
    }
}
