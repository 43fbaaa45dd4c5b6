//! nalgebra's vectors and matrices, with the products that kernels use.
//!
//! rustc never fuses a multiply and an add, and nalgebra's norms are not reproducible, so hot code
//! calls these functions. Sums, differences and scalings are nalgebra's own operators, or for any
//! [`Number`] those of [`Componentwise`].

pub use nalgebra::{Matrix2, Matrix3, Matrix6, SMatrix, SVector, Vector2, Vector3, Vector6};

use crate::kernel::lanes::Number;
use crate::kernel::real::Real;

/// `+`, `-` and `*` for vectors of any [`Number`], and sure to be inlined.
pub trait Componentwise<N>: Sized {
    /// The sum.
    fn plus(self, other: Self) -> Self;
    /// The difference.
    fn minus(self, other: Self) -> Self;
    /// The multiple.
    fn times(self, factor: N) -> Self;
}

impl<N: Number> Componentwise<N> for Vector3<N> {
    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y, self.z + other.z)
    }

    #[inline(always)]
    fn minus(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y, self.z - other.z)
    }

    #[inline(always)]
    fn times(self, factor: N) -> Self {
        Self::new(self.x * factor, self.y * factor, self.z * factor)
    }
}

/// The scalar product.
#[inline(always)]
pub fn dot<N: Number>(a: Vector3<N>, b: Vector3<N>) -> N {
    a.z.mul_add(b.z, a.y.mul_add(b.y, a.x * b.x))
}

/// The vector product.
#[inline(always)]
pub fn cross<N: Number>(a: Vector3<N>, b: Vector3<N>) -> Vector3<N> {
    Vector3::new(
        a.y.mul_add(b.z, -(a.z * b.y)),
        a.z.mul_add(b.x, -(a.x * b.z)),
        a.x.mul_add(b.y, -(a.y * b.x)),
    )
}

/// `base + factor * step`.
#[inline(always)]
pub fn add_scaled<N: Number>(base: Vector3<N>, factor: N, step: Vector3<N>) -> Vector3<N> {
    Vector3::new(
        factor.mul_add(step.x, base.x),
        factor.mul_add(step.y, base.y),
        factor.mul_add(step.z, base.z),
    )
}

/// The length.
#[inline(always)]
pub fn norm<N: Number>(vector: Vector3<N>) -> N {
    dot(vector, vector).sqrt()
}

/// The sum of the components' magnitudes: a cheap upper bound on the length.
#[inline(always)]
pub fn norm_l1<N: Number>(vector: Vector3<N>) -> N {
    vector.x.abs() + vector.y.abs() + vector.z.abs()
}

/// The squared distance from the z axis.
#[inline(always)]
pub fn perp_squared<N: Number>(vector: Vector3<N>) -> N {
    vector.x.mul_add(vector.x, vector.y * vector.y)
}

/// The distance from the z axis.
#[inline(always)]
pub fn perp<N: Number>(vector: Vector3<N>) -> N {
    perp_squared(vector).sqrt()
}

/// The vector scaled to length 1; not finite for a zero vector.
#[inline(always)]
pub fn unit<N: Number>(vector: Vector3<N>) -> Vector3<N> {
    vector.times(N::ONE / norm(vector))
}

/// The unit vector with azimuth `phi` and polar angle `theta`.
#[inline(always)]
pub fn direction<R: Real>(phi: R, theta: R) -> Vector3<R> {
    let ((sin_phi, cos_phi), (sin_theta, cos_theta)) = (phi.sin_cos(), theta.sin_cos());
    Vector3::new(sin_theta * cos_phi, sin_theta * sin_phi, cos_theta)
}

/// The same vector in another precision.
#[inline(always)]
pub fn cast<R: Real, S: Real>(vector: Vector3<R>) -> Vector3<S> {
    Vector3::new(S::of(vector.x.to_f64()), S::of(vector.y.to_f64()), S::of(vector.z.to_f64()))
}

/// The matrix product.
#[inline(always)]
pub fn product<R: Real, const ROWS: usize, const INNER: usize, const COLUMNS: usize>(
    left: &SMatrix<R, ROWS, INNER>,
    right: &SMatrix<R, INNER, COLUMNS>,
) -> SMatrix<R, ROWS, COLUMNS> {
    let mut result = SMatrix::<R, ROWS, COLUMNS>::from([[R::ZERO; ROWS]; COLUMNS]);
    for column in 0..COLUMNS {
        for k in 0..INNER {
            for row in 0..ROWS {
                let sum = &mut result.data.0[column][row];
                *sum = left.data.0[k][row].mul_add(right.data.0[column][k], *sum);
            }
        }
    }
    result
}

/// `map * symmetric * mapᵀ`, as a covariance changes under a linear map. It is exactly symmetric.
#[inline(always)]
pub fn similarity<R: Real, const ROWS: usize, const INNER: usize>(
    map: &SMatrix<R, ROWS, INNER>,
    symmetric: &SMatrix<R, INNER, INNER>,
) -> SMatrix<R, ROWS, ROWS> {
    let mut result = product(&product(map, symmetric), &map.transpose());
    for column in 0..ROWS {
        for row in 0..column {
            result.data.0[row][column] = result.data.0[column][row];
        }
    }
    result
}

/// The X of `symmetric * X = right`, or `None` unless `symmetric` is finite and positive definite.
/// It reads the lower triangle and factors it as L D Lᵀ, so the rows' units do not matter.
#[inline(always)]
pub fn solve_definite<R: Real, const SIZE: usize, const COLUMNS: usize>(
    symmetric: &SMatrix<R, SIZE, SIZE>,
    right: &SMatrix<R, SIZE, COLUMNS>,
) -> Option<SMatrix<R, SIZE, COLUMNS>> {
    // Column k becomes that of L below the diagonal, and 1/D on it.
    let (mut factors, mut definite) = (symmetric.data.0, true);
    for k in 0..SIZE {
        let pivot = factors[k][k];
        definite &= pivot >= R::MIN_POSITIVE && pivot.is_finite();
        factors[k][k] = R::ONE / pivot;
        for column in k + 1..SIZE {
            let ratio = factors[k][column] * factors[k][k];
            for row in column..SIZE {
                factors[column][row] = (-ratio).mul_add(factors[k][row], factors[column][row]);
            }
            factors[k][column] = ratio;
        }
    }
    let mut solution = *right;
    for x in &mut solution.data.0 {
        for k in 0..SIZE {
            for row in k + 1..SIZE {
                x[row] = (-factors[k][row]).mul_add(x[k], x[row]);
            }
        }
        for k in (0..SIZE).rev() {
            x[k] *= factors[k][k];
            for row in k + 1..SIZE {
                x[k] = (-factors[k][row]).mul_add(x[row], x[k]);
            }
        }
    }
    definite.then_some(solution)
}
