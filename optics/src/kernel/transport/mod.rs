//! The stock kernels that move photons, and what they take.

pub(crate) mod kernels;
pub(crate) mod lanes;
pub(crate) mod records;

use navray_core::{DeviceCopy, Real};

use crate::kernel::photon::state::Photon;
use crate::kernel::process::weighting::Weighting;

/// How photons are moved.
#[repr(C)]
#[derive(Clone, Copy, Debug, DeviceCopy)]
#[non_exhaustive]
pub struct TransportSettings {
    /// The seed of all random numbers.
    pub seed: u64,
    /// A photon pauses once it has this many flags beyond its first. A later call with a higher
    /// limit goes on from there. The default is [`NO_LIMIT`](Self::NO_LIMIT).
    pub max_interactions: u32,
    /// Whether weights stand in for absorption.
    pub weighting: Weighting,
}

impl TransportSettings {
    /// Follows every photon to its end. One that is trapped gets the status `PathLimit`: after 2^20
    /// interactions, and at each doubling, that is one whose net speed over the latter half of them
    /// is below a thousandth of c.
    ///
    /// A single [launch](crate::Setup::enqueue_transport) does not look for trapped photons, and
    /// gives one up after ten million steps.
    pub const NO_LIMIT: u32 = u32::MAX;

    /// Whether a photon has neither ended nor paused.
    #[inline(always)]
    pub(crate) fn moves<R: Real>(&self, photon: &Photon<R>) -> bool {
        photon.is_alive() && photon.interactions < self.max_interactions
    }
}

impl Default for TransportSettings {
    fn default() -> Self {
        Self { seed: 0, max_interactions: Self::NO_LIMIT, weighting: Weighting::default() }
    }
}
