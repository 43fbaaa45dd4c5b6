//! Where photons come from: arrays, beams, and the gensteps of torches and charged particles.
//!
//! A [`Source`] lists a run's photons, which are then born on the device. The functions that make
//! one photon can be called from any kernel.

mod beam;
mod birth;
mod frame;
mod genstep;
mod kernels;
#[cfg(feature = "std")]
mod piece;
#[cfg(feature = "std")]
mod rows;
mod step;
#[cfg(feature = "std")]
mod supply;
mod torch;

pub use beam::Beam;
pub use birth::input_photon;
pub use genstep::{
    CerenkovLight, ChargedStep, Emission, Genstep, ScintillationLight, Torch, TorchShape,
};
#[cfg(feature = "std")]
pub(crate) use piece::bear_on_device;
pub use step::{cerenkov_photon, scintillation_photon};
#[cfg(feature = "std")]
pub use supply::Source;
pub use torch::torch_photon;
