//! Steppers give the path ahead of a track.

pub(crate) mod runge_kutta;
pub(crate) mod trial;
pub(crate) mod variational;

use navray_core::algebra::{Vector3, add_scaled};
use navray_core::{DeviceCopy, Real};
pub use runge_kutta::RungeKutta;
pub(crate) use runge_kutta::departure;

use crate::kernel::curve::Curve;
use crate::kernel::track::Track;
use crate::kernel::traveller::Traveller;

/// Solves the equation of motion, a step at a time.
pub trait Stepper<R: Real, T: Traveller<R> = Track<R>> {
    /// The path ahead of `track`: `length` mm of it, or as much as can be given accurately. The
    /// length is negative when going backward. A stepper that fails stops the track.
    fn step(&self, track: &mut T, length: R) -> T::Path;

    /// Carries the track's [`variations`](Track::variations_mut), if it has any, to `fraction` of
    /// `curve`. The track is still at the curve's start.
    fn transport(&self, track: &mut T, curve: &T::Path, fraction: R);
}

/// Straight lines.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, DeviceCopy)]
pub struct Line;

impl<R: Real> Stepper<R> for Line {
    #[inline(always)]
    fn step(&self, track: &mut Track<R>, length: R) -> Curve<R> {
        let zero = Vector3::new(R::ZERO, R::ZERO, R::ZERO);
        Curve::new(track.position(), length, [track.direction() * length, zero, zero, zero])
    }

    #[inline(always)]
    fn transport(&self, track: &mut Track<R>, curve: &Curve<R>, fraction: R) {
        let Some(variations) = track.variations_mut() else { return };
        for angle in 2..4 {
            let column = &mut variations.columns[angle];
            column.position =
                add_scaled(column.position, fraction * curve.length(), column.direction);
        }
    }
}
