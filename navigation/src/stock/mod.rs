//! The kernels that navray ships for tracks, and the host's driver for them.

mod job;
mod kernels;
mod order;
#[cfg(feature = "std")]
mod propagator;
mod records;
#[cfg(feature = "std")]
mod settings;
#[cfg(feature = "std")]
mod tracks;

pub use records::{Outcome, Start};
#[cfg(feature = "std")]
pub use {
    propagator::{PropagationError, Propagator},
    settings::{MaterialEffects, Settings, Target},
    tracks::{Results, Tracks},
};
