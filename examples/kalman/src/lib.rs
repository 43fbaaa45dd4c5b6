//! A Kalman filter and smoother, written as navray actors, that fit tracks on the CPU or a GPU.
//!
//! ```
//! use navray::prelude::*;
//! use navray_example_kalman::{Fitter, simulation};
//!
//! let sample = simulation::simulate::<f32>(10)?;
//! let device = Device::open("auto".parse()?, 0)?;
//! let fitter = Fitter::new(&device, &sample.detector, simulation::FIELD)?;
//!
//! let fits = fitter.fit(&sample.candidates)?;
//! let (seed, fitted) = (sample.candidates.seeds[0], fits.summaries[0].perigee);
//! assert!(fitted.covariance[(4, 4)] < seed.covariance[(4, 4)]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![cfg_attr(not(feature = "std"), no_std)]
#![forbid(unsafe_code)]
#![warn(missing_docs)]

// For both executors.
mod filter;
mod kernel;
mod records;
mod smoother;

// For the host.
#[cfg(feature = "std")]
mod fitter;
#[cfg(feature = "std")]
pub mod quality;
#[cfg(feature = "std")]
pub mod simulation;

pub use filter::{Filter, Update};
#[cfg(feature = "std")]
pub use fitter::{Candidates, Fits, Fitter};
pub use kernel::{Fit, Pixels};
pub use records::{Measurement, State, Summary};
pub use smoother::{Note, Smoother};
