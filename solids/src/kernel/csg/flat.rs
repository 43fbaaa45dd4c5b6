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
    pub(crate) fn face(&self, point: &Point<R>) -> Face<R> {
        let Self { low, high } = self;
        let across = point.slab(0, low.x, high.x).outer(point.slab(1, low.y, high.y));
        across.outer(point.slab(2, low.z, high.z))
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
    fn height(&self, point: Vector3<R>) -> R {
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
) -> Face<R> {
    let mut face = point.face(R::of(-1e30), Vector3::z());
    for index in some {
        let plane = planes.at(index);
        face = face.outer(point.face(plane.height(point.at), plane.normal));
    }
    face
}
