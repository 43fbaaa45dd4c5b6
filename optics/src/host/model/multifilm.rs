//! Opticks's tables of a photocathode with several films.

use std::sync::Arc;

use super::curve::Curve;

/// The axes of a [`Multifilm`] table. A cosine is the direction times the body's outward normal,
/// so it is -1 for light that comes straight in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MultifilmAxes {
    /// The wavelengths of the first and the last row, in nm: Opticks's `wv_low` and `wv_high`.
    pub wavelengths: [f64; 2],
    /// The cosines of the first and the last column of the whole range: `aoi_low` and `aoi_high`.
    /// Half of the columns end at -1e-6, and the others begin at 1e-6.
    pub cosines: [f64; 2],
    /// The same for the zoomed window: `aoi_sublow` and `aoi_subhigh`.
    pub window: [f64; 2],
    /// The number of wavelengths; 2 or more.
    pub rows: usize,
    /// The number of cosines; even, and 4 or more.
    pub columns: usize,
}

/// A photocathode whose reflection and transmission are tabulated.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Multifilm {
    /// The table's axes.
    pub axes: MultifilmAxes,
    /// Rs, Ts, Rp and Tp, row by row, for the whole range and then for the window.
    pub values: Arc<[[f32; 4]]>,
    /// The share of light that is detected when it comes straight in.
    pub quantum_efficiency: Curve,
}

impl Multifilm {
    /// From the numbers of one type of photomultiplier, which are `table[type]` of Opticks's array.
    pub fn new(axes: MultifilmAxes, values: &[[f32; 4]], quantum_efficiency: Curve) -> Self {
        Self { axes, values: values.into(), quantum_efficiency }
    }
}
