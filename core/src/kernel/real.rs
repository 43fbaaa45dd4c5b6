//! The scalar trait, over `f32` and `f64`.

use core::fmt::{Debug, Display};
use core::ops::Neg;

use bytemuck::Pod;

#[cfg(feature = "std")]
use crate::host::wide::HasVectors;
use crate::kernel::math;
#[cfg(not(feature = "std"))]
use crate::kernel::math::Bits as HasVectors;
use crate::kernel::traits::DeviceCopy;

/// Which of the two scalars a [`Real`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    /// `f32`.
    Single,
    /// `f64`.
    Double,
}

/// `f32` or `f64`, with maths that gives the same bits on every CPU and GPU.
///
/// Everything here is built from IEEE 754 addition, multiplication, division, square root and
/// fused multiply-add. On a concrete `f64`, `x.ln()` is the platform's function: write
/// `Real::ln(x)` there if the bits matter.
pub trait Real:
    math::Bits
    + HasVectors
    + Pod
    + DeviceCopy
    + Default
    + Debug
    + Display
    + PartialOrd
    + Neg<Output = Self>
    + num_traits::NumAssign
{
    /// Which scalar this is.
    const PRECISION: Precision;
    /// 0.
    const ZERO: Self;
    /// 1/2.
    const HALF: Self;
    /// 1.
    const ONE: Self;
    /// 2.
    const TWO: Self;
    /// Half a turn, in radians.
    const PI: Self;
    /// The gap between 1 and the next larger value.
    const EPSILON: Self;
    /// The smallest positive value with full precision.
    const MIN_POSITIVE: Self;
    /// Positive infinity.
    const INFINITY: Self;
    /// The one NaN that outputs hold.
    const NAN: Self;

    /// The nearest value to `value`; free for a constant.
    fn of(value: f64) -> Self;
    /// The nearest value to `value`.
    fn of_i32(value: i32) -> Self;
    /// The same value, exactly.
    fn to_f64(self) -> f64;
    /// Rounds toward zero and saturates; NaN gives 0.
    fn to_i32(self) -> i32;
    /// The magnitude.
    fn abs(self) -> Self;
    /// This magnitude with the sign of `sign`.
    fn copysign(self, sign: Self) -> Self;
    /// The largest whole number that is not above this value.
    fn floor(self) -> Self;
    /// The square root, correctly rounded.
    fn sqrt(self) -> Self;
    /// The reciprocal, correctly rounded, once the magnitude is brought within 1e±30 (1e±300 in
    /// `f64`); zero and NaN count as the least positive value. On a GPU it takes no branch.
    fn moderate_recip(self) -> Self;
    /// The square root, correctly rounded, once the value is brought within the same range.
    fn moderate_sqrt(self) -> Self;
    /// `self * factor + term`, rounded once.
    fn mul_add(self, factor: Self, term: Self) -> Self;

    /// The smaller of the two; `other` if either is NaN.
    #[inline(always)]
    fn min(self, other: Self) -> Self {
        if self < other { self } else { other }
    }

    /// The larger of the two; `other` if either is NaN.
    #[inline(always)]
    fn max(self, other: Self) -> Self {
        if self > other { self } else { other }
    }

    /// The nearest value from `low` to `high`; `low` for NaN.
    #[inline(always)]
    fn clamp(self, low: Self, high: Self) -> Self {
        self.max(low).min(high)
    }

    /// Whether this is neither infinite nor NaN.
    #[inline(always)]
    fn is_finite(self) -> bool {
        self.abs() < Self::INFINITY
    }

    /// Replaces any NaN by [`Real::NAN`]: processors differ in which one they produce.
    #[inline(always)]
    fn canonical(self) -> Self {
        if self.abs() <= Self::INFINITY { self } else { Self::NAN }
    }

    /// Sine and cosine, within 2 ulps for magnitudes below 10^4 in `f32` and 10^9 in `f64`.
    #[inline(always)]
    fn sin_cos(self) -> (Self, Self) {
        math::sin_cos(self)
    }

    /// The angle of the point (`x`, `self`), from -π to π, within 3 ulps; 0 at the origin.
    #[inline(always)]
    fn atan2(self, x: Self) -> Self {
        math::atan2(self, x)
    }

    /// The angle with this cosine, from 0 to π, within 4 ulps.
    #[inline(always)]
    fn acos(self) -> Self {
        ((Self::ONE - self) * (Self::ONE + self)).sqrt().atan2(self)
    }

    /// The natural logarithm, within 2 ulps.
    #[inline(always)]
    fn ln(self) -> Self {
        math::ln(self)
    }

    /// The exponential, within 2 ulps.
    #[inline(always)]
    fn exp(self) -> Self {
        math::exp(self)
    }
}

/// Calls a correctly rounded primitive wherever this build finds it.
macro_rules! primitive {
    ($real:ident, $name:ident, $libm:ident, $($argument:expr),+) => {{
        #[cfg(target_arch = "nvptx64")]
        let result = core::$real::math::$name($($argument),+);
        #[cfg(feature = "std")]
        let result = $real::$name($($argument),+);
        #[cfg(not(any(target_arch = "nvptx64", feature = "std")))]
        let result = libm::Libm::<$real>::$libm($($argument),+);
        result
    }};
}

/// The GPU's own form of a function, or else the plain one.
macro_rules! on_gpu_or {
    ($real:ident, $name:ident, $value:expr, |$argument:ident| $plain:expr) => {{
        let $argument: $real = $value;
        #[cfg(target_arch = "nvptx64")]
        let result = crate::kernel::gpu_math::$real::$name($argument);
        #[cfg(not(target_arch = "nvptx64"))]
        let result = $plain;
        result
    }};
}

macro_rules! impl_real {
    ($real:ident, $precision:ident) => {
        impl Real for $real {
            const PRECISION: Precision = Precision::$precision;
            const ZERO: Self = 0.0;
            const HALF: Self = 0.5;
            const ONE: Self = 1.0;
            const TWO: Self = 2.0;
            const PI: Self = core::$real::consts::PI;
            const EPSILON: Self = $real::EPSILON;
            const MIN_POSITIVE: Self = $real::MIN_POSITIVE;
            const INFINITY: Self = $real::INFINITY;
            const NAN: Self = $real::NAN;

            #[inline(always)]
            fn of(value: f64) -> Self {
                value as $real
            }
            #[inline(always)]
            fn of_i32(value: i32) -> Self {
                value as $real
            }
            #[inline(always)]
            fn to_f64(self) -> f64 {
                self as f64
            }
            #[inline(always)]
            fn to_i32(self) -> i32 {
                on_gpu_or!($real, to_i32, self, |value| value as i32)
            }
            #[inline(always)]
            fn abs(self) -> Self {
                $real::abs(self)
            }
            #[inline(always)]
            fn copysign(self, sign: Self) -> Self {
                $real::copysign(self, sign)
            }
            #[inline(always)]
            fn floor(self) -> Self {
                primitive!($real, floor, floor, self)
            }
            #[inline(always)]
            fn sqrt(self) -> Self {
                primitive!($real, sqrt, sqrt, self)
            }
            #[inline(always)]
            fn moderate_recip(self) -> Self {
                let [least, most] = <Self as math::Bits>::MODERATE;
                let size = Real::clamp($real::abs(self), least, most);
                let moderate = if self < 0.0 { -size } else { size };
                on_gpu_or!($real, moderate_recip, moderate, |value| 1.0 / value)
            }
            #[inline(always)]
            fn moderate_sqrt(self) -> Self {
                let [least, most] = <Self as math::Bits>::MODERATE;
                on_gpu_or!($real, moderate_sqrt, Real::clamp(self, least, most), |value| {
                    Real::sqrt(value)
                })
            }
            #[inline(always)]
            fn mul_add(self, factor: Self, term: Self) -> Self {
                primitive!($real, mul_add, fma, self, factor, term)
            }
        }
    };
}

impl_real!(f32, Single);
impl_real!(f64, Double);
