//! The stepper of photons.

use navray_core::{DeviceCopy, Real};
use navray_navigation::Stepper;

use super::flight::Flight;
use super::state::Photon;

/// The stepper of photons.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, DeviceCopy)]
pub struct Straight;

impl<R: Real> Stepper<R, Photon<R>> for Straight {
    #[inline(always)]
    fn step(&self, photon: &mut Photon<R>, length: R) -> Flight<R> {
        Flight { start: photon.position, direction: photon.direction, length }
    }

    #[inline(always)]
    fn transport(&self, _photon: &mut Photon<R>, _flight: &Flight<R>, _fraction: R) {}
}
