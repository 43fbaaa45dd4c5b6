//! Shorter GPU code for some of [`Real`](crate::Real)'s functions, with the CPU's results.

/// One instruction from one register to another.
macro_rules! instruction {
    ($name:literal, $class:ident, $value:expr) => {{
        let result;
        // SAFETY: this only computes on registers.
        unsafe {
            core::arch::asm!(concat!($name, " {}, {};"), out(reg32) result, in($class) $value.to_bits(), options(pure, nomem, nostack));
        }
        result
    }};
}

pub mod f32 {
    use crate::kernel::real::Real;

    /// `as` guards the conversion with three comparisons, but the GPU's own saturates already.
    #[inline(always)]
    pub fn to_i32(value: f32) -> i32 {
        instruction!("cvt.rzi.s32.f32", reg32, value)
    }

    /// One Newton step makes the hardware's estimate correctly rounded. The full division adds a
    /// branch for the extremes of the range.
    #[inline(always)]
    pub fn moderate_recip(value: f32) -> f32 {
        let estimate = f32::from_bits(instruction!("rcp.approx.ftz.f32", reg32, value));
        Real::mul_add(estimate, -Real::mul_add(estimate, value, -1.0), estimate)
    }

    /// As for the reciprocal.
    #[inline(always)]
    pub fn moderate_sqrt(value: f32) -> f32 {
        let inverse = f32::from_bits(instruction!("rsqrt.approx.ftz.f32", reg32, value));
        let estimate = value * inverse;
        Real::mul_add(Real::mul_add(-estimate, estimate, value), 0.5 * inverse, estimate)
    }
}

pub mod f64 {
    #[inline(always)]
    pub fn to_i32(value: f64) -> i32 {
        let whole = instruction!("cvt.rzi.s32.f64", reg64, value);
        // From `f64`, unlike `f32`, the instruction turns NaN into `i32::MIN`.
        if value.is_nan() { 0 } else { whole }
    }

    #[inline(always)]
    pub fn moderate_recip(value: f64) -> f64 {
        1.0 / value
    }

    #[inline(always)]
    pub fn moderate_sqrt(value: f64) -> f64 {
        crate::kernel::real::Real::sqrt(value)
    }
}
