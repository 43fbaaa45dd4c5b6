//! The one quadric behind every round solid, so that a GPU's lanes share its code.

use navray_core::algebra::{Vector3, add_scaled, dot, perp_squared};
use navray_core::{Real, Record};

use super::point::{Face, Point};
use super::ray::{Ray, Span};

/// A point that is this share of its coordinates beyond an end has no need of the curved face.
const FAR_BEYOND: f64 = 0.05;

/// The points from `low_z` to `high_z` with X² + Y² + `sign` Z² ≤ `constant` + `linear` z.
///
/// Here (x, y, z) is measured from `centre`, and (X, Y, Z) is that times `scales`, with `waist`
/// added to Z. A cone has `sign` −1 and nothing on the right, and is cut at its apex or before.
#[repr(C)]
#[derive(Clone, Copy, Debug, Record)]
pub struct Quadric<R: Real> {
    pub centre: Vector3<R>,
    pub scales: Vector3<R>,
    pub waist: R,
    pub sign: R,
    pub constant: R,
    pub linear: R,
    pub low_z: R,
    pub high_z: R,
}

impl<R: Real> Quadric<R> {
    /// (X, Y, Z) and the right-hand side, at a point that is measured from the centre.
    #[inline(always)]
    fn sides(&self, at: Vector3<R>) -> (Vector3<R>, R) {
        let scales = self.scales;
        let z = scales.z.mul_add(at.z, self.waist);
        (
            Vector3::new(scales.x * at.x, scales.y * at.y, z),
            self.linear.mul_add(at.z, self.constant),
        )
    }

    /// X₁ X₂ + Y₁ Y₂ + `sign` Z₁ Z₂ − `less`.
    #[inline(always)]
    fn product(&self, first: Vector3<R>, second: Vector3<R>, less: R) -> R {
        let along = (self.sign * first.z).mul_add(second.z, -less);
        first.x.mul_add(second.x, first.y.mul_add(second.y, along))
    }

    #[inline(always)]
    pub(crate) fn span(&self, ray: &Ray<R>) -> Span<R> {
        self.span_within(ray, ray.slab(2, self.low_z, self.high_z))
    }

    /// The same for a ray that is known to be between its ends on this stretch.
    #[inline(always)]
    pub(crate) fn span_within(&self, ray: &Ray<R>, bound: Span<R>) -> Span<R> {
        let (start, right) = self.sides(ray.origin - self.centre);
        let (scales, direction) = (self.scales, ray.direction);
        let step =
            Vector3::new(scales.x * direction.x, scales.y * direction.y, scales.z * direction.z);

        // The discriminant cancels for a ray from afar or towards an apex, unless it is measured
        // from where the ray comes closest. From the surface itself, the near root's sign matters more.
        let size = dot(start, start) + right.abs();
        let is_clear = self.product(start, start, right).abs() > R::of(64.0) * R::EPSILON * size;
        // A paraboloid alone has no Z to measure the way along its axis.
        let climb = if self.linear == R::ZERO { R::ZERO } else { direction.z };
        let closest = -climb.mul_add(ray.origin.z - self.centre.z, dot(start, step))
            * climb.mul_add(climb, dot(step, step)).moderate_recip();
        let shift = if is_clear { closest } else { R::ZERO };
        let rise = self.linear * direction.z;
        let (start, right) = (add_scaled(start, shift, step), rise.mul_add(shift, right));

        let parabola = [
            self.product(step, step, R::ZERO),
            self.product(start, step, R::HALF * rise),
            self.product(start, start, right),
        ];
        ray.under_parabola(parabola, shift, bound)
    }

    #[inline(always)]
    pub(crate) fn face(&self, point: &Point<R>, round_cone: bool) -> Face<R> {
        let ends = point.slab(2, self.low_z, self.high_z);
        if ends.distance > R::of(FAR_BEYOND) * point.size() + Face::crowd_at(point.size()) {
            return Face { alone: false, ..ends };
        }
        let (local, scales) = (point.about(self.centre), self.scales);
        let (at, right) = self.sides(local.at);
        let (value, gradient, bend);
        if round_cone {
            // The radius less the cone's own is linear in the distance, however flat the cone.
            let squared = perp_squared(local.at);
            let radius = squared.moderate_sqrt();
            let x = if squared < R::of(1e-30) { radius } else { local.at.x };
            let outwards = scales.x * radius.moderate_recip();
            value = scales.x.mul_add(radius, -at.z);
            gradient = Vector3::new(x * outwards, local.at.y * outwards, -scales.z);
            bend = R::ZERO;
        } else {
            value = R::HALF * self.product(at, at, right);
            let along = (self.sign * scales.z).mul_add(at.z, -R::HALF * self.linear);
            gradient = Vector3::new(scales.x * at.x, scales.y * at.y, along);
            let (across, along) = (scales.x.max(scales.y), self.sign * scales.z * scales.z);
            let greatest = if value < R::ZERO { along.max(across * across) } else { -along };
            bend = R::HALF * greatest.max(R::ZERO);
        }
        local.level(value, gradient, bend).outer(ends)
    }
}
