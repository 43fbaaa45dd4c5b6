//! Affine maps, which place the parts of boolean and scaled solids.

use navray_core::algebra::{Matrix3, Vector3, cross};
use navray_geometry::Transform;

use crate::kernel::bounds::Bounds;

/// Takes a part's point p to `origin` + `axes` p.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placing {
    pub origin: Vector3<f64>,
    pub axes: Matrix3<f64>,
}

/// Zero for what is left of the cosine of a right angle, so that square parts stay square.
pub fn snapped(cosine: f64) -> f64 {
    if cosine.abs() < 2e-15 { 0.0 } else { cosine }
}

impl Placing {
    pub fn stretch(factors: Vector3<f64>) -> Self {
        Self { origin: Vector3::zeros(), axes: Matrix3::from_diagonal(&factors) }
    }

    pub fn identity() -> Self {
        Self::stretch(Vector3::repeat(1.0))
    }

    pub fn of(frame: &Transform) -> Self {
        let axes = Matrix3::from_columns(&[frame.x_axis, frame.y_axis, frame.z_axis]);
        Self { origin: frame.origin, axes: axes.map(snapped) }
    }

    /// The placing of a part that `inner` places within this one.
    pub fn around(&self, inner: &Self) -> Self {
        Self { origin: self.point(inner.origin), axes: self.axes * inner.axes }
    }

    pub fn point(&self, local: Vector3<f64>) -> Vector3<f64> {
        self.origin + self.axes * local
    }

    /// The gradient of each local coordinate: the rows of the inverse of `axes`.
    pub fn rows(&self) -> [Vector3<f64>; 3] {
        let [x, y, z] = [0, 1, 2].map(|axis| self.axes.column(axis).into_owned());
        let volume = cross(x, y).dot(&z);
        [cross(y, z), cross(z, x), cross(x, y)].map(|row| row / volume)
    }

    /// The least box around a placed one. A box without end stays so.
    pub fn bounds(&self, local: Bounds) -> Bounds {
        if local.is_empty() || local.reach().is_infinite() {
            return local;
        }
        Bounds::around(local.corners().map(|corner| self.point(corner)))
    }
}
