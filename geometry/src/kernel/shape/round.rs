//! Shapes around an axis: cylinders and wires.

use navray_core::algebra::{Vector3, perp};
use navray_core::{Real, Record};

use super::{Frame, Hull, Shape, unless_ordered};

const SIZES: &str = "sizes must not be negative";

macro_rules! cylinder {
    ($(#[$doc:meta])* $shape:ident, $name:literal) => {
        $(#[$doc])*
        #[repr(C)]
        #[derive(Clone, Copy, Debug, PartialEq, Record)]
        pub struct $shape<R = f64> {
            /// In mm.
            pub radius: R,
            /// One end, in mm.
            pub min_z: R,
            /// The other end, in mm.
            pub max_z: R,
        }

        impl<R: Real> Shape<R> for $shape<R> {
            const NAME: &'static str = $name;
            const FRAME: Frame = Frame::$shape;

            #[inline(always)]
            fn excess(&self, point: Vector3<R>) -> R {
                (self.min_z - point.z).max(point.z - self.max_z)
            }

            fn hull(&self) -> Hull<R> {
                Hull::ring(self.radius, self.radius).extruded(self.min_z, self.max_z)
            }

            fn fault(&self) -> Option<&'static str> {
                unless_ordered(&[R::ZERO, self.radius], SIZES)
                    .or(unless_ordered(&[self.min_z, self.max_z], "min_z must not exceed max_z"))
            }
        }
    };
}

cylinder! {
    /// A cylinder around the local z axis, which may be tilted or shifted.
    Cylinder, "cylinder"
}

cylinder! {
    /// A cylinder around the global z axis. Its surface's transform must be the identity.
    ConcentricCylinder, "concentric cylinder"
}

/// A round tube around a wire.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Record)]
pub struct Straw<R = f64> {
    /// In mm.
    pub radius: R,
    /// Half the wire's length, in mm.
    pub half_z: R,
}

impl<R: Real> Shape<R> for Straw<R> {
    const NAME: &'static str = "straw";
    const FRAME: Frame = Frame::Line;

    #[inline(always)]
    fn excess(&self, point: Vector3<R>) -> R {
        (perp(point) - self.radius).max(point.z.abs() - self.half_z)
    }

    fn hull(&self) -> Hull<R> {
        Hull::ring(R::ZERO, self.radius).extruded(-self.half_z, self.half_z)
    }

    fn fault(&self) -> Option<&'static str> {
        unless_ordered(&[R::ZERO, self.radius.min(self.half_z)], SIZES)
    }
}

/// A square cell around a wire.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Record)]
pub struct DriftCell<R = f64> {
    /// Half the square's side, in mm.
    pub half_width: R,
    /// Half the wire's length, in mm.
    pub half_z: R,
}

impl<R: Real> Shape<R> for DriftCell<R> {
    const NAME: &'static str = "drift cell";
    const FRAME: Frame = Frame::Line;

    #[inline(always)]
    fn excess(&self, point: Vector3<R>) -> R {
        (point.x.abs().max(point.y.abs()) - self.half_width).max(point.z.abs() - self.half_z)
    }

    fn hull(&self) -> Hull<R> {
        Hull::rectangle(self.half_width, self.half_width).extruded(-self.half_z, self.half_z)
    }

    fn fault(&self) -> Option<&'static str> {
        unless_ordered(&[R::ZERO, self.half_width.min(self.half_z)], SIZES)
    }
}
