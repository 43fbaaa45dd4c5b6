//! Axes across a direction, and the `f32` fields of recipes in any precision.

use navray_core::Real;
use navray_core::algebra::{Vector3, add_scaled, perp};

use crate::kernel::process::directions::sine_of;

/// A right-handed frame whose z axis is a given direction. Its other axes are those of rising polar
/// angle and azimuth there, the convention of Geant4 and Opticks.
#[derive(Clone, Copy)]
pub(crate) struct Frame<R: Real> {
    pub x: Vector3<R>,
    pub y: Vector3<R>,
    pub z: Vector3<R>,
}

impl<R: Real> Frame<R> {
    /// `z` is a unit vector.
    #[inline(always)]
    pub fn along(z: Vector3<R>) -> Self {
        let sin_theta = perp(z);
        // Below this, the squares in `perp` have lost digits.
        let polar = sin_theta < R::of(1e-15);
        let inverse = sin_theta.moderate_recip();
        let (cos_phi, sin_phi) =
            if polar { (R::ONE, R::ZERO) } else { (z.x * inverse, z.y * inverse) };
        Self {
            x: Vector3::new(z.z * cos_phi, z.z * sin_phi, -sin_theta),
            y: Vector3::new(-sin_phi, cos_phi, R::ZERO),
            z,
        }
    }

    /// The unit vector across z, this many turns from x.
    #[inline(always)]
    pub fn across(&self, turns: R) -> Vector3<R> {
        let (sin, cos) = (R::TWO * R::PI * turns).sin_cos();
        add_scaled(self.x * cos, sin, self.y)
    }

    /// The unit vector with this cosine to z, and this azimuth in turns.
    #[inline(always)]
    pub fn tilted(&self, cos: R, turns: R) -> Vector3<R> {
        add_scaled(self.z * cos, sine_of(cos), self.across(turns))
    }
}

/// The value at `fraction` of the way through a range.
#[inline(always)]
pub(crate) fn within<R: Real>([low, high]: [f32; 2], fraction: R) -> R {
    fraction.mul_add(widen::<R>(high) - widen(low), widen(low))
}

#[inline(always)]
pub(crate) fn widen<R: Real>(value: f32) -> R {
    R::of(value.to_f64())
}

#[inline(always)]
pub(crate) fn vector<R: Real>([x, y, z]: [f32; 3]) -> Vector3<R> {
    Vector3::new(widen(x), widen(y), widen(z))
}
