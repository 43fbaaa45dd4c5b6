//! Arithmetic that is written once, for one value or for a vector register of them.

mod lanewise;
pub mod one;

use core::fmt::Debug;
use core::ops::{Add, BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, Div, Mul, Neg, Not, Sub};

pub use lanewise::Lanewise;

use crate::kernel::math;
use crate::kernel::real::Real;

/// A truth value in each lane: `bool`, for a [`Real`].
pub trait Mask:
    Copy
    + Not<Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + BitAndAssign
    + BitOrAssign
{
    /// False in every lane.
    const NONE: Self;
    /// True in every lane.
    const ALL: Self;

    /// Whether any lane is true.
    fn any(self) -> bool;

    /// The same in every lane.
    #[inline(always)]
    fn splat(holds: bool) -> Self {
        if holds { Self::ALL } else { Self::NONE }
    }
}

/// An `i32` in each lane.
pub trait Integer:
    Copy + Debug + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + BitAnd<Output = Self>
{
    /// What comparisons give.
    type Mask;

    /// The same in every lane.
    fn splat(value: i32) -> Self;
    /// The value of one lane.
    fn lane(&self, lane: usize) -> i32;
    /// Changes one lane.
    fn set_lane(&mut self, lane: usize, value: i32);
    /// `yes` where `mask` holds, and `no` elsewhere.
    fn select(mask: Self::Mask, yes: Self, no: Self) -> Self;
    /// `==`.
    fn equals(self, other: Self) -> Self::Mask;
    /// `<`.
    fn below(self, other: Self) -> Self::Mask;
    /// The nearest value from `low` to `high`; `high` if they cross.
    fn within(self, low: Self, high: Self) -> Self;
}

/// A [`Real`] in each of one or more lanes. Every lane has the bits that the `Real` would have.
///
/// Comparisons give a [`Mask`]. A branch becomes [`select`](Self::select) or
/// [`either`](Self::either), and a loop goes on while [`any`](Mask::any) lane needs it. For a `Real`
/// all that compiles to plain branches. Methods without docs of their own are those of [`Real`].
///
/// It has no `+=`, which keeps nalgebra's operators away: they are not always inlined. Vectors have
/// [`Componentwise`](crate::algebra::Componentwise) instead.
#[allow(missing_docs)]
pub trait Number:
    'static
    + Copy
    + Debug
    + PartialEq
    + Neg<Output = Self>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
{
    /// What a lane holds.
    type Scalar: Real;
    /// What comparisons give.
    type Mask: Mask;
    /// Indices and counts, with as many lanes.
    type Integer: Integer<Mask = Self::Mask>;

    /// How many lanes it has.
    const LANES: usize;
    const ZERO: Self;
    const HALF: Self;
    const ONE: Self;
    const TWO: Self;
    const EPSILON: Self;
    const INFINITY: Self;

    /// The same in every lane.
    fn splat(value: Self::Scalar) -> Self;
    /// The value of one lane.
    fn lane(&self, lane: usize) -> Self::Scalar;
    /// Changes one lane.
    fn set_lane(&mut self, lane: usize, value: Self::Scalar);
    /// Four numbers from the four neighbouring values that `record` gives for each lane. That is
    /// several times as fast as setting each lane of each.
    fn transposed(record: impl Fn(usize) -> [Self::Scalar; 4]) -> [Self; 4];
    #[doc(hidden)]
    fn blend(mask: Self::Mask, yes: Self, no: Self) -> Self;

    /// `==`.
    fn equals(self, other: Self) -> Self::Mask;
    /// `<`.
    fn below(self, other: Self) -> Self::Mask;
    /// `<=`.
    fn at_most(self, other: Self) -> Self::Mask;

    fn of_integer(value: Self::Integer) -> Self;
    /// Rounds toward zero. Beyond ±2³⁰ it gives no less than that size, and for NaN nothing positive.
    fn to_integer(self) -> Self::Integer;
    fn abs(self) -> Self;
    fn copysign(self, sign: Self) -> Self;
    fn floor(self) -> Self;
    fn sqrt(self) -> Self;
    fn moderate_recip(self) -> Self;
    fn moderate_sqrt(self) -> Self;
    fn mul_add(self, factor: Self, term: Self) -> Self;
    fn min(self, other: Self) -> Self;
    fn max(self, other: Self) -> Self;
    /// Splits a positive normal value into a factor in [1, 2) and the exponent of 2.
    #[doc(hidden)]
    fn factor_and_exponent(self) -> (Self, Self);
    /// Doubles a value near 1 this whole number of times, and rounds once.
    #[doc(hidden)]
    fn doubled(self, times: Self) -> Self;

    #[inline(always)]
    fn of(value: f64) -> Self {
        Self::splat(Real::of(value))
    }

    /// As [`min`](Self::min) and [`max`](Self::max), in half the instructions on a GPU. Devices
    /// differ in what they make of NaN and of a zero's sign, so neither may matter.
    #[inline(always)]
    fn sorted(self, other: Self) -> [Self; 2] {
        [self.min(other), self.max(other)]
    }

    /// `>`.
    #[inline(always)]
    fn above(self, other: Self) -> Self::Mask {
        other.below(self)
    }

    /// `>=`.
    #[inline(always)]
    fn at_least(self, other: Self) -> Self::Mask {
        other.at_most(self)
    }

    /// `yes` where `mask` holds, and `no` elsewhere.
    #[inline(always)]
    fn select<T: Lanewise<Self>>(mask: Self::Mask, yes: T, no: T) -> T {
        T::select(mask, yes, no)
    }

    /// As [`select`](Self::select), but a side is worked out only if some lane takes it.
    #[inline(always)]
    fn either<T: Lanewise<Self>>(
        mask: Self::Mask,
        yes: impl FnOnce() -> T,
        no: impl FnOnce() -> T,
    ) -> T {
        let first = if mask.any() { Some(yes()) } else { None };
        match first {
            Some(first) if !(!mask).any() => first,
            _ => {
                let second = no();
                if let Some(first) = first { T::select(mask, first, second) } else { second }
            }
        }
    }

    #[inline(always)]
    fn clamp(self, low: Self, high: Self) -> Self {
        self.max(low).min(high)
    }

    #[inline(always)]
    fn atan2(self, x: Self) -> Self {
        math::atan2(self, x)
    }

    #[inline(always)]
    fn ln(self) -> Self {
        math::ln(self)
    }

    #[inline(always)]
    fn exp(self) -> Self {
        math::exp(self)
    }
}

/// [`Number::either`](crate::lanes::Number::either), with both sides inlined.
#[macro_export]
macro_rules! either {
    ($number:ty, $mask:expr, $yes:expr, $no:expr $(,)?) => {
        <$number as $crate::lanes::Number>::either(
            $mask,
            #[inline(always)]
            || $yes,
            #[inline(always)]
            || $no,
        )
    };
}
