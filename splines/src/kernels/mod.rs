//! The code that runs on every device.
//!
//! A step is [`Locate`], then [`Fill`] (or [`FillBatch`]), then [`Compare`]. For the gradient,
//! [`Differentiate`] and [`Collect`] follow.

mod batch;
mod compare;
mod exact_sum;
mod fill;
mod gradient;
mod locate;
mod reorder;
mod tiles;
mod weights;

pub use batch::{BATCH, FillBatch};
pub use compare::{Compare, Observation, Stamped};
pub use exact_sum::{MOST_TERMS, Sums, WORDS};
pub use fill::{Events, Fill};
pub use gradient::{Collect, Differentiate};
pub use locate::{Locate, MOST_CARRIED, Point, Points};
pub use reorder::{ReplaceBins, ReplaceWeights};
pub use tiles::{Entry, Series, Tiles};
pub use weights::{EventWeights, SplineWeights};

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
