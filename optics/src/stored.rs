//! A photon between launches.

use navray_core::algebra::Vector3;
use navray_core::{Random, Real, Record};
use navray_navigation::Status;

use crate::{Flag, NONE, Photon};

/// A [`Photon`] as a buffer holds it. It goes on exactly as if it had never paused.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, PartialEq, Record)]
pub struct StoredPhoton<R: Real> {
    pub(crate) position: Vector3<f64>,
    pub(crate) item: u64,
    pub(crate) direction: Vector3<R>,
    pub(crate) time: R,
    pub(crate) polarisation: Vector3<R>,
    pub(crate) wavelength: R,
    pub(crate) event: u32,
    pub(crate) blocks: u32,
    pub(crate) volume: u32,
    pub(crate) weight: f32,
    /// All flags in bits 0-15, the latest in bits 16-19, and the status from bit 24.
    pub(crate) state: u32,
    pub(crate) interactions: u32,
    pub(crate) sensor: u32,
    pub(crate) boundary: u32,
}

impl<R: Real> StoredPhoton<R> {
    /// The photon, with the random numbers of this seed.
    #[inline(always)]
    pub fn restore(&self, seed: u64) -> Photon<R> {
        Photon {
            position: self.position,
            direction: self.direction,
            polarisation: self.polarisation,
            time: self.time,
            wavelength: self.wavelength,
            weight: self.weight,
            random: Random::new(seed, self.event, self.item).at_block(self.blocks),
            volume: self.volume,
            material: NONE,
            flags: self.state & 0xFFFF,
            latest: Flag::from_number(self.state >> 16),
            interactions: self.interactions,
            status: Status::from_code(self.state >> 24).unwrap_or(Status::BadStart),
            sensor: self.sensor,
            boundary: self.boundary,
            steps: 0,
            step_limit: R::INFINITY,
            retreated: false,
        }
    }
}

impl<R: Real> Photon<R> {
    /// The photon as a buffer holds it.
    #[inline(always)]
    pub fn store(&self) -> StoredPhoton<R> {
        StoredPhoton {
            position: self.position,
            item: self.random.item(),
            direction: self.direction,
            time: self.time,
            polarisation: self.polarisation,
            wavelength: self.wavelength,
            event: self.random.event(),
            blocks: self.random.blocks(),
            volume: self.volume,
            weight: self.weight,
            state: self.flags | (self.latest as u32) << 16 | (self.status as u32) << 24,
            interactions: self.interactions,
            sensor: self.sensor,
            boundary: self.boundary,
        }
    }
}
