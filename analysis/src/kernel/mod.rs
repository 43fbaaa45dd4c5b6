//! The code that runs on every device, always in `f64`.
//!
//! A step is [`Weigh`], then [`Fill`], then the splines' comparison with the data. For the
//! gradient, [`Pull`], [`Gather`], [`Differentiate`] and [`Gather`] again follow.
//!
//! Whatever differs between vectors is stored with the vector's index last, and so is a launch's
//! index. The threads of a warp then read the same event, and neighbouring values.

pub mod factors;
pub mod fill;
pub mod gradient;
pub mod oscillation;
pub mod weigh;

use fill::Fill;
use gradient::{Differentiate, Gather, Pull};
use weigh::Weigh;

navray_device::kernels! {
    weigh_classes_and_energies = Weigh<'_>;
    fill_shifted_histograms = Fill<'_>;
    pull_groups = Pull<'_>;
    gather_terms = Gather<'_>;
    differentiate_weights = Differentiate<'_>;
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_stored_ptx_is_that_of_this_source() {
        <super::Fill as navray_device::Launch>::check_ptx().unwrap();
    }
}
