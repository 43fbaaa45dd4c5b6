//! Where a copy of a mesh lies.

use navray_core::algebra::{Matrix3, Vector3, cross, dot};
use navray_geometry::Transform;

use crate::kernel::bounds::Bounds;

/// A placement, which may also stretch, shear or mirror: `matrix * point + origin`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Affine {
    /// The linear part.
    pub matrix: Matrix3<f64>,
    /// Where the mesh's origin goes, in mm.
    pub origin: Vector3<f64>,
}

impl Affine {
    /// A pure shift.
    pub fn at(origin: Vector3<f64>) -> Self {
        Self { matrix: Matrix3::identity(), origin }
    }

    /// From a 3 x 4 matrix, row by row, whose last column is the origin.
    pub fn from_rows(rows: [f64; 12]) -> Self {
        Self {
            matrix: Matrix3::from_fn(|row, column| rows[4 * row + column]),
            origin: Vector3::from_fn(|row, _| rows[4 * row + 3]),
        }
    }

    /// Where a point of the mesh goes.
    pub fn apply(&self, point: Vector3<f64>) -> Vector3<f64> {
        self.matrix * point + self.origin
    }

    /// The least box that holds `bounds` once it is placed.
    pub(crate) fn enclose(&self, bounds: Bounds) -> Bounds {
        let (centre, half) = (self.apply(bounds.centre()), self.magnitudes() * bounds.size() / 2.0);
        Bounds { low: centre - half, high: centre + half }
    }

    /// A bound on the terms of any coordinate of a placed point within `reach`, which sets how
    /// large rounding errors are.
    pub(crate) fn scale(&self, reach: f64) -> f64 {
        (self.magnitudes() * Vector3::repeat(reach)).max() + self.origin.amax()
    }

    pub(crate) fn mirrors(&self) -> bool {
        self.determinant() < 0.0
    }

    /// Not finite if there is none.
    pub(crate) fn inverse_rows(&self) -> [Vector3<f64>; 3] {
        let [x, y, z] = self.columns();
        [cross(y, z), cross(z, x), cross(x, y)].map(|row| row / self.determinant())
    }

    /// About the ratio of the most to the least stretch: 1 for a rotation.
    pub(crate) fn distortion(&self) -> f64 {
        let square = |rows: [Vector3<f64>; 3]| rows.iter().map(|&row| dot(row, row)).sum::<f64>();
        (square(self.columns()) * square(self.inverse_rows())).sqrt() - 2.0
    }

    pub(crate) fn columns(&self) -> [Vector3<f64>; 3] {
        self.matrix.data.0.map(Vector3::from)
    }

    fn determinant(&self) -> f64 {
        let [x, y, z] = self.columns();
        dot(x, cross(y, z))
    }

    fn magnitudes(&self) -> Matrix3<f64> {
        self.matrix.map(f64::abs)
    }
}

impl From<Transform> for Affine {
    fn from(frame: Transform) -> Self {
        let matrix = Matrix3::from_columns(&[frame.x_axis, frame.y_axis, frame.z_axis]);
        Self { matrix, origin: frame.origin }
    }
}
