//! The complex arithmetic that films need, from [`Real`] alone, so that all devices agree.

use navray_core::Real;

#[derive(Clone, Copy)]
pub(crate) struct Complex<R> {
    pub re: R,
    pub im: R,
}

impl<R: Real> Complex<R> {
    #[inline(always)]
    pub fn real(re: R) -> Self {
        Self { re, im: R::ZERO }
    }

    #[inline(always)]
    pub fn plus(self, other: Self) -> Self {
        Self { re: self.re + other.re, im: self.im + other.im }
    }

    #[inline(always)]
    pub fn minus(self, other: Self) -> Self {
        Self { re: self.re - other.re, im: self.im - other.im }
    }

    #[inline(always)]
    pub fn times(self, other: Self) -> Self {
        Self {
            re: self.re.mul_add(other.re, -(self.im * other.im)),
            im: self.re.mul_add(other.im, self.im * other.re),
        }
    }

    #[inline(always)]
    pub fn over(self, other: Self) -> Self {
        let scale = other.power().moderate_recip();
        self.times(Self { re: other.re * scale, im: -other.im * scale })
    }

    /// The squared magnitude.
    #[inline(always)]
    pub fn power(self) -> R {
        self.re.mul_add(self.re, self.im * self.im)
    }

    /// The root in the first quadrant, of a number that is not below the real axis.
    #[inline(always)]
    pub fn sqrt(self) -> Self {
        let large = (R::HALF * (self.power().moderate_sqrt() + self.re.abs())).moderate_sqrt();
        let small = R::HALF * self.im.abs() * large.moderate_recip();
        if self.re < R::ZERO {
            Self { re: small, im: large }
        } else {
            Self { re: large, im: small }
        }
    }

    /// exp(i `scale` `self`).
    #[inline(always)]
    pub fn phase(self, scale: R) -> Self {
        let ((sin, cos), size) = ((scale * self.re).sin_cos(), (-scale * self.im).exp());
        Self { re: size * cos, im: size * sin }
    }
}
