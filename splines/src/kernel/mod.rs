//! The code that runs on every device.
//!
//! A step is [`Locate`], then [`Fill`] (or [`FillBatch`]), then [`Compare`]. For the gradient,
//! [`Differentiate`] and [`Collect`] follow.

pub mod batch;
pub mod compare;
pub mod cubic;
pub mod dual;
pub mod exact_sum;
pub mod fill;
pub mod gradient;
pub mod locate;
pub mod reorder;
pub mod statistic;
pub mod tiles;
pub mod weights;

use batch::FillBatch;
use compare::Compare;
use fill::Fill;
use gradient::{Collect, Differentiate};
use locate::Locate;
use reorder::{ReplaceBins, ReplaceWeights};
use weights::{EventWeights, SplineWeights};

navray_device::kernels! {
    locate_segments<R> = Locate<'_, R>;
    event_weights<R> = EventWeights<'_, R>;
    spline_weights<R> = SplineWeights<'_, R>;
    fill_histogram<R> = Fill<'_, R>;
    fill_histograms<R> = FillBatch<'_, R>;
    compare_bins = Compare<'_>;
    differentiate<R> = Differentiate<'_, R>;
    collect_gradient<R> = Collect<'_, R>;
    replace_weights<R> = ReplaceWeights<'_, R>;
    replace_bins = ReplaceBins<'_>;
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_stored_ptx_is_that_of_this_source() {
        <super::Compare as navray_device::Launch>::check_ptx().unwrap();
    }
}
