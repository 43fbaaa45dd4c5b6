//! Boxes, and convex bodies with flat faces.

use core::ops::Range;

use navray_core::algebra::{Vector3, dot};
use navray_core::{Real, Record, View};

use super::grazing;
use super::point::{Face, Point, magnitudes};
use super::ray::{Ray, Span};

/// A box along the axes.
#[repr(C)]
#[derive(Clone, Copy, Debug, Record)]
pub struct Cuboid<R: Real> {
    pub low: Vector3<R>,
    pub high: Vector3<R>,
}

/// Which face of a convex body a point is nearest to. A box's are low x, high x, low y and so on.
#[derive(Clone, Copy)]
pub struct Side<R> {
    pub index: u32,
    /// How far the point is under all other faces.
    pub clearance: R,
}

impl<R: Real> Side<R> {
    pub const UNKNOWN: Self = Self { index: 0, clearance: R::ZERO };
}

/// A box that lies at least `margin` clear of all that it holds.
#[repr(C)]
#[derive(Clone, Copy, Debug, Record)]
pub struct Guard<R: Real> {
    pub cuboid: Cuboid<R>,
    pub margin: R,
}

impl<R: Real> Cuboid<R> {
    #[inline(always)]
    pub(crate) fn span(&self, ray: &Ray<R>) -> Span<R> {
        let Self { low, high } = self;
        let across = ray.slab(0, low.x, high.x).within(ray.slab(1, low.y, high.y));
        across.within(ray.slab(2, low.z, high.z))
    }

    #[inline(always)]
    pub(crate) fn face(&self, point: &Point<R>) -> (Face<R>, Side<R>) {
        let Self { low, high } = self;
        let (x, y) = (point.slab(0, low.x, high.x), point.slab(1, low.y, high.y));
        let z = point.slab(2, low.z, high.z);
        let (higher, lower) = (x.distance.max(y.distance), x.distance.min(y.distance));
        let next = lower.max(higher.min(z.distance));
        if higher.max(z.distance) - next <= Face::crowd_at(point.size()) {
            return (x.outer(y).outer(z), Side::UNKNOWN);
        }
        let across = if x.distance >= y.distance { (x, 0) } else { (y, 2) };
        let (face, low_side) = if higher >= z.distance { across } else { (z, 4) };
        let is_high = face.normal.x + face.normal.y + face.normal.z > R::ZERO;
        (face.above(next), Side { index: low_side + u32::from(is_high), clearance: -next })
    }
}

/// The points p with `normal` · p ≤ `offset`. The normal has length 1.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Record)]
pub struct Plane<R: Real> {
    pub normal: Vector3<R>,
    pub offset: R,
}

impl<R: Real> Plane<R> {
    #[inline(always)]
    pub(crate) fn height(&self, point: Vector3<R>) -> R {
        dot(self.normal, point) - self.offset
    }
}

/// Where a ray is under all of some planes.
#[inline(always)]
pub(crate) fn span<R: Real>(planes: View<'_, Plane<R>>, some: Range<u32>, ray: &Ray<R>) -> Span<R> {
    let mut span = Span::<R>::all_if(true);
    for index in some {
        let plane = planes.at(index);
        let (height, climb) = (plane.height(ray.origin), dot(plane.normal, ray.direction));
        let crossing = -height * climb.moderate_recip();
        if climb < -grazing::<R>() {
            span.near = span.near.max(crossing);
        } else if climb > grazing() {
            span.far = span.far.min(crossing);
        } else if !ray.stays_under(height, dot(magnitudes(plane.normal), magnitudes(ray.origin))) {
            span.far = -R::INFINITY;
        }
    }
    span
}

/// The one of some planes that a point is highest above.
#[inline(always)]
pub(crate) fn face<R: Real>(
    planes: View<'_, Plane<R>>,
    some: Range<u32>,
    point: &Point<R>,
) -> (Face<R>, Side<R>) {
    let (mut highest, mut next, mut best) = (R::of(-1e30), -R::INFINITY, some.start);
    for index in some.clone() {
        let height = planes.at(index).height(point.at);
        best = if height > highest { index } else { best };
        (highest, next) = (height.max(highest), next.max(height.min(highest)));
    }
    if (highest - next > Face::crowd_at(point.size())) & !some.is_empty() {
        let side = Side { index: best - some.start, clearance: -next };
        return (point.face(highest, planes.at(best).normal).above(next), side);
    }
    let mut face = point.face(R::of(-1e30), Vector3::z());
    for index in some {
        let plane = planes.at(index);
        face = face.outer(point.face(plane.height(point.at), plane.normal));
    }
    (face, Side::UNKNOWN)
}
