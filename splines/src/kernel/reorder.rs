//! Brings the caller's weights and bins for one sample into the order of the tiles.

use navray_core::{DeviceCopy, Kernel, Real, View, ViewMut};

use crate::kernel::fill::NO_BIN;

/// One index for each of the sample's places.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct ReplaceWeights<'a, R: Real> {
    /// The event at each place.
    pub order: View<'a, u32>,
    pub source: View<'a, R>,
    pub weights: ViewMut<'a, R>,
    /// Lowered to the first event whose weight is not finite. Such an event weighs nothing.
    pub fault: ViewMut<'a, u32>,
}

impl<R: Real> Kernel for ReplaceWeights<'_, R> {
    #[inline(always)]
    fn run(&self, place: u32) {
        let event = self.order.at(place);
        let mut weight = self.source.at(event);
        if !weight.is_finite() {
            self.fault.fetch_min(0, event);
            weight = R::ZERO;
        }
        self.weights.set(place, weight);
    }
}

/// One index for each of the sample's places.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct ReplaceBins<'a> {
    /// The event at each place.
    pub order: View<'a, u32>,
    /// Numbered within the sample.
    pub source: View<'a, u32>,
    /// Numbered through all samples.
    pub bins: ViewMut<'a, u32>,
    /// Lowered to the first event whose bin does not exist. Such an event is left in none.
    pub fault: ViewMut<'a, u32>,
    pub first_bin: u32,
    pub bin_count: u32,
}

impl Kernel for ReplaceBins<'_> {
    #[inline(always)]
    fn run(&self, place: u32) {
        let event = self.order.at(place);
        let bin = self.source.at(event);
        if bin >= self.bin_count && bin != NO_BIN {
            self.fault.fetch_min(0, event);
        }
        self.bins.set(place, if bin < self.bin_count { self.first_bin + bin } else { NO_BIN });
    }
}
