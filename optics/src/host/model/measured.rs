//! Geant4's measured surfaces. [`files`](crate::files) reads their tables from its data set.

use std::sync::Arc;

use super::curve::Curve;
use crate::kernel::tables::records::DavisRow;

/// The LUT model: Janecek and Moses's measurements of wrapped crystals. What it neither reflects
/// nor lets straight through is absorbed.
#[derive(Clone, Debug, PartialEq)]
pub struct Lut {
    /// Where reflected light goes.
    pub table: Arc<LutTable>,
    /// The share that is reflected.
    pub reflectivity: Curve,
    /// The share that goes straight through.
    pub transmittance: Curve,
    /// The share of absorbed photons that are detected.
    pub efficiency: Curve,
}

/// The directions of reflected light, for each degree of incidence from 0 to 90.
#[derive(Clone, Debug, PartialEq)]
pub struct LutTable {
    /// Each cell's number, as kernels read it, and its share of the light; none has a share of 0.
    pub(crate) rows: Vec<Vec<(u32, f64)>>,
}

/// The DAVIS model: Roncali and Cherry's light traced over scanned faces. The table has the
/// reflectivity too, so the materials' indices play no part.
#[derive(Clone, Debug, PartialEq)]
pub struct Davis {
    /// What it does at each angle.
    pub table: Arc<DavisTable>,
    /// Where it is above 0, what would cross is absorbed instead, and this share of it is detected.
    pub efficiency: Curve,
}

/// For each degree of incidence from 0 to 89, a reflectivity and samples of the light that leaves.
#[derive(Clone, Debug, PartialEq)]
pub struct DavisTable {
    pub(crate) rows: Vec<DavisRow>,
    /// The azimuth from the plane of incidence and the angle from the normal, in radians.
    pub(crate) samples: Vec<[f32; 2]>,
}
