//! The frames of placed volumes. Most have the world's axes, or those reversed, and then take few
//! `f64` operations.

use navray_core::Real;
use navray_core::algebra::{Vector3, cast};
use navray_geometry::Transform;

#[derive(Clone, Copy)]
pub(crate) struct VolumeFrame {
    pub transform: Transform<f64>,
    pub is_turned: bool,
    /// Each axis is the world's or its reverse.
    pub is_flipped: bool,
}

impl VolumeFrame {
    #[inline(always)]
    pub fn to_local(self, point: Vector3<f64>) -> Vector3<f64> {
        let offset = point - self.transform.origin;
        if self.is_turned { self.transform.vector_to_local(offset) } else { self.flip(offset) }
    }

    /// A line's start and direction.
    #[inline(always)]
    pub fn line_to_local<R: Real>(
        self,
        start: Vector3<f64>,
        direction: Vector3<R>,
    ) -> (Vector3<f64>, Vector3<f64>, Vector3<R>) {
        let offset = start - self.transform.origin;
        if !self.is_turned {
            let heading = self.flip(direction);
            return (self.flip(offset), cast(heading), heading);
        }
        let heading = self.transform.vector_to_local(cast(direction));
        (self.transform.vector_to_local(offset), heading, cast(heading))
    }

    #[inline(always)]
    pub fn vector_to_global<R: Real>(self, vector: Vector3<R>) -> Vector3<R> {
        if self.is_turned {
            cast(self.transform.vector_to_global(cast(vector)))
        } else {
            self.flip(vector)
        }
    }

    #[inline(always)]
    fn flip<R: Real>(self, mut vector: Vector3<R>) -> Vector3<R> {
        if self.is_flipped {
            let Transform { x_axis, y_axis, z_axis, .. } = self.transform;
            let senses = [x_axis.x, y_axis.y, z_axis.z];
            for axis in 0..3 {
                if senses[axis].is_sign_negative() {
                    vector[axis] = -vector[axis];
                }
            }
        }
        vector
    }
}
