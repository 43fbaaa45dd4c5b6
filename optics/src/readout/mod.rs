//! Turns detected photons into the signals of channels.
//!
//! [`Electronics`] says which channel each sensor feeds and how it answers a photoelectron. A
//! [`Readout`] holds that on a device, and adds batches of photons to [`Channels`].
//!
//! ```
//! use navray_device::Device;
//! use navray_optics::readout::{Distribution, Electronics, Readout};
//!
//! let mut electronics = Electronics::default();
//! electronics.time = Distribution::gaussian(0.0, 1.2)?;
//! electronics.channels = Some(vec![Some(0), Some(0), None, Some(1)]);
//! let readout = Readout::new(&Device::cpu(1)?, &electronics, 4)?;
//!
//! // Ten events, each read out 50 times. `readout.enqueue` adds photons to them.
//! let channels = readout.channels(0..10, 50)?;
//! assert_eq!(channels.read()?.trial(9, 49).len(), 2);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub(crate) mod cell;
#[cfg(feature = "std")]
mod channels;
#[cfg(feature = "std")]
mod electronics;
#[cfg(feature = "std")]
mod error;
#[cfg(feature = "std")]
mod files;
#[cfg(feature = "std")]
mod host;
mod kernel;

pub use cell::Signal;
#[cfg(feature = "std")]
pub use {
    channels::{Channels, Signals},
    electronics::{Distribution, Electronics},
    error::ReadoutError,
    files::SignalWriter,
    host::Readout,
};
