//! The stock kernels that move photons, and what they take.

mod kernels;
mod records;

#[cfg(feature = "std")]
pub(crate) use kernels::{Admit, Locate, Transport};
use navray_core::DeviceCopy;
pub use records::Records;

use crate::Weighting;

/// How photons are moved.
#[repr(C)]
#[derive(Clone, Copy, Debug, DeviceCopy)]
#[non_exhaustive]
pub struct TransportSettings {
    /// The seed of all random numbers.
    pub seed: u64,
    /// A photon pauses once it has this many flags beyond its first. A later call with a higher
    /// limit goes on from there.
    pub max_interactions: u32,
    /// Whether weights stand in for absorption.
    pub weighting: Weighting,
}

impl Default for TransportSettings {
    fn default() -> Self {
        Self { seed: 0, max_interactions: 1000, weighting: Weighting::default() }
    }
}
