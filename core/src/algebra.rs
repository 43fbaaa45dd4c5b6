//! nalgebra's vectors and matrices, with the products that kernels use.
//!
//! rustc never fuses a multiply and an add, and nalgebra's norms are not reproducible, so hot code
//! calls these functions. Sums, differences and scalings are nalgebra's own operators.

pub use nalgebra::{Matrix2, Matrix3, Matrix6, SMatrix, SVector, Vector2, Vector3, Vector6};

use crate::Real;

/// The scalar product.
#[inline(always)]
pub fn dot<R: Real>(a: Vector3<R>, b: Vector3<R>) -> R {
    a.z.mul_add(b.z, a.y.mul_add(b.y, a.x * b.x))
}

/// The vector product.
#[inline(always)]
pub fn cross<R: Real>(a: Vector3<R>, b: Vector3<R>) -> Vector3<R> {
    Vector3::new(
        a.y.mul_add(b.z, -(a.z * b.y)),
        a.z.mul_add(b.x, -(a.x * b.z)),
        a.x.mul_add(b.y, -(a.y * b.x)),
    )
}

/// `base + factor * step`.
#[inline(always)]
pub fn add_scaled<R: Real>(base: Vector3<R>, factor: R, step: Vector3<R>) -> Vector3<R> {
    Vector3::new(
        factor.mul_add(step.x, base.x),
        factor.mul_add(step.y, base.y),
        factor.mul_add(step.z, base.z),
    )
}

/// The length.
#[inline(always)]
pub fn norm<R: Real>(vector: Vector3<R>) -> R {
    dot(vector, vector).sqrt()
}

/// The sum of the components' magnitudes: a cheap upper bound on the length.
#[inline(always)]
pub fn norm_l1<R: Real>(vector: Vector3<R>) -> R {
    vector.x.abs() + vector.y.abs() + vector.z.abs()
}

/// The squared distance from the z axis.
#[inline(always)]
pub fn perp_squared<R: Real>(vector: Vector3<R>) -> R {
    vector.x.mul_add(vector.x, vector.y * vector.y)
}

/// The distance from the z axis.
#[inline(always)]
pub fn perp<R: Real>(vector: Vector3<R>) -> R {
    perp_squared(vector).sqrt()
}

/// The vector scaled to length 1; not finite for a zero vector.
#[inline(always)]
pub fn unit<R: Real>(vector: Vector3<R>) -> Vector3<R> {
    vector * (R::ONE / norm(vector))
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
