//! A [`Real`] as the number with one lane.

use super::{Integer, Lanewise, Mask, Number};
use crate::kernel::real::Real;

impl Mask for bool {
    const NONE: Self = false;
    const ALL: Self = true;

    #[inline(always)]
    fn any(self) -> bool {
        self
    }
}

/// Defines methods that are always inlined.
macro_rules! inlined {
    ($($method:item)+) => {
        $(#[inline(always)] $method)+
    };
}
pub(crate) use inlined;

impl Integer for i32 {
    type Mask = bool;

    inlined! {
        fn splat(value: i32) -> Self { value }
        fn lane(&self, _: usize) -> i32 { *self }
        fn set_lane(&mut self, _: usize, value: i32) { *self = value; }
        fn select(mask: bool, yes: Self, no: Self) -> Self { if mask { yes } else { no } }
        fn equals(self, other: Self) -> bool { self == other }
        fn below(self, other: Self) -> bool { self < other }
        fn within(self, low: Self, high: Self) -> Self { self.max(low).min(high) }
    }
}

impl<R: Real> Number for R {
    type Scalar = R;
    type Mask = bool;
    type Integer = i32;

    const LANES: usize = 1;
    const ZERO: R = <R as Real>::ZERO;
    const HALF: R = <R as Real>::HALF;
    const ONE: R = <R as Real>::ONE;
    const TWO: R = <R as Real>::TWO;
    const EPSILON: R = <R as Real>::EPSILON;
    const INFINITY: R = <R as Real>::INFINITY;

    inlined! {
        fn splat(value: R) -> R { value }
        fn lane(&self, _: usize) -> R { *self }
        fn set_lane(&mut self, _: usize, value: R) { *self = value; }
        fn transposed(record: impl Fn(usize) -> [R; 4]) -> [R; 4] { record(0) }
        fn blend(mask: bool, yes: R, no: R) -> R { if mask { yes } else { no } }
        fn equals(self, other: R) -> bool { self == other }
        fn below(self, other: R) -> bool { self < other }
        fn at_most(self, other: R) -> bool { self <= other }
        fn of_integer(value: i32) -> R { R::of_i32(value) }
        fn to_integer(self) -> i32 { self.to_i32() }
        fn abs(self) -> R { Real::abs(self) }
        fn copysign(self, sign: R) -> R { Real::copysign(self, sign) }
        fn floor(self) -> R { Real::floor(self) }
        fn sqrt(self) -> R { Real::sqrt(self) }
        fn moderate_recip(self) -> R { Real::moderate_recip(self) }
        fn moderate_sqrt(self) -> R { Real::moderate_sqrt(self) }
        fn mul_add(self, factor: R, term: R) -> R { Real::mul_add(self, factor, term) }
        fn min(self, other: R) -> R { Real::min(self, other) }
        fn max(self, other: R) -> R { Real::max(self, other) }

        #[cfg(target_arch = "nvptx64")]
        fn sorted(self, other: R) -> [R; 2] { self.native_min_max(other) }

        fn factor_and_exponent(self) -> (R, R) {
            let (factor, exponent) = self.split();
            (factor, R::of_i32(exponent))
        }

        fn doubled(self, times: R) -> R {
            let times = times.to_i32();
            self * R::power_of_two(times >> 1) * R::power_of_two(times - (times >> 1))
        }

        fn select<T: Lanewise<R>>(mask: bool, yes: T, no: T) -> T { if mask { yes } else { no } }

        fn either<T: Lanewise<R>>(mask: bool, yes: impl FnOnce() -> T, no: impl FnOnce() -> T) -> T {
            if mask { yes() } else { no() }
        }
    }
}
