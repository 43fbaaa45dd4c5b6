//! A photon between launches.

use navray_core::algebra::Vector3;
use navray_core::{Random, Real, Record};
use navray_navigation::Status;
use navray_solids::{MaterialId, SensorId};

use super::flag::Flag;
use super::location::VolumeOrMaterial;
use super::state::Photon;

/// A [`Photon`] as a buffer holds it. It goes on exactly as if it had never paused.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, PartialEq, Record)]
pub struct StoredPhoton<R: Real> {
    pub(crate) position: Vector3<f64>,
    pub(crate) item: u64,
    pub(crate) direction: Vector3<R>,
    /// An `f32`, but as wide as its neighbours so that neither precision needs padding.
    pub(crate) weight: R,
    pub(crate) polarisation: Vector3<R>,
    pub(crate) wavelength: R,
    pub(crate) time: f64,
    pub(crate) event: u32,
    pub(crate) blocks: u32,
    pub(crate) volume: VolumeOrMaterial,
    pub(crate) interactions: u32,
    /// All flags in bits 0-15, and the last boundary above them.
    flags_and_boundary: u32,
    /// The status in bits 0-3, the latest flag in bits 4-7, and the sensor + 1 above them.
    fate: u32,
}

// Three of a GPU's 32-byte sectors.
const _: () = assert!(size_of::<StoredPhoton<f32>>() == 96 && Status::ALL.len() <= 16);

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
            weight: self.weight.to_f64() as f32,
            random: Random::new(seed, self.event, self.item).at_block(self.blocks),
            volume: self.volume,
            material: MaterialId::NONE,
            flags: self.flags_and_boundary & 0xFFFF,
            latest: Flag::from_number(self.fate >> 4),
            interactions: self.interactions,
            status: Status::from_code(self.fate & 15).unwrap_or(Status::BadStart),
            sensor: SensorId((self.fate >> 8).wrapping_sub(1)),
            boundary: self.flags_and_boundary >> 16,
            steps: 0,
            step_limit: R::INFINITY,
            retreated: false,
            reflections: 0,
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
            weight: R::of(self.weight.into()),
            interactions: self.interactions,
            flags_and_boundary: self.flags | self.boundary << 16,
            fate: self.status as u32
                | (self.latest as u32) << 4
                | self.sensor.0.wrapping_add(1) << 8,
        }
    }
}
