//! A photon as Opticks's files hold it.

use navray_core::algebra::{Vector3, cast};
use navray_core::{Real, Record};
use navray_solids::NONE;

use super::flag::Flag;
use super::state::Photon;

/// One `(4, 4)` row of a photon, hit or record file of Opticks.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct OpticksPhoton {
    /// In mm.
    pub position: [f32; 3],
    /// In ns.
    pub time: f32,
    /// A unit vector.
    pub direction: [f32; 3],
    /// The hit count in the high 16 bits, and an instance index in the low 16.
    pub count_and_instance: u32,
    /// A unit vector across the direction.
    pub polarisation: [f32; 3],
    /// In nm.
    pub wavelength: f32,
    /// The latest flag's [bit](Flag::bit), the last boundary's index from bit 16, and in bit 31
    /// whether that was met from outside.
    pub boundary_and_flag: u32,
    /// The sensor + 1 in the low 24 bits, and bits 32 to 39 of the index above them.
    pub identity: u32,
    /// The low 32 bits of the photon's index.
    pub index_low: u32,
    /// The bits of all its flags.
    pub flags: u32,
}

const SENSOR_BITS: u32 = 24;
const SENSOR_MASK: u32 = (1 << SENSOR_BITS) - 1;

impl OpticksPhoton {
    /// The row of `photon`, as number `index` of its file.
    #[inline(always)]
    pub fn new<R: Real>(photon: &Photon<R>, index: u64) -> Self {
        let sensor = photon.sensor.0.wrapping_add(1) & SENSOR_MASK;
        Self {
            position: narrow(photon.position),
            time: f32::of(photon.time).canonical(),
            direction: narrow(photon.direction),
            count_and_instance: 1 << 16,
            polarisation: narrow(photon.polarisation),
            wavelength: f32::of(photon.wavelength.to_f64()).canonical(),
            boundary_and_flag: photon.boundary << 16 | photon.latest.bit(),
            identity: ((index >> 32) as u32) << SENSOR_BITS | sensor,
            index_low: index as u32,
            flags: photon.flags,
        }
    }

    /// An input photon at time 0.
    pub fn input(
        position: [f32; 3],
        direction: [f32; 3],
        polarisation: [f32; 3],
        wavelength: f32,
    ) -> Self {
        Self { position, direction, polarisation, wavelength, ..Self::default() }
    }

    /// Its latest flag; `None` for an unused point of a record.
    pub fn latest(&self) -> Option<Flag> {
        let bit = self.boundary_and_flag & 0xFFFF;
        (bit != 0).then(|| Flag::from_number(bit.trailing_zeros()))
    }

    /// The sensor that detected it.
    pub fn sensor(&self) -> Option<u32> {
        Some((self.identity & SENSOR_MASK).wrapping_sub(1)).filter(|&sensor| sensor != NONE)
    }

    /// Its number in its file.
    pub fn index(&self) -> u64 {
        u64::from(self.identity >> SENSOR_BITS) << 32 | u64::from(self.index_low)
    }

    /// Gives it another number.
    #[inline(always)]
    pub fn set_index(&mut self, index: u64) {
        self.identity = ((index >> 32) as u32) << SENSOR_BITS | self.identity & SENSOR_MASK;
        self.index_low = index as u32;
    }
}

#[inline(always)]
fn narrow<R: Real>(vector: Vector3<R>) -> [f32; 3] {
    let narrow = cast::<R, f32>(vector);
    [narrow.x.canonical(), narrow.y.canonical(), narrow.z.canonical()]
}
