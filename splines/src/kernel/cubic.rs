//! One segment of a spline.

use navray_core::{Real, Record};

/// The polynomial y + b t + c t² + d t³, where t is the distance from the segment's first knot.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, PartialEq, Record)]
pub struct Cubic<R> {
    /// The value at the knot.
    pub y: R,
    /// The slope at the knot.
    pub b: R,
    /// The coefficient of t².
    pub c: R,
    /// The coefficient of t³.
    pub d: R,
}

impl<R: Real> Cubic<R> {
    /// The straight line with this value and slope at t = 0.
    #[inline(always)]
    pub fn line(y: R, slope: R) -> Self {
        Self { y, b: slope, c: R::ZERO, d: R::ZERO }
    }

    /// The value at `t`.
    #[inline(always)]
    pub fn at(self, t: R) -> R {
        self.d.mul_add(t, self.c).mul_add(t, self.b).mul_add(t, self.y)
    }

    /// The derivative at `t`.
    #[inline(always)]
    pub fn slope(self, t: R) -> R {
        self.d.mul_add(R::of(1.5) * t, self.c).mul_add(t + t, self.b)
    }

    /// The nearest polynomial in another precision.
    #[inline(always)]
    pub fn cast<S: Real>(self) -> Cubic<S> {
        let cast = |coefficient: R| S::of(coefficient.to_f64());
        Cubic { y: cast(self.y), b: cast(self.b), c: cast(self.c), d: cast(self.d) }
    }

    /// Whether no coefficient is infinite or NaN.
    pub fn is_finite(self) -> bool {
        self.y.is_finite() && self.b.is_finite() && self.c.is_finite() && self.d.is_finite()
    }
}
