//! Random directions, each from a direct formula.

use navray_core::Real;
use navray_core::algebra::{Vector3, add_scaled};

/// The unit vector across the unit vector `axis`, at an azimuth of `turns`. The frame is that of
/// Duff et al., "Building an orthonormal basis, revisited" (JCGT, 2017).
#[inline(always)]
pub(crate) fn across<R: Real>(axis: Vector3<R>, turns: R) -> Vector3<R> {
    let (sin, cos) = (R::TWO * R::PI * turns).sin_cos();
    // The reflection that takes the z axis to ±axis, applied to (cos, sin, 0).
    let mirror = Vector3::new(axis.x, axis.y, axis.z + R::ONE.copysign(axis.z));
    let along = cos.mul_add(axis.x, sin * axis.y) * mirror.z.abs().moderate_recip();
    add_scaled(Vector3::new(cos, sin, R::ZERO), -along, mirror)
}

/// The sine of the angle from 0 to π that has this cosine.
#[inline(always)]
pub(crate) fn sine_of<R: Real>(cos: R) -> R {
    (-cos).mul_add(cos, R::ONE).moderate_sqrt()
}

/// The unit vector whose angle to `axis` has this cosine, at an azimuth of `turns`.
#[inline(always)]
pub(crate) fn tilted<R: Real>(axis: Vector3<R>, cos: R, turns: R) -> Vector3<R> {
    add_scaled(axis * cos, sine_of(cos), across(axis, turns))
}

/// A direction that is uniform on the sphere.
#[inline(always)]
pub fn isotropic<R: Real>(u: [R; 2]) -> Vector3<R> {
    let (sin, cos) = (R::TWO * R::PI * u[1]).sin_cos();
    let z = (-R::TWO).mul_add(u[0], R::ONE);
    Vector3::new(sine_of(z) * cos, sine_of(z) * sin, z)
}

/// A direction whose density is its cosine to `axis`, and none on the other side.
#[inline(always)]
pub fn lambertian<R: Real>(axis: Vector3<R>, u: [R; 2]) -> Vector3<R> {
    tilted(axis, u[0].moderate_sqrt(), u[1])
}
