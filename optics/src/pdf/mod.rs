//! Each channel's distribution of signals under a hypothesis, and from those an event's likelihood.
//!
//! Simulate the hypothesis many times into [`Channels`](crate::readout::Channels). [`Histograms`]
//! tabulates those trials, and a [`Likelihood`] compares them with one event.
//!
//! ```
//! use navray_device::Device;
//! use navray_optics::pdf::{Estimator, Likelihood, Window};
//! use navray_optics::readout::{Channels, Electronics, Readout, Signal};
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

mod estimate;
#[cfg(feature = "std")]
mod histograms;
mod kernels;
#[cfg(feature = "std")]
mod likelihood;
mod region;
#[cfg(feature = "std")]
mod settings;

#[cfg(feature = "std")]
pub use {
    histograms::{Histograms, Tabulated},
    likelihood::{Likelihood, Nll, Term},
    settings::{Estimator, Window},
};
