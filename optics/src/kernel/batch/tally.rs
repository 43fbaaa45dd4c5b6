//! Counts how photons ended, on the device and in whole numbers, so that no order matters.

use navray_core::{DeviceCopy, Kernel, Real, View, ViewMut};
use navray_navigation::Status;

use crate::kernel::photon::flag::Flag;
use crate::kernel::photon::stored::StoredPhoton;

/// The photons that one thread counts; a byte holds each of its counts.
pub(crate) const GROUP: u32 = 64;
/// Weights are summed in units of 2^-32, as whole parts and fractions.
pub(crate) const WEIGHT_UNIT: f64 = (1u64 << 32) as f64;

// The places of the counters.
pub(crate) const FLAGS: u32 = 0;
pub(crate) const STATUSES: u32 = 16;
pub(crate) const INTERACTIONS: u32 = 32;
pub(crate) const WHOLE_WEIGHT: u32 = 33;
pub(crate) const FRACTIONAL_WEIGHT: u32 = 34;
/// The complement of the first fault's slot × 256 + status, so that 0 means none.
pub(crate) const FIRST_FAULT: u32 = 35;
pub(crate) const WEIGHTED: u32 = 36;
pub(crate) const COUNTERS: usize = 37;
const _: () = assert!(Status::ALL.len() <= 16);

#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub(crate) struct Count<'a, R: Real> {
    pub(crate) photons: View<'a, StoredPhoton<R>>,
    pub(crate) counters: ViewMut<'a, u64>,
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
