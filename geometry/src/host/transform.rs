//! What readers and checks ask of a frame.

use navray_core::Real;
use navray_core::algebra::{dot, perp};

use crate::kernel::transform::Transform;

impl<R: Real> Transform<R> {
    /// The same frame with axes that are orthonormal to the last digit, and of the same hand.
    pub fn squared_up(&self) -> Self {
        let square = Self::new(self.origin, self.z_axis, self.x_axis);
        Self { y_axis: square.y_axis * R::ONE.copysign(dot(square.y_axis, self.y_axis)), ..square }
    }
}

impl Transform {
    /// Whether the local z axis is the global one, to the rounding of a file in single precision.
    pub fn is_on_z_axis(&self) -> bool {
        perp(self.origin) < 1e-6 && perp(self.z_axis) < 2e-7 && self.z_axis.z > 0.0
    }
}
