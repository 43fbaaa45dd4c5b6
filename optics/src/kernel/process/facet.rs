//! The normals of a rough surface's facets. Only facets that face the light are drawn.

use navray_core::algebra::{Vector3, add_scaled, dot};
use navray_core::{Random, Real};

use super::directions::{across, isotropic};
use super::wave::scaled_to_one;

/// A try succeeds one time in four at the least, so all fail less than once in 10^12.
const TRIES: u32 = 100;

/// A facet of Geant4's unified model. Its tilt α, up to a right angle, has the density
/// exp(-α²/2σ²) min(sin α, 4σ).
#[inline(always)]
pub fn facet_of_sigma_alpha<R: Real>(
    normal: Vector3<R>,
    direction: Vector3<R>,
    sigma_alpha: R,
    random: &mut Random,
) -> Vector3<R> {
    if !(sigma_alpha > R::ZERO) {
        return normal;
    }
    // Beyond this width the Gaussian is flat within 0.2%, and `f32` loses its slope.
    let sigma = sigma_alpha.min(R::of(30.0));
    let right_angle = R::HALF * R::PI * sigma.moderate_recip();
    let reach = R::ONE - (-R::HALF * right_angle * right_angle).exp();
    for _ in 0..TRIES {
        // Drawn from the density α exp(-α²/2σ²), which is nearly right already.
        let [size, keep, turns, _] = random.uniform_four::<R>();
        let alpha = sigma * (-R::TWO * (-reach).mul_add(size, R::ONE).ln()).moderate_sqrt();
        let (sin, cos) = alpha.sin_cos();
        let facet = add_scaled(normal * cos, sin, across(normal, turns));
        if keep * alpha <= sin.min(R::of(4.0) * sigma) && dot(direction, facet) > R::ZERO {
            return facet;
        }
    }
    normal
}

/// A facet of Geant4's glisur model: the normal plus a point in a ball of radius 1 - `polish`.
#[inline(always)]
pub fn facet_of_polish<R: Real>(
    normal: Vector3<R>,
    direction: Vector3<R>,
    polish: R,
    random: &mut Random,
) -> Vector3<R> {
    if !(polish < R::ONE) {
        return normal;
    }
    for _ in 0..TRIES {
        let [volume, height, turns, _] = random.uniform_four::<R>();
        let radius = (R::ONE - polish) * (volume.ln() * R::of(1.0 / 3.0)).exp();
        let facet = add_scaled(normal, radius, isotropic([height, turns]));
        if dot(direction, facet) > R::ZERO {
            return scaled_to_one(facet);
        }
    }
    normal
}
