//! A photon's steps, which are straight.

use navray_core::Real;
use navray_core::algebra::Vector3;

/// The path of one step.
#[derive(Clone, Copy, Debug)]
pub struct Flight<R: Real> {
    /// Where it begins, in mm.
    pub start: Vector3<f64>,
    /// A unit vector.
    pub direction: Vector3<R>,
    /// In mm; finite.
    pub length: R,
}

impl<R: Real> Flight<R> {
    /// What a navigator returns for a boundary `distance` mm ahead: infinity if that is beyond the
    /// step, and otherwise less than 1, so that actors can tell a step that ran its full length.
    #[inline(always)]
    pub(crate) fn stop_at(&self, distance: R) -> R {
        let fraction = (distance * self.length.moderate_recip()).min(R::ONE - R::EPSILON);
        if distance < self.length { fraction } else { R::INFINITY }
    }
}
