//! Totals of how photons ended.

use navray_core::Real;
use navray_device::{Buffer, DeviceError, HostBuffer};
use navray_navigation::Status;

use crate::kernel::batch::tally::{
    COUNTERS, FIRST_FAULT, FLAGS, FRACTIONAL_WEIGHT, INTERACTIONS, STATUSES, WEIGHTED, WHOLE_WEIGHT,
};
use crate::kernel::batch::tally::{Count, GROUP, WEIGHT_UNIT};
use crate::kernel::photon::flag::Flag;
use crate::kernel::photon::stored::StoredPhoton;

/// A count that is queued.
pub(crate) struct PendingTally(HostBuffer<u64>);

impl PendingTally {
    pub fn enqueue<R: Real>(photons: &Buffer<StoredPhoton<R>>) -> Result<Self, DeviceError> {
        let (stream, groups) = (photons.device(), (photons.len() as u32).div_ceil(GROUP));
        let mut counters = stream.zeroed(COUNTERS)?;
        stream
            .enqueue(&Count { photons: photons.view(), counters: counters.view_mut() }, groups)?;
        counters.enqueue_to_host().map(Self)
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
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    by_flag: [u64; 16],
    by_status: [u64; 16],
    interactions: u64,
    weight_units: u128,
    first_fault: Option<(u64, Status)>,
}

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

    /// Each status, and how many have it.
    pub fn statuses(&self) -> impl Iterator<Item = (Status, u64)> {
        Status::ALL.iter().map(|&status| (status, self.status(status)))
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
