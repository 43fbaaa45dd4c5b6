//! Sums ended photons into the cells that they fall in, and into no others.
//!
//! Most pairs of a voxel and a sensor see no light. So each has only a bit, and a scan of the bits
//! gives those that are set their places, in order.

use navray_core::{DeviceCopy, Kernel, Real, View, ViewMut};
use navray_navigation::Status;
use navray_optics::{Flag, NONE, StoredPhoton};

use crate::kernel::sum;
use crate::kernel::time_bins::TimeBins;

kernels! {
    mark_cells<R> = MarkCells<'_, R>;
    fill_cells<R> = FillCells<'_, R>;
}

/// A cell has its key, the sums of weights and of their squares, and the complement of the bits of
/// its earliest time.
pub(crate) const CELL_WORDS: u32 = 6;
pub(crate) const STATUSES: u32 = 16;

/// The keys of one voxel: for each sensor its bins and then the time outside them, and after all
/// those each status that needs counting.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub(crate) struct Keys {
    pub sensors: u32,
    pub time_bins: TimeBins,
}

impl Keys {
    #[inline(always)]
    pub fn per_sensor(&self) -> u32 {
        self.time_bins.count() + 1
    }

    #[inline(always)]
    pub fn first_status(&self) -> u32 {
        self.sensors * self.per_sensor()
    }

    #[inline(always)]
    pub fn per_voxel(&self) -> u32 {
        self.first_status() + STATUSES
    }
}

#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub(crate) struct MarkCells<'a, R: Real> {
    pub photons: View<'a, StoredPhoton<R>>,
    pub photons_per_voxel: u32,
    pub layout: Keys,
    /// Each photon's, or [`NONE`].
    pub keys: ViewMut<'a, u32>,
    /// A bit for each key, and how many are set in each word.
    pub masks: ViewMut<'a, u64>,
    pub counts: ViewMut<'a, u64>,
}

impl<R: Real> Kernel for MarkCells<'_, R> {
    #[inline(always)]
    fn run(&self, slot: u32) {
        let (photon, layout) = (self.photons.at(slot).restore(0), &self.layout);
        let own = match photon.status() {
            Status::Stopped
                if photon.latest() == Flag::Detected && photon.sensor() < layout.sensors =>
            {
                photon.sensor() * layout.per_sensor() + layout.time_bins.of(photon.time)
            }
            Status::Stopped | Status::LeftWorld => return self.keys.set(slot, NONE),
            status => layout.first_status() + status as u32,
        };
        let key = slot / self.photons_per_voxel * layout.per_voxel() + own;
        let bit = 1 << (key % 64);
        if self.masks.at(key / 64) & bit == 0 && self.masks.fetch_or(key / 64, bit) & bit == 0 {
            self.counts.fetch_add(key / 64, 1);
        }
        self.keys.set(slot, key);
    }
}

/// Fills as many cells as there is capacity for.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub(crate) struct FillCells<'a, R: Real> {
    pub photons: View<'a, StoredPhoton<R>>,
    pub keys: View<'a, u32>,
    pub masks: View<'a, u64>,
    /// The bits that are set before each word.
    pub before: View<'a, u64>,
    pub cells: ViewMut<'a, u64>,
}

impl<R: Real> Kernel for FillCells<'_, R> {
    #[inline(always)]
    fn run(&self, slot: u32) {
        let key = self.keys.at(slot);
        if key == NONE {
            return;
        }
        let earlier = self.masks.at(key / 64) & ((1 << (key % 64)) - 1);
        let cell = self.before.at(key / 64) as u32 + earlier.count_ones();
        if cell >= self.cells.len() / CELL_WORDS {
            return;
        }
        let (photon, first) = (self.photons.at(slot).restore(0), cell * CELL_WORDS);
        self.cells.set(first, key.into());
        if photon.latest() != Flag::Detected {
            return sum::add(self.cells, first + 1, 1.0);
        }
        let weight = f64::from(photon.weight);
        sum::add(self.cells, first + 1, weight);
        sum::add(self.cells, first + 3, weight * weight);
        // Times are positive, so their bits have their order.
        self.cells.fetch_max(first + 5, !photon.time.to_bits());
    }
}
