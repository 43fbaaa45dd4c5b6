//! Reflection and refraction between two dielectrics.

use navray_core::Real;
use navray_core::algebra::{Vector3, add_scaled, cross, dot};

use super::wave::{Wave, scaled_to_one};

/// Below this squared sine there is no plane of incidence, as in Geant4.
const HEAD_ON: f64 = 2e-9;

/// Light that meets a plane, split into its s and p parts.
#[derive(Clone, Copy, Debug)]
pub struct Incidence<R: Real> {
    direction: Vector3<R>,
    normal: Vector3<R>,
    /// The unit vector across the plane of incidence; head on, the polarisation.
    across: Vector3<R>,
    cos: R,
    s: R,
    p: R,
}

impl<R: Real> Incidence<R> {
    /// That of `wave` on the plane with the unit vector `normal`.
    #[inline(always)]
    pub fn new(wave: Wave<R>, normal: Vector3<R>) -> Self {
        let Wave { direction, polarisation } = wave;
        // The difference keeps the product's digits when the two are nearly parallel.
        let across = cross(normal, direction - normal);
        let oblique = dot(across, across) > R::of(HEAD_ON);
        let across = if oblique { scaled_to_one(across) } else { polarisation };
        let s = dot(polarisation, across);
        let rest = add_scaled(polarisation, -s, across);
        let p = dot(rest, rest).moderate_sqrt().copysign(dot(polarisation, normal));
        Self { direction, normal, across, cos: dot(direction, normal).max(R::EPSILON), s, p }
    }

    /// The cosine of the angle of incidence.
    #[inline(always)]
    pub fn cos(&self) -> R {
        self.cos
    }

    /// The share of the power that is polarised across the plane of incidence.
    #[inline(always)]
    pub(crate) fn s_share(&self) -> R {
        (self.s * self.s).min(R::ONE)
    }

    /// The same light as pure s if `u` is below that share, and otherwise as pure p.
    #[inline(always)]
    pub(crate) fn collapsed(self, u: R) -> Self {
        let s = if u < self.s * self.s { R::ONE } else { R::ZERO };
        Self { s, p: R::ONE - s, ..self }
    }

    /// Light along `direction` with these amounts of s and p.
    #[inline(always)]
    pub(crate) fn wave(&self, direction: Vector3<R>, [s, p]: [R; 2]) -> Wave<R> {
        let polarisation = add_scaled(self.across * s, p, cross(direction, self.across));
        // Both amounts vanish only where a table makes light reflect that a bare boundary would not.
        let some = dot(polarisation, polarisation) > R::of(1e-24);
        Wave {
            direction,
            polarisation: if some { scaled_to_one(polarisation) } else { self.across },
        }
    }
}

/// What a smooth boundary does to light, by Fresnel's equations.
#[derive(Clone, Copy, Debug)]
pub struct Fresnel<R: Real> {
    incidence: Incidence<R>,
    /// The near index over the far one.
    ratio: R,
    /// How much of the normal refraction adds to the direction times `ratio`.
    bend: R,
    /// The reflected amplitudes of s and p.
    amplitudes: [R; 2],
    total: bool,
}

impl<R: Real> Fresnel<R> {
    /// For light that goes from the refractive index `near` into `far`.
    #[inline(always)]
    pub fn new(mut incidence: Incidence<R>, near: R, far: R) -> Self {
        // Each index times its cosine, which are exactly equal for equal indices.
        let before = near * incidence.cos;
        let squared = (far - near).mul_add(far + near, before * before);
        let (after, total) = (squared.moderate_sqrt(), squared <= R::ZERO);
        let (p_before, p_after) = (far * far * before, near * near * after);
        let mut amplitudes = [
            (before - after) * (before + after).moderate_recip(),
            (p_before - p_after) * (p_before + p_after).moderate_recip(),
        ];
        if total {
            amplitudes = [-R::ONE, R::ONE];
        } else {
            // Geant4 and Opticks drop the sign of the p part here, and their results show it.
            incidence.p = incidence.p.abs();
        }
        let per_far = far.moderate_recip();
        Self {
            incidence,
            ratio: near * per_far,
            bend: (after - before) * per_far,
            amplitudes,
            total,
        }
    }

    /// Whether no light can cross.
    #[inline(always)]
    pub(crate) fn is_total(&self) -> bool {
        self.total
    }

    /// The probability of reflection.
    #[inline(always)]
    pub fn reflectance(&self) -> R {
        let [s, p] = self.reflected_parts();
        if self.total { R::ONE } else { s.mul_add(s, p * p) }
    }

    /// The reflected light.
    #[inline(always)]
    pub fn reflected(&self) -> Wave<R> {
        self.outcome(true)
    }

    /// The refracted light, which means nothing where reflection is total.
    #[inline(always)]
    pub fn refracted(&self) -> Wave<R> {
        self.outcome(false)
    }

    /// Either, by the same instructions.
    #[inline(always)]
    pub(crate) fn outcome(&self, reflects: bool) -> Wave<R> {
        let Incidence { direction, normal, cos, s, p, .. } = self.incidence;
        let [s_back, p_back] = self.reflected_parts();
        let (keep, add, parts) = if reflects {
            (R::ONE, -R::TWO * cos, [s_back, p_back])
        } else {
            (self.ratio, self.bend, [s + s_back, self.ratio * (p + p_back)])
        };
        self.incidence.wave(add_scaled(direction * keep, add, normal), parts)
    }

    /// The reflected s and p parts, sent along another direction.
    #[inline(always)]
    pub(crate) fn reflected_along(&self, direction: Vector3<R>) -> Wave<R> {
        self.incidence.wave(direction, self.reflected_parts())
    }

    #[inline(always)]
    fn reflected_parts(&self) -> [R; 2] {
        [self.amplitudes[0] * self.incidence.s, self.amplitudes[1] * self.incidence.p]
    }
}
