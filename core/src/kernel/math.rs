//! Transcendental functions from IEEE arithmetic alone: an exact range reduction, then a Taylor
//! series with enough terms for the precision.

use core::f64::consts::{FRAC_2_PI, FRAC_PI_2, FRAC_PI_4, LN_2, LOG2_E, PI, SQRT_2};

use crate::kernel::lanes::{Mask, Number};
use crate::kernel::real::{Precision, Real};

/// Access to a float's exponent. Not exported, so it also seals [`Real`].
pub trait Bits: Sized {
    /// The range of [`Real::moderate_recip`].
    const MODERATE: [Self; 2];

    /// 2^`power`, for a power in the normal range.
    fn power_of_two(power: i32) -> Self;
    /// Splits a positive normal value into a factor in [1, 2) and a power of two.
    fn split(self) -> (Self, i32);
    /// By the GPU's own instructions.
    #[cfg(target_arch = "nvptx64")]
    fn native_min_max(self, other: Self) -> [Self; 2];
}

macro_rules! impl_bits {
    ($real:ident, $bits:ident, $moderate:expr) => {
        impl Bits for $real {
            const MODERATE: [Self; 2] = $moderate;

            #[inline(always)]
            fn power_of_two(power: i32) -> Self {
                Self::from_bits(
                    ((power + Self::MAX_EXP - 1) as $bits) << (Self::MANTISSA_DIGITS - 1),
                )
            }
            #[cfg(target_arch = "nvptx64")]
            #[inline(always)]
            fn native_min_max(self, other: Self) -> [Self; 2] {
                [$real::min(self, other), $real::max(self, other)]
            }
            #[inline(always)]
            fn split(self) -> (Self, i32) {
                let shift = Self::MANTISSA_DIGITS - 1;
                let fraction = self.to_bits() & ((1 << shift) - 1);
                let power = (self.to_bits() >> shift) as i32 - (Self::MAX_EXP - 1);
                (Self::from_bits(fraction | Self::to_bits(1.0)), power)
            }
        }
    };
}

impl_bits!(f32, u32, [1e-30, 1e30]);
impl_bits!(f64, u64, [1e-300, 1e300]);

/// The first `N` of 1/first!, 1/(first + stride)!, 1/(first + 2 stride)!, ...
const fn inverse_factorials<const N: usize>(first: usize, stride: usize) -> [f64; N] {
    let (mut terms, mut factorial, mut n, mut filled) = ([0.0; N], 1.0, 1, 0);
    while filled < N {
        factorial *= n as f64;
        if n == first + filled * stride {
            terms[filled] = 1.0 / factorial;
            filled += 1;
        }
        n += 1;
    }
    terms
}

/// 1/3, 1/5, 1/7, ...
const INVERSE_ODDS: [f64; 20] = {
    let (mut terms, mut i) = ([0.0; 20], 0);
    while i < terms.len() {
        terms[i] = 1.0 / (2 * i + 3) as f64;
        i += 1;
    }
    terms
};

#[inline(always)]
fn pick<N: Number, T>(single: T, double: T) -> T {
    match N::Scalar::PRECISION {
        Precision::Single => single,
        Precision::Double => double,
    }
}

/// Horner's rule over the first `terms` coefficients.
#[inline(always)]
fn series<N: Number, const LEN: usize>(x: N, coefficients: [f64; LEN], terms: usize) -> N {
    let mut sum = N::of(coefficients[terms - 1]);
    for i in 2..terms + 1 {
        sum = sum.mul_add(x, N::of(coefficients[terms - i]));
    }
    sum
}

/// What is left of `high + low` once `high` is rounded to `R`.
#[inline(always)]
fn remainder<R: Real>(high: f64, low: f64) -> f64 {
    high - R::of(high).to_f64() + low
}

/// π/2 and ln 2 less their nearest `f64`.
const FRAC_PI_2_LOW: f64 = 6.123_233_995_736_766e-17;
const LN_2_LOW: f64 = 2.319_046_813_846_299_6e-17;

#[inline(always)]
pub fn sin_cos<R: Real>(angle: R) -> (R, R) {
    let quarters = angle.mul_add(R::of(FRAC_2_PI), R::HALF).floor();
    let second = remainder::<R>(FRAC_PI_2, FRAC_PI_2_LOW);
    let third = pick::<R, _>(remainder::<R>(second, 0.0), -1.497_384_904_859_169_8e-33);
    let mut x = quarters.mul_add(R::of(-FRAC_PI_2), angle);
    x = quarters.mul_add(R::of(-second), x);
    x = quarters.mul_add(R::of(-third), x);

    let (square, terms) = (-x * x, pick::<R, _>(4, 8));
    let sin =
        (x * square).mul_add(series(square, const { inverse_factorials::<8>(3, 2) }, terms), x);
    let cos =
        square.mul_add(series(square, const { inverse_factorials::<9>(2, 2) }, terms + 1), R::ONE);
    let quadrant = quarters.to_i32();
    let (sin, cos) = if quadrant & 1 == 0 { (sin, cos) } else { (cos, -sin) };
    if quadrant & 2 == 0 { (sin, cos) } else { (-sin, -cos) }
}

#[inline(always)]
pub fn atan2<N: Number>(y: N, x: N) -> N {
    let steep = y.abs().above(x.abs());
    let [small, large] = N::select(steep, [x.abs(), y.abs()], [y.abs(), x.abs()]);
    // Above tan(π/8), measure from the diagonal: atan t = π/4 + atan((t - 1) / (t + 1)).
    let diagonal = small.above(large * N::of(SQRT_2 - 1.0));
    let [above, below] = N::select(diagonal, [small - large, small + large], [small, large]);
    let t = N::select(below.equals(N::ZERO), above, above / below);
    let square = -t * t;
    let mut angle = (t * square).mul_add(series(square, INVERSE_ODDS, pick::<N, _>(8, 20)), t);
    let rest = N::of(remainder::<N::Scalar>(FRAC_PI_4, 0.5 * FRAC_PI_2_LOW));
    angle = N::select(diagonal, angle + rest + N::of(FRAC_PI_4), angle);
    angle = N::select(steep, N::of(FRAC_PI_2) - angle, angle);
    N::select(x.below(N::ZERO), N::of(PI) - angle, angle).copysign(y)
}

#[inline(always)]
pub fn ln<N: Number>(value: N) -> N {
    let positive = value.above(N::ZERO);
    let special = N::select(positive, value, N::splat(N::Scalar::NAN));
    let special = N::select(value.equals(N::ZERO), -N::INFINITY, special);
    let ordinary = positive & value.below(N::INFINITY);
    if !ordinary.any() {
        return special;
    }
    let tiny = value.below(N::splat(N::Scalar::MIN_POSITIVE));
    let [boost, boosted] =
        N::select(tiny, [N::of(64.0), value * N::of((1u128 << 64) as f64)], [N::ZERO, value]);
    let (factor, power) = boosted.factor_and_exponent();
    let [factor, power] =
        N::select(factor.above(N::of(SQRT_2)), [factor * N::HALF, power + N::ONE], [factor, power]);
    // ln(1 + f) = 2 atanh s with s = f / (2 + f), arranged around the exact f: 2 s = f - s f.
    let f = factor - N::ONE;
    let s = f / (N::TWO + f);
    let square = s * s;
    let tail = (square + square).mul_add(series(square, INVERSE_ODDS, pick::<N, _>(4, 10)), -f);
    let power = power - boost;
    let small = power.mul_add(N::of(remainder::<N::Scalar>(LN_2, LN_2_LOW)), s.mul_add(tail, f));
    N::select(ordinary, power.mul_add(N::of(LN_2), small), special)
}

#[inline(always)]
pub fn exp<N: Number>(value: N) -> N {
    // Past this the result is 0 or infinite, and the scaling below still says so.
    let limit = N::of(pick::<N, _>(110.0, 750.0));
    let value = limit.min((-limit).max(value));
    let doublings = value.mul_add(N::of(LOG2_E), N::HALF).floor();
    let mut x = doublings.mul_add(N::of(-LN_2), value);
    x = doublings.mul_add(N::of(-remainder::<N::Scalar>(LN_2, LN_2_LOW)), x);
    x.mul_add(series(x, const { inverse_factorials::<13>(1, 1) }, pick::<N, _>(7, 13)), N::ONE)
        .doubled(doublings)
}
