//! Turns detected photons into the signals of channels.
//!
//! [`Electronics`] says which channel each sensor feeds and how it answers a photoelectron. A
//! [`Readout`] holds that on a device, and adds batches of photons to [`Channels`].
//!
//! ```
//! use navray_device::Device;
//! use navray_readout::{Distribution, Electronics, Readout};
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

#![cfg_attr(not(feature = "std"), no_std)]
#![forbid(unsafe_code)]

#[cfg(feature = "std")]
mod host;
#[cfg_attr(not(feature = "std"), allow(dead_code, reason = "the host makes what kernels read"))]
mod kernel;

#[cfg(feature = "std")]
pub use crate::host::{
    channels::{Channels, Signals},
    electronics::{Distribution, Electronics},
    error::ReadoutError,
    files::SignalWriter,
    hit_channels::{ChannelHit, HitChannels},
    readout::Readout,
};
pub use crate::kernel::cell::Signal;

#[cfg(feature = "std")]
pub mod pdf {
    //! Each channel's distribution of signals under a hypothesis, and from those an event's likelihood.
    //!
    //! Simulate the hypothesis many times into [`Channels`](crate::Channels). [`Histograms`]
    //! tabulates those trials, and a [`Likelihood`] compares them with one event.
    //!
    //! ```
    //! use navray_device::Device;
    //! use navray_readout::pdf::{Estimator, Likelihood, Window};
    //! use navray_readout::{Channels, Electronics, Readout, Signal};
    //!
    //! let device = Device::cpu(1)?;
    //! let darkness = Readout::new(&device, &Electronics::default(), 2)?.channels(0..10, 5)?;
    //! let event = Channels::measured(&device, &[Signal::NONE, Signal::hit(12.5, 1.0)])?;
    //!
    //! let mut likelihood = Likelihood::new(&device, &Window::time(0.0..100.0), Estimator::nearest(20))?;
    //! let nll = likelihood.evaluate(&darkness, &event, 0, 0)?;
    //! // No trial explains the hit, so it has the floor: half a trial in 50, spread over 100 ns.
    //! assert_eq!(nll.floored, 1);
    //! assert!((nll.value + f64::ln(0.5 / 50.0 / 100.0)).abs() < 1e-12);
    //! # Ok::<(), Box<dyn std::error::Error>>(())
    //! ```

    pub use crate::host::pdf::histograms::{Histograms, Tabulated};
    pub use crate::host::pdf::likelihood::{Likelihood, Nll, Term};
    pub use crate::host::pdf::settings::{Estimator, Window};
}
