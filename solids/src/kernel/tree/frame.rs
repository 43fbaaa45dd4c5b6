//! The frames of placed volumes. Most have the world's axes, and then take few `f64` operations.

use navray_core::Real;
use navray_core::algebra::{Vector3, cast};
use navray_geometry::Transform;

#[derive(Clone, Copy)]
pub(crate) struct VolumeFrame {
    pub transform: Transform<f64>,
    pub is_turned: bool,
}

impl VolumeFrame {
    #[inline(always)]
    pub fn to_local(self, point: Vector3<f64>) -> Vector3<f64> {
        let offset = point - self.transform.origin;
        if self.is_turned { self.transform.vector_to_local(offset) } else { offset }
    }

    /// A line's start and direction.
    #[inline(always)]
    pub fn line_to_local<R: Real>(
        self,
        start: Vector3<f64>,
        direction: Vector3<R>,
    ) -> (Vector3<f64>, Vector3<f64>, Vector3<R>) {
        let (offset, wide) = (start - self.transform.origin, cast(direction));
        if !self.is_turned {
            return (offset, wide, direction);
        }
        let heading = self.transform.vector_to_local(wide);
        (self.transform.vector_to_local(offset), heading, cast(heading))
    }

    #[inline(always)]
    pub fn vector_to_global<R: Real>(self, vector: Vector3<R>) -> Vector3<R> {
        if self.is_turned { cast(self.transform.vector_to_global(cast(vector))) } else { vector }
    }
}
