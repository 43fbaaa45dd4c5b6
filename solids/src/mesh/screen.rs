//! A cheap `f32` test that tells which triangles a ray cannot hit, and which it surely does.

use navray_core::algebra::{Vector3, add_scaled, dot, norm_l1};
use navray_core::{Real, Record};

/// A ray in a mesh's frame.
#[derive(Clone, Copy, Debug)]
pub(super) struct RoughRay {
    pub(super) origin: Vector3<f32>,
    pub(super) direction: Vector3<f32>,
    /// Within the mesh's box, the exact ray is no further from this one.
    pub(super) slack: f32,
}

/// `gradient · point + offset`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Record)]
struct Linear {
    gradient: Vector3<f32>,
    offset: f32,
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
pub(super) struct Screen {
    /// Zero in its plane. The gradient is as long as the triangle is narrow.
    height: Linear,
    /// The barycentric weights of its second and third corners.
    weights: [Linear; 2],
}

/// What a [`Screen`] says of a ray.
pub(super) struct Verdict {
    pub(super) possible: bool,
    pub(super) certain: bool,
    /// A hit lies between these distances.
    pub(super) near: f32,
    pub(super) far: f32,
}

impl Screen {
    #[cfg(feature = "std")]
    pub(super) fn new([a, b, c]: [Vector3<f64>; 3]) -> Self {
        use navray_core::algebra::{cast, cross, norm};

        let normal = cross(b - a, c - a);
        let longest = norm(b - a).max(norm(c - b)).max(norm(a - c));
        if !(norm(normal) / longest > 1e-7 * longest + 1e-12) {
            // Too thin to judge. With zeros, a hit is always possible and never certain.
            return navray_core::Zeroable::zeroed();
        }
        let linear =
            |gradient| Linear { gradient: cast(gradient), offset: -dot(gradient, a) as f32 };
        let weights = [cross(c - a, normal), cross(normal, b - a)];
        Self {
            height: linear(normal / longest),
            weights: weights.map(|row| linear(row / dot(normal, normal))),
        }
    }

    /// Judges a hit between 0 and `limit`. An overflow makes one possible.
    #[inline(always)]
    pub(super) fn judge(&self, ray: &RoughRay, limit: f32) -> Verdict {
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
