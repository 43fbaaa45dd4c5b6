//! A shape says how far a point is beyond its edge, and what region holds it.

use navray::prelude::shape::{Frame, Hull};
use navray::prelude::*;

const COS_30: f64 = 0.866_025_403_784_438_6;

/// A regular hexagon around the local origin, with two sides along x.
#[repr(C)]
#[derive(Clone, Copy, Debug, Record)]
pub struct Hexagon<R> {
    /// From the centre to the middle of a side, in mm.
    pub apothem: R,
}

impl<R: Real> Shape<R> for Hexagon<R> {
    const NAME: &'static str = "hexagon";
    const FRAME: Frame = Frame::Cartesian;

    #[inline(always)]
    fn excess(&self, point: Vector3<R>) -> R {
        let (x, y) = (point.x.abs(), point.y.abs());
        y.max(x.mul_add(R::of(COS_30), R::HALF * y)) - self.apothem
    }

    fn hull(&self) -> Hull<R> {
        Hull::rectangle(self.apothem / R::of(COS_30), self.apothem)
    }

    fn fault(&self) -> Option<&'static str> {
        (self.apothem <= R::ZERO).then_some("the apothem must be positive")
    }
}
