//! Transcendental functions from IEEE arithmetic alone: an exact range reduction, then a Taylor
//! series with enough terms for the precision.

use core::f64::consts::{FRAC_2_PI, FRAC_PI_2, FRAC_PI_4, LN_2, LOG2_E, SQRT_2};

use crate::kernel::real::{Precision, Real};

/// Access to a float's exponent. Not exported, so it also seals [`Real`].
pub trait Bits: Sized {
    /// 2^`power`, for a power in the normal range.
    fn power_of_two(power: i32) -> Self;
    /// Splits a positive normal value into a factor in [1, 2) and a power of two.
    fn split(self) -> (Self, i32);
}

macro_rules! impl_bits {
    ($real:ident, $bits:ident) => {
        impl Bits for $real {
            #[inline(always)]
            fn power_of_two(power: i32) -> Self {
                Self::from_bits(
                    ((power + Self::MAX_EXP - 1) as $bits) << (Self::MANTISSA_DIGITS - 1),
                )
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

impl_bits!(f32, u32);
impl_bits!(f64, u64);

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
fn pick<R: Real, T>(single: T, double: T) -> T {
    match R::PRECISION {
        Precision::Single => single,
        Precision::Double => double,
    }
}

/// Horner's rule over the first `terms` coefficients.
#[inline(always)]
fn series<R: Real, const N: usize>(x: R, coefficients: [f64; N], terms: usize) -> R {
    let mut sum = R::of(coefficients[terms - 1]);
    for i in 2..terms + 1 {
        sum = sum.mul_add(x, R::of(coefficients[terms - i]));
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
pub fn atan2<R: Real>(y: R, x: R) -> R {
    let steep = y.abs() > x.abs();
    let (small, large) = if steep { (x.abs(), y.abs()) } else { (y.abs(), x.abs()) };
    // Above tan(π/8), measure from the diagonal: atan t = π/4 + atan((t - 1) / (t + 1)).
    let diagonal = small > large * R::of(SQRT_2 - 1.0);
    let (above, below) = if diagonal { (small - large, small + large) } else { (small, large) };
    let t = if below == R::ZERO { above } else { above / below };
    let square = -t * t;
    let mut angle = (t * square).mul_add(series(square, INVERSE_ODDS, pick::<R, _>(8, 20)), t);
    if diagonal {
        angle = angle + R::of(remainder::<R>(FRAC_PI_4, 0.5 * FRAC_PI_2_LOW)) + R::of(FRAC_PI_4);
    }
    if steep {
        angle = R::of(FRAC_PI_2) - angle;
    }
    if x < R::ZERO {
        angle = R::PI - angle;
    }
    angle.copysign(y)
}

#[inline(always)]
pub fn ln<R: Real>(value: R) -> R {
    if !(value > R::ZERO && value < R::INFINITY) {
        return if value == R::ZERO {
            -R::INFINITY
        } else if value > R::ZERO {
            value
        } else {
            R::NAN
        };
    }
    let boost = if value < R::MIN_POSITIVE { 64 } else { 0 };
    let (mut factor, mut power) = (value * R::power_of_two(boost)).split();
    if factor > R::of(SQRT_2) {
        factor *= R::HALF;
        power += 1;
    }
    // ln(1 + f) = 2 atanh s with s = f / (2 + f), arranged around the exact f: 2 s = f - s f.
    let f = factor - R::ONE;
    let s = f / (R::TWO + f);
    let square = s * s;
    let tail = (square + square).mul_add(series(square, INVERSE_ODDS, pick::<R, _>(4, 10)), -f);
    let power = R::of_i32(power - boost);
    let small = power.mul_add(R::of(remainder::<R>(LN_2, LN_2_LOW)), s.mul_add(tail, f));
    power.mul_add(R::of(LN_2), small)
}

#[inline(always)]
pub fn exp<R: Real>(value: R) -> R {
    // Past this the result is 0 or infinite, and the scaling below still says so.
    let limit = R::of(pick::<R, _>(110.0, 750.0));
    let value = limit.min((-limit).max(value));
    let doublings = value.mul_add(R::of(LOG2_E), R::HALF).floor();
    let mut x = doublings.mul_add(R::of(-LN_2), value);
    x = doublings.mul_add(R::of(-remainder::<R>(LN_2, LN_2_LOW)), x);
    let growth =
        x.mul_add(series(x, const { inverse_factorials::<13>(1, 1) }, pick::<R, _>(7, 13)), R::ONE);
    let power = doublings.to_i32();
    growth * R::power_of_two(power / 2) * R::power_of_two(power - power / 2)
}
