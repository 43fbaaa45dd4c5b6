//! Moves tracks through detectors.
//!
//! A [`Propagator`] runs the stock kernels on the CPU or a GPU:
//!
//! ```
//! use navray_core::algebra::Vector3;
//! use navray_device::Device;
//! use navray_geometry::builtin::ToyDetector;
//! use navray_navigation::{Propagator, Settings, Start, Status};
//!
//! let mut settings = Settings::default();
//! settings.field = "0,0,2".parse()?;
//! let propagator = Propagator::<f32>::new(&Device::cpu(1)?, &ToyDetector::default().build()?, settings)?;
//!
//! let muon = Start::free(0, Vector3::zeros(), 0.0, Vector3::new(1.0, 0.5, 0.3), -1.0);
//! let results = propagator.run(&vec![muon].into())?;
//! assert_eq!(results.outcomes[0].status(), Status::LeftWorld);
//! assert!(results.hits.row(0).len() >= 4);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A kernel of your own calls [`propagate`] with a [`Track`], a [`Stepper`], a [`Navigator`] and a
//! chain of [`Actor`]s.

#![cfg_attr(not(feature = "std"), no_std)]

pub mod actor;
mod curve;
pub mod field;
#[cfg(feature = "std")]
pub mod files;
#[cfg(feature = "std")]
pub mod generator;
pub mod interaction;
pub mod navigator;
mod parameters;
mod particle;
mod propagate;
mod status;
pub mod stepper;
mod stock;
#[cfg(feature = "std")]
mod tally;
mod track;
mod transport;
mod traveller;

pub use actor::{Actor, Hit};
pub use curve::Curve;
pub use navigator::{Crossing, Navigator, Passage};
pub use parameters::{BoundParameters, Covariance};
pub use particle::{Particle, UnknownParticle};
pub use propagate::{propagate, take_step, visit_surface};
pub use status::Status;
pub use stepper::Stepper;
#[cfg(feature = "std")]
pub use stock::{MaterialEffects, PropagationError, Propagator, Results, Settings, Target, Tracks};
pub use stock::{Outcome, Start};
#[cfg(feature = "std")]
pub use tally::Tally;
pub use track::Track;
pub use transport::{Variation, Variations};
pub use traveller::{MAX_STEPS, Traveller};
