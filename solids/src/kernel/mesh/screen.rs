//! A cheap `f32` test that tells which triangles a ray cannot hit, and which it surely does.

use navray_core::algebra::{Vector3, add_scaled, dot, norm_l1};
use navray_core::{Real, Record};

/// A ray in a mesh's frame.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RoughRay {
    pub(crate) origin: Vector3<f32>,
    pub(crate) direction: Vector3<f32>,
    /// Within the mesh's box, the exact ray is no further from this one.
    pub(crate) slack: f32,
}

/// `gradient · point + offset`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Record)]
pub(crate) struct Linear {
    pub(crate) gradient: Vector3<f32>,
    pub(crate) offset: f32,
}

impl Linear {
    #[inline(always)]
    fn at(self, point: Vector3<f32>) -> f32 {
        let sum = Real::mul_add(self.gradient.x, point.x, self.offset);
        Real::mul_add(self.gradient.z, point.z, Real::mul_add(self.gradient.y, point.y, sum))
    }
}

/// A triangle as three functions of position.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Record)]
pub(crate) struct Screen {
    /// Zero in its plane. The gradient is as long as the triangle is narrow.
    pub(crate) height: Linear,
    /// The barycentric weights of its second and third corners.
    pub(crate) weights: [Linear; 2],
}

/// What a [`Screen`] says of a ray.
pub(crate) struct Verdict {
    pub(crate) possible: bool,
    pub(crate) certain: bool,
    /// A hit lies between these distances.
    pub(crate) near: f32,
    pub(crate) far: f32,
}

impl Screen {
    /// Judges a hit between 0 and `limit`. An overflow makes one possible.
    #[inline(always)]
    pub(crate) fn judge(&self, ray: &RoughRay, limit: f32) -> Verdict {
        let inverse = dot(self.height.gradient, ray.direction).moderate_recip();
        let distance = -self.height.at(ray.origin) * inverse;
        let point = add_scaled(ray.origin, distance, ray.direction);
        let (v, w) = (self.weights[0].at(point), self.weights[1].at(point));
        let least = Real::min(Real::min(v, w), 1.0 - v - w);

        // The slack over the cosine of incidence is how far the crossing can slide along the ray.
        // No weight changes faster than one over the triangle's width.
        let blur = ray.slack * inverse.abs();
        let (slide, tolerance) =
            (blur * norm_l1(self.height.gradient), blur * (2.0 * norm_l1(ray.direction)));
        let (near, far) = (distance - slide, distance + slide);
        Verdict {
            possible: !((least < -tolerance) | (far < 0.0) | (near > limit)),
            certain: (least > tolerance) & (near > 0.0),
            near,
            far,
        }
    }
}
