//! Where a surface or a volume lies.

use navray_core::algebra::{Componentwise, Vector3, add_scaled, cast, cross, dot, norm, unit};
use navray_core::lanes::Number;
use navray_core::{Real, Record};

/// A local frame: its origin and its three orthonormal axes, in global coordinates.
// The origin and the z axis come first because they alone decide where a track crosses.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Record)]
pub struct Transform<R: Number = f64> {
    /// The local origin, in mm.
    pub origin: Vector3<R>,
    /// A plane's normal, or the axis of a cylinder or a wire.
    pub z_axis: Vector3<R>,
    /// The local x axis.
    pub x_axis: Vector3<R>,
    /// The local y axis.
    pub y_axis: Vector3<R>,
}

impl<R: Real> Transform<R> {
    /// The global frame.
    #[inline(always)]
    pub fn identity() -> Self {
        Self::at(Vector3::zeros())
    }

    /// The global axes, moved to `origin`.
    #[inline(always)]
    pub fn at(origin: Vector3<R>) -> Self {
        Self { origin, z_axis: Vector3::z(), x_axis: Vector3::x(), y_axis: Vector3::y() }
    }

    /// The right-handed frame with this z axis, and with the x axis nearest to `x_axis`. Neither
    /// needs to have length 1.
    #[inline(always)]
    pub fn new(origin: Vector3<R>, z_axis: Vector3<R>, x_axis: Vector3<R>) -> Self {
        let z_axis = unit(z_axis);
        let x_axis = unit(add_scaled(x_axis, -dot(x_axis, z_axis), z_axis));
        Self { origin, z_axis, x_axis, y_axis: cross(z_axis, x_axis) }
    }

    /// The frame with this z axis, of any length, whose x axis is along global z × `z_axis`, or
    /// along global x if that vanishes.
    pub fn facing(origin: Vector3<R>, z_axis: Vector3<R>) -> Self {
        let across = cross(Vector3::z(), unit(z_axis));
        Self::new(origin, z_axis, if norm(across) < R::of(1e-6) { Vector3::x() } else { across })
    }

    /// The same axes, with the origin moved by a global `shift`.
    #[inline(always)]
    pub fn shifted(self, shift: Vector3<R>) -> Self {
        Self { origin: self.origin + shift, ..self }
    }

    /// The same frame in another precision.
    #[inline(always)]
    pub fn cast<S: Real>(&self) -> Transform<S> {
        Transform {
            origin: cast(self.origin),
            z_axis: cast(self.z_axis),
            x_axis: cast(self.x_axis),
            y_axis: cast(self.y_axis),
        }
    }

    /// Whether all is finite and the axes are orthonormal, to the four digits that files may have.
    pub fn is_rigid(&self) -> bool {
        let [x, y, z] = [self.x_axis, self.y_axis, self.z_axis];
        let errors =
            [norm(x) - R::ONE, norm(y) - R::ONE, norm(z) - R::ONE, dot(x, y), dot(y, z), dot(z, x)];
        self.origin.iter().all(|value| value.is_finite())
            && errors.iter().all(|error| error.abs() < R::of(2e-4))
    }
}

impl<N: Number> Transform<N> {
    /// A global point in this frame.
    #[inline(always)]
    pub fn to_local(&self, point: Vector3<N>) -> Vector3<N> {
        self.vector_to_local(point.minus(self.origin))
    }

    /// A point of this frame in global coordinates.
    #[inline(always)]
    pub fn to_global(&self, point: Vector3<N>) -> Vector3<N> {
        self.origin.plus(self.vector_to_global(point))
    }

    /// A global direction in this frame.
    #[inline(always)]
    pub fn vector_to_local(&self, vector: Vector3<N>) -> Vector3<N> {
        Vector3::new(dot(vector, self.x_axis), dot(vector, self.y_axis), dot(vector, self.z_axis))
    }

    /// A direction of this frame in global coordinates.
    #[inline(always)]
    pub fn vector_to_global(&self, vector: Vector3<N>) -> Vector3<N> {
        add_scaled(
            add_scaled(self.x_axis.times(vector.x), vector.y, self.y_axis),
            vector.z,
            self.z_axis,
        )
    }
}

impl<R: Real> Default for Transform<R> {
    fn default() -> Self {
        Self::identity()
    }
}
