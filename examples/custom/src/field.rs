//! A field says what it is at a point.

use navray::prelude::*;

/// The field within a uniform current along z, as in a lithium lens.
#[repr(C)]
#[derive(Clone, Copy, Debug, DeviceCopy)]
pub struct Lens<R: Real> {
    /// How fast it grows with the distance from the axis, in T/mm. If that is positive, it focuses
    /// positive charges that go along z.
    pub strength: R,
}

impl<R: Real> Field<R> for Lens<R> {
    #[inline(always)]
    fn at(&self, position: Vector3<R>) -> Vector3<R> {
        Vector3::new(-position.y, position.x, R::ZERO) * self.strength
    }
}
