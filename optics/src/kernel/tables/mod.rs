//! An optical model as kernels read it.

pub(crate) mod curves;
pub(crate) mod multifilm;
pub(crate) mod polylines;
pub(crate) mod records;
pub(crate) mod rules;

use navray_core::{DeviceCopy, Real, Record, View};
use navray_solids::{MaterialId, NONE, SurfaceId};

use self::curves::Curves;
use self::multifilm::Multifilms;
use self::polylines::Polylines;
use self::records::{DavisRow, EmitterRecord, MaterialRecord, SurfaceDetail, SurfaceRecord};
use self::rules::Rules;

/// The speed of light, in mm/ns.
const LIGHT_SPEED: f64 = navray_core::units::NS;

/// The materials and surfaces of a geometry on a device. Wavelengths are in nm, and an index that
/// the model lacks panics.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct Tables<'a, R: Real> {
    /// The first tables are two for each material: its [`Bulk`] and its refractive index.
    pub(crate) curves: Curves<'a, R>,
    pub(crate) polylines: Polylines<'a, R>,
    pub(crate) materials: View<'a, MaterialRecord<R>>,
    pub(crate) emitters: View<'a, EmitterRecord<R>>,
    pub(crate) surfaces: View<'a, SurfaceRecord>,
    /// One for each of `surfaces`.
    pub(crate) details: View<'a, SurfaceDetail<R>>,
    pub(crate) multifilms: Multifilms<'a, R>,
    pub(crate) davis_rows: View<'a, DavisRow>,
    /// The azimuth from the plane of incidence and the angle from the normal, in radians.
    pub(crate) davis_samples: View<'a, [f32; 2]>,
    pub(crate) rules: Rules,
}

/// What every step needs to know of a material, at one wavelength.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Record)]
pub struct Bulk<R: Real> {
    /// In mm; 1e30 if it absorbs nothing.
    pub absorption_length: R,
    /// That of Rayleigh scattering, likewise.
    pub scattering_length: R,
    /// The time that light takes, in ns/mm.
    pub slowness: R,
}

impl<R: Real> Tables<'_, R> {
    /// Whose conventions apply.
    #[inline(always)]
    pub fn rules(&self) -> Rules {
        self.rules
    }

    /// The number of materials.
    #[inline(always)]
    pub(crate) fn material_count(&self) -> u32 {
        self.materials.len()
    }

    #[inline(always)]
    pub(crate) fn material(&self, material: MaterialId) -> MaterialRecord<R> {
        self.materials.at(material.0)
    }

    #[inline(always)]
    pub(crate) fn surface(&self, surface: SurfaceId) -> SurfaceRecord {
        self.surfaces.at(surface.0)
    }

    #[inline(always)]
    pub(crate) fn detail(&self, surface: SurfaceId) -> SurfaceDetail<R> {
        self.details.at(surface.0)
    }

    /// A material's refractive index, or 0 if it has none.
    #[inline(always)]
    pub fn refractive_index(&self, material: impl Into<MaterialId>, wavelength: R) -> R {
        self.curves.at(2 * material.into().0 + 1, wavelength)[0]
    }

    /// A material's lengths and the speed of light in it.
    #[inline(always)]
    pub fn bulk(&self, material: impl Into<MaterialId>, wavelength: R) -> Bulk<R> {
        // Each program interpolates its own quantity: Chroma the index, and the others the speed.
        let [absorption_length, scattering_length, speed_or_index] =
            self.curves.at(2 * material.into().0, wavelength);
        let slowness = match self.rules {
            Rules::Chroma => speed_or_index * R::of(1.0 / LIGHT_SPEED),
            _ => speed_or_index.moderate_recip(),
        };
        Bulk { absorption_length, scattering_length, slowness }
    }

    /// The wavelength that a share `u` of a scintillation component's photons exceed, or NaN if the
    /// material has no such spectrum. Components count from 0.
    #[inline(always)]
    pub fn scintillation_wavelength(
        &self,
        material: impl Into<MaterialId>,
        component: u32,
        u: R,
    ) -> R {
        let (spectrum, _) = self.material(material.into()).scintillation_component(component);
        if spectrum == NONE { R::NAN } else { self.polylines.wavelength(spectrum, u) }
    }

    /// Rs, Ts, Rp and Tp from the multi-film table of a surface's upper half, or NaN if it has none.
    /// `cosine` is the direction times the body's outward normal.
    #[inline(always)]
    pub fn multifilm(&self, surface: impl Into<SurfaceId>, wavelength: R, cosine: R) -> [R; 4] {
        let upper = self.surface(surface.into()).upper_half;
        if self.surface(upper).kind != records::kind::MULTIFILM {
            return [R::NAN; 4];
        }
        self.multifilms.at(self.detail(upper).link, wavelength, cosine)
    }
}
