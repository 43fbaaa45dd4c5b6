//! A ray through a primitive, and the stretch of it that is inside.

use navray_core::Real;
use navray_core::algebra::{Vector3, cast};

use super::grazing;
use super::point::TOLERANCE;
use super::program::Containment;

/// A ray in a primitive's frame, where its direction may have any length.
///
/// No primitive's crossings depend on `now`, so a walk from each to the next comes to an end.
#[derive(Clone, Copy)]
pub struct Ray<R: Real> {
    pub origin: Vector3<R>,
    pub direction: Vector3<R>,
    /// The reciprocal of each part of the direction, which all boxes share.
    pub inverse: Vector3<R>,
    /// The path length just after which the state is wanted.
    pub now: R,
    /// What happens from here on does not matter.
    pub limit: R,
    /// Whether a ray that runs within a face is outside, as it is of a part that is cut away.
    pub open: bool,
}

/// A stretch of a ray, empty unless `near < far`.
#[derive(Clone, Copy)]
pub struct Span<R> {
    pub near: R,
    pub far: R,
}

impl<R: Real> Span<R> {
    /// The whole ray, or none of it.
    #[inline(always)]
    pub fn all_if(all: bool) -> Self {
        Self { near: -R::INFINITY, far: if all { R::INFINITY } else { -R::INFINITY } }
    }

    #[inline(always)]
    pub fn within(self, other: Self) -> Self {
        Self { near: self.near.max(other.near), far: self.far.min(other.far) }
    }

    /// Whether any of it lies after `now`.
    #[inline(always)]
    pub fn outlasts(self, now: R) -> bool {
        self.near.max(now) < self.far
    }

    /// The state just after `now` of a ray that is inside on this stretch alone.
    #[inline(always)]
    pub fn containment(self, now: R) -> Containment<R> {
        let signed = if now < self.near { -self.near } else { self.far };
        Containment::exactly(if self.outlasts(now) { signed } else { -R::INFINITY })
    }
}

impl<R: Real> Ray<R> {
    #[inline(always)]
    pub fn new(origin: Vector3<R>, direction: Vector3<R>, limit: R) -> Self {
        let (x, y, z) = (direction.x, direction.y, direction.z);
        let inverse = Vector3::new(x.moderate_recip(), y.moderate_recip(), z.moderate_recip());
        Self { origin, direction, inverse, now: R::ZERO, limit, open: false }
    }

    /// Whether a ray that keeps this height above a face is on its inner side. The height is a sum
    /// of terms of this `size`, and counts as 0 within their rounding: a beam along the seam of two
    /// solids must not miss both.
    #[inline(always)]
    pub fn stays_under(&self, height: R, size: R) -> bool {
        let rounding = Self::rounding(size);
        if self.open { height < -rounding } else { height <= rounding }
    }

    #[inline(always)]
    pub fn rounding(size: R) -> R {
        (R::TWO * R::EPSILON).mul_add(size, R::of(0.5 * TOLERANCE))
    }

    /// Where one coordinate lies from `low` to `high`.
    #[inline(always)]
    pub fn slab(&self, axis: usize, low: R, high: R) -> Span<R> {
        let (to_low, to_high) = (low - self.origin[axis], high - self.origin[axis]);
        if self.direction[axis].abs() <= grazing() {
            return Span::all_if(self.stays_under(to_low.max(-to_high), self.origin[axis].abs()));
        }
        let inverse = self.inverse[axis];
        let (first, second) = (to_low * inverse, to_high * inverse);
        Span { near: first.min(second), far: first.max(second) }
    }

    /// Where `a s² + 2 b s + c` is negative within `bound`, with s the path length less `shift`. Of
    /// two such stretches, it is the first that is not over.
    #[inline(always)]
    pub fn under_parabola(&self, [a, b, c]: [R; 3], shift: R, bound: Span<R>) -> Span<R> {
        let discriminant = b.mul_add(b, -a * c);
        if !(discriminant > R::ZERO) {
            return bound.within(Span::all_if(
                (a < R::ZERO) | (a == R::ZERO) & self.stays_under(c, R::ZERO),
            ));
        }
        // Neither root comes from a difference, so each has the right sign however small it is.
        let q = -(b + discriminant.moderate_sqrt().copysign(b));
        let (first, second) =
            (q.mul_add(a.moderate_recip(), shift), c.mul_add(q.moderate_recip(), shift));
        let (near, far) = (first.min(second), first.max(second));
        let before = bound.within(Span { near: -R::INFINITY, far: near });
        if a >= R::ZERO {
            bound.within(Span { near, far })
        } else if before.outlasts(self.now) {
            before
        } else {
            bound.within(Span { near: far, far: R::INFINITY })
        }
    }

    /// The same ray in another precision.
    #[inline(always)]
    pub fn cast<S: Real>(&self) -> Ray<S> {
        Ray {
            origin: cast(self.origin),
            direction: cast(self.direction),
            inverse: cast(self.inverse),
            now: S::of(self.now.to_f64()),
            limit: S::of(self.limit.to_f64()),
            open: self.open,
        }
    }
}
