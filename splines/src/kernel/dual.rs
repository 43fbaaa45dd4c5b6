//! Numbers that carry their own derivatives, so that each statistic is written once.

use core::ops::{Add, Div, Mul, Sub};

use navray_core::Real;

/// A value and its derivatives by `N` variables. The value's bits do not depend on `N`.
#[derive(Clone, Copy, Debug)]
pub struct Dual<const N: usize> {
    /// The number itself.
    pub value: f64,
    /// By each variable.
    pub slopes: [f64; N],
}

impl<const N: usize> From<f64> for Dual<N> {
    #[inline(always)]
    fn from(value: f64) -> Self {
        Self { value, slopes: [0.0; N] }
    }
}

impl<const N: usize> Dual<N> {
    /// Variable number `index`; a constant if there are not so many.
    #[inline(always)]
    pub fn variable(value: f64, index: usize) -> Self {
        let mut variable = Self::from(value);
        if index < N {
            variable.slopes[index] = 1.0;
        }
        variable
    }

    /// The chain rule, for a function of `self` and `other` with these partial derivatives.
    #[inline(always)]
    fn chain(mut self, other: Self, value: f64, [by_self, by_other]: [f64; 2]) -> Self {
        for i in 0..N {
            self.slopes[i] = self.slopes[i] * by_self + other.slopes[i] * by_other;
        }
        Self { value, ..self }
    }

    #[inline(always)]
    fn through(self, value: f64, slope: f64) -> Self {
        self.chain(0.0.into(), value, [slope, 0.0])
    }

    /// The square root.
    #[inline(always)]
    pub fn sqrt(self) -> Self {
        let root = Real::sqrt(self.value);
        self.through(root, 0.5 / root)
    }

    /// The natural logarithm.
    #[inline(always)]
    pub fn ln(self) -> Self {
        self.through(Real::ln(self.value), 1.0 / self.value)
    }

    /// ln(1 + x), accurate for small x: Goldberg, "What every computer scientist should know about
    /// floating-point arithmetic", theorem 4.
    #[inline(always)]
    pub fn ln_1p(self) -> Self {
        let (x, sum) = (self.value, 1.0 + self.value);
        let value =
            if sum == 1.0 || sum == f64::INFINITY { x } else { Real::ln(sum) * (x / (sum - 1.0)) };
        self.through(value, 1.0 / sum)
    }
}

macro_rules! impl_operator {
    ($trait:ident, $method:ident, |$a:ident, $b:ident| $slopes:expr) => {
        impl<const N: usize, Other: Into<Self>> $trait<Other> for Dual<N> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Other) -> Self {
                let other: Self = other.into();
                let ($a, $b) = (self.value, other.value);
                self.chain(other, $a.$method($b), $slopes)
            }
        }
    };
}

impl_operator!(Add, add, |a, b| [1.0, 1.0]);
impl_operator!(Sub, sub, |a, b| [1.0, -1.0]);
impl_operator!(Mul, mul, |a, b| [b, a]);
impl_operator!(Div, div, |a, b| [1.0 / b, -(a / b) / b]);
