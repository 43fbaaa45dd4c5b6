//! The frames of primitives that are turned or stretched.

use navray_core::algebra::{Vector3, add_scaled, dot};
use navray_core::{Real, Record};

use super::point::{Face, Point, magnitudes};

/// An affine map from a solid's coordinates to those of one of its primitives.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Record)]
pub struct Frame<R: Real> {
    /// The point that maps to zero.
    pub origin: Vector3<R>,
    /// The gradient of each local coordinate.
    pub rows: [Vector3<R>; 3],
}

impl<R: Real> Frame<R> {
    #[inline(always)]
    pub(crate) fn to_local(self, point: Vector3<R>) -> Vector3<R> {
        self.vector_to_local(point - self.origin)
    }

    #[inline(always)]
    pub(crate) fn vector_to_local(self, vector: Vector3<R>) -> Vector3<R> {
        let [x, y, z] = self.rows;
        Vector3::new(dot(x, vector), dot(y, vector), dot(z, vector))
    }

    #[inline(always)]
    pub(crate) fn point_to_local(self, point: Vector3<R>) -> Point<R> {
        let [x, y, z] = self.rows;
        let unsigned = Self { rows: [magnitudes(x), magnitudes(y), magnitudes(z)], ..self };
        let sizes = unsigned.vector_to_local(magnitudes(point) + magnitudes(self.origin));
        // The map's own rounding adds about half as much again to that of the primitive.
        Point { at: self.to_local(point), sizes: sizes * R::of(1.5) }
    }

    #[inline(always)]
    pub(crate) fn face_to_global(self, face: Face<R>) -> Face<R> {
        let ([x, y, z], normal) = (self.rows, face.normal);
        let gradient = add_scaled(add_scaled(x * normal.x, normal.y, y), normal.z, z);
        let stretch = dot(gradient, gradient).moderate_sqrt().moderate_recip();
        Face {
            distance: face.distance * stretch,
            normal: gradient * stretch,
            blur: face.blur * stretch,
            alone: face.alone,
        }
    }
}
