//! Normalisations and splines. Events that have the same ones are a class, and share their product.

use navray_core::{DeviceCopy, JaggedView, Record, View};
use navray_splines::Cubic;

/// The numbers that the host derives from each vector, as \[row\]\[vector\].
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct Inputs<'a> {
    pub numbers: View<'a, f64>,
    pub vectors: u32,
}

impl Inputs<'_> {
    #[inline(always)]
    pub fn at(&self, row: u32, vector: u32) -> f64 {
        self.numbers.at(row * self.vectors + vector)
    }
}

/// A spline. A normalisation is the straight line through the origin.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Record)]
pub struct Factor {
    /// The row of the inputs with the distance from the segment's knot. The next has the segment.
    pub row: u32,
    pub first_cubic: u32,
    /// 1 if a negative weight counts as 0.
    pub is_floored: u32,
    pub parameter: u32,
}

#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct Classes<'a> {
    pub factors: JaggedView<'a, Factor>,
    pub cubics: View<'a, Cubic<f64>>,
}

impl Classes<'_> {
    /// A factor's weight, and its derivative by the parameter.
    #[inline(always)]
    pub fn evaluate(&self, factor: Factor, inputs: Inputs<'_>, vector: u32) -> [f64; 2] {
        let (t, segment) = (inputs.at(factor.row, vector), inputs.at(factor.row + 1, vector));
        let cubic = self.cubics.at(factor.first_cubic + segment as u32);
        let (weight, slope) = (cubic.at(t), cubic.slope(t));
        let is_flat = weight < 0.0 || weight == 0.0 && slope < 0.0;
        if factor.is_floored != 0 && is_flat { [0.0; 2] } else { [weight, slope] }
    }

    #[inline(always)]
    pub fn product(&self, class: u32, inputs: Inputs<'_>, vector: u32) -> f64 {
        let (factors, mut product) = (self.factors.row(class), 1.0);
        for place in 0..factors.len() {
            product *= self.evaluate(factors.at(place), inputs, vector)[0];
        }
        product
    }
}
