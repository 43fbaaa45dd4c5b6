//! The records of materials and surfaces. Their links are to tables of curves, to polylines or to
//! each other, and are [`NONE`] where there is nothing.

use navray_core::{Real, Record};
use navray_solids::{NONE, SurfaceId};

/// What only some materials have.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Record)]
pub(crate) struct MaterialRecord<R: Real> {
    /// The table of the lengths for Mie scattering and for the two shifters.
    pub lengths: u32,
    /// The first of its emitters that are shifters.
    pub shifters: u32,
    /// The range of its emitters that are components.
    pub components: [u32; 2],
    /// A spectrum for each component; equal ones have one number.
    pub scintillation: [u32; 3],
    /// Those of the components, in ns.
    pub decay_times: [f32; 3],
    pub spare: [u32; 2],
    pub mie_forward: R,
    pub mie_backward: R,
    pub mie_forward_share: R,
    pub spare_number: R,
}

impl<R: Real> MaterialRecord<R> {
    /// A component's spectrum, or [`NONE`], and its decay time.
    #[inline(always)]
    pub fn scintillation_component(&self, component: u32) -> (u32, f32) {
        // An index that is not constant would move the record from a GPU's registers to memory.
        match component {
            0 => (self.scintillation[0], self.decay_times[0]),
            1 => (self.scintillation[1], self.decay_times[1]),
            2 => (self.scintillation[2], self.decay_times[2]),
            _ => (NONE, 0.0),
        }
    }
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Record)]
pub(crate) struct EmitterRecord<R: Real> {
    /// The mean of an exponential delay, in ns.
    pub decay_time: R,
    /// The table of its absorption length and its photons for each one absorbed.
    pub curves: u32,
    pub spectrum: u32,
    /// The polyline from a share of photons to a further delay.
    pub delay: u32,
    pub spare: u32,
}

/// The kinds of surface, with what their two tables hold. Those from `DIELECTRIC` to `OPAQUE` are
/// Geant4's, and their first holds the reflectivity, the transmittance and the efficiency.
pub(crate) mod kind {
    /// Detect, diffuse and specular. It absorbs the rest, unless the second has absorb and reemit.
    pub const CHANCES: u32 = 0;
    /// Polished, between dielectrics.
    pub const DIELECTRIC: u32 = 1;
    /// Polished metal or paint.
    pub const MIRROR: u32 = 2;
    /// Lambertian metal or paint.
    pub const MATT: u32 = 3;
    /// The first that only the larger kernel knows. These four may have facets, a complex index,
    /// and the spike, lobe and backscatter in their second table.
    pub const ROUGH_DIELECTRIC: u32 = 4;
    pub const BACK_PAINTED: u32 = 5;
    pub const COATED: u32 = 6;
    pub const OPAQUE: u32 = 7;
    /// Eta, k and detect; then the diffuse share.
    pub const FILM: u32 = 8;
    /// The first of a table for each angle, with reflect and transmit.
    pub const DICHROIC: u32 = 9;
    /// The quantum efficiency.
    pub const MULTIFILM: u32 = 10;
    /// Geant4's measured surfaces, with the same first table as its others.
    pub const LUT: u32 = 11;
    pub const DAVIS: u32 = 12;
}

/// What every surface needs.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Record)]
pub(crate) struct SurfaceRecord {
    pub kind: u32,
    pub curves: u32,
    pub more_curves: u32,
    /// The surface that stands for it where z ≥ 0, which is mostly itself.
    pub upper_half: SurfaceId,
}

impl SurfaceRecord {
    /// Stands for no surface.
    pub const BARE: Self = Self {
        kind: kind::DIELECTRIC,
        curves: NONE,
        more_curves: NONE,
        upper_half: SurfaceId::NONE,
    };
}

/// The bits of [`SurfaceDetail::traits`].
pub(crate) mod traits {
    /// Its facets have a sigma alpha.
    pub const GAUSSIAN: u32 = 1;
    /// Its facets have a polish.
    pub const POLISH: u32 = 2;
    /// The paint behind it is Lambertian.
    pub const MATT_PAINT: u32 = 4;
    /// Its film lets light through.
    pub const TRANSMISSIVE: u32 = 8;
    /// Light tunnels through its coating.
    pub const FRUSTRATED: u32 = 16;
}

/// What only some surfaces need.
#[repr(C)]
#[derive(Clone, Copy, Debug, Record)]
pub(crate) struct SurfaceDetail<R: Real> {
    /// Sigma alpha, or the polish.
    pub facets: R,
    /// A film's thickness or the height of bumps, in nm.
    pub depth: R,
    pub traits: u32,
    /// The table of the real and the imaginary index.
    pub complex_index: u32,
    /// The table of the index in front of back paint, or of a coating's and its thickness in nm.
    pub gap_index: u32,
    /// A shifter's spectrum, the polyline from a dichroic's angle to its table, a multi-film table,
    /// the first of a LUT's polylines from a share to a cell, or a DAVIS table's first row.
    pub link: u32,
}

/// The degrees of incidence that a LUT has a polyline for.
pub(crate) const LUT_ANGLES: u32 = 91;
/// A LUT's cell is its number of theta, plus this times its number of phi.
pub(crate) const LUT_THETAS: u32 = 45;
pub(crate) const DAVIS_ANGLES: u32 = 90;

/// A DAVIS table at one degree of incidence.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Record)]
pub(crate) struct DavisRow {
    pub reflectivity: f32,
    /// The first sample, and their number.
    pub reflected: [u32; 2],
    pub transmitted: [u32; 2],
}
