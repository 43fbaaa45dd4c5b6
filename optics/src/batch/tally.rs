//! Counts how photons ended, on the device and in whole numbers, so that no order matters.

use navray_core::{DeviceCopy, Kernel, Real, View, ViewMut};
#[cfg(feature = "std")]
use navray_device::{Buffer, DeviceError, HostBuffer};
use navray_navigation::Status;

use crate::{Flag, StoredPhoton};

/// The photons that one thread counts; a byte holds each of its counts.
const GROUP: u32 = 64;
/// Weights are summed in units of 2^-32, as whole parts and fractions.
const WEIGHT_UNIT: f64 = (1u64 << 32) as f64;

// The places of the counters.
const FLAGS: u32 = 0;
const STATUSES: u32 = 16;
const INTERACTIONS: u32 = 32;
const WHOLE_WEIGHT: u32 = 33;
const FRACTIONAL_WEIGHT: u32 = 34;
/// The complement of the first fault's slot × 256 + status, so that 0 means none.
const FIRST_FAULT: u32 = 35;
const WEIGHTED: u32 = 36;
#[cfg(feature = "std")]
const COUNTERS: usize = 37;
const _: () = assert!(Status::ALL.len() <= 16);

#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
struct Count<'a, R: Real> {
    photons: View<'a, StoredPhoton<R>>,
    counters: ViewMut<'a, u64>,
}

impl<R: Real> Count<'_, R> {
    #[inline(always)]
    fn add(&self, counter: u32, amount: u64) {
        if amount != 0 {
            self.counters.fetch_add(counter, amount);
        }
    }
}

impl<R: Real> Kernel for Count<'_, R> {
    #[inline(always)]
    fn run(&self, group: u32) {
        let (mut flags, mut statuses) = (0u128, 0u128);
        let (mut interactions, mut whole, mut fraction, mut fault) = (0, 0, 0, 0);
        let mut weighted = 0;
        let first = group * GROUP;
        for slot in first..first + GROUP.min(self.photons.len() - first) {
            let photon = self.photons.at(slot).restore(0);
            flags += 1 << (8 * photon.latest() as u32);
            statuses += 1 << (8 * photon.status() as u32);
            interactions += u64::from(photon.interactions());
            weighted += u64::from(photon.weight != 1.0);
            if photon.latest() == Flag::Detected {
                let units = (photon.weight.to_f64() * WEIGHT_UNIT + 0.5) as u64;
                whole += units >> 32;
                fraction += units & 0xFFFF_FFFF;
            }
            if !(photon.is_alive() || photon.status().is_finished()) {
                fault = fault.max(!(u64::from(slot) << 8 | photon.status() as u64));
            }
        }
        for kind in 0..16 {
            self.add(FLAGS + kind, (flags >> (8 * kind)) as u8 as u64);
            self.add(STATUSES + kind, (statuses >> (8 * kind)) as u8 as u64);
        }
        self.add(INTERACTIONS, interactions);
        self.add(WEIGHTED, weighted);
        self.add(WHOLE_WEIGHT, whole);
        self.add(FRACTIONAL_WEIGHT, fraction);
        if fault != 0 {
            self.counters.fetch_max(FIRST_FAULT, fault);
        }
    }
}

kernels! {
    count_fates<R> = Count<'_, R>;
}

/// A count that is queued.
#[cfg(feature = "std")]
pub(crate) struct PendingTally(HostBuffer<u64>);

#[cfg(feature = "std")]
impl PendingTally {
    pub fn enqueue<R: Real>(photons: &Buffer<StoredPhoton<R>>) -> Result<Self, DeviceError> {
        let (stream, groups) = (photons.device(), (photons.len() as u32).div_ceil(GROUP));
        let mut counters = stream.zeroed(COUNTERS)?;
        stream
            .enqueue(&Count { photons: photons.view(), counters: counters.view_mut() }, groups)?;
        super::enqueue_download(&counters).map(Self)
    }

    /// Waits for the number of photons that are under way.
    pub fn alive(&self) -> Result<u64, DeviceError> {
        Ok(self.0.read()?[(STATUSES + Status::Alive as u32) as usize])
    }

    /// Waits for whether any photon has a weight other than 1.
    pub fn has_weights(&self) -> Result<bool, DeviceError> {
        Ok(self.0.read()?[WEIGHTED as usize] > 0)
    }

    /// Waits for the count, and adds it to that of the photons before `first_row`.
    pub fn add_to(&self, tally: &mut Tally, first_row: u64) -> Result<(), DeviceError> {
        let counters = self.0.read()?;
        let at = |counter: u32| counters[counter as usize];
        if let Some(status) = Status::from_code(!at(FIRST_FAULT) as u32 & 0xFF) {
            let row = first_row + (!at(FIRST_FAULT) >> 8);
            tally.first_fault.get_or_insert((row, status));
        }
        for kind in 0..16 {
            tally.by_flag[kind as usize] += at(FLAGS + kind);
            tally.by_status[kind as usize] += at(STATUSES + kind);
        }
        tally.interactions += at(INTERACTIONS);
        tally.weight_units +=
            (u128::from(at(WHOLE_WEIGHT)) << 32) + u128::from(at(FRACTIONAL_WEIGHT));
        Ok(())
    }
}

/// Totals over any number of batches. They do not depend on how the photons were divided.
#[cfg(feature = "std")]
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    by_flag: [u64; 16],
    by_status: [u64; 16],
    interactions: u64,
    weight_units: u128,
    first_fault: Option<(u64, Status)>,
}

#[cfg(feature = "std")]
impl Tally {
    /// The number of photons.
    pub fn photons(&self) -> u64 {
        self.by_flag.iter().sum()
    }

    /// How many have this as their latest flag.
    pub fn fate(&self, flag: Flag) -> u64 {
        self.by_flag[flag as usize]
    }

    /// How many have this status. Those that are `Alive` after transport reached the limit on
    /// their interactions, and those at the `PathLimit` were trapped.
    pub fn status(&self, status: Status) -> u64 {
        self.by_status[status as usize]
    }

    /// The sum of the weights of those detected, each rounded to 2^-32.
    pub fn detected_weight(&self) -> f64 {
        self.weight_units as f64 / WEIGHT_UNIT
    }

    /// The mean number of flags beyond the first; 0 if there are no photons.
    pub fn mean_interactions(&self) -> f64 {
        self.interactions as f64 / self.photons().max(1) as f64
    }

    /// The row and the status of the first photon that was ended by a fault.
    pub fn first_fault(&self) -> Option<(u64, Status)> {
        self.first_fault
    }
}
