//! A shape, a field, a stepper, an actor and a kernel that navray knows nothing of, in safe Rust
//! for both executors. Each has a file of its own.

#![cfg_attr(not(feature = "std"), no_std)]
#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod actor;
#[cfg(feature = "std")]
mod detector;
mod field;
mod kernel;
mod shape;
mod stepper;

pub use actor::Trigger;
#[cfg(feature = "std")]
pub use detector::telescope;
pub use field::Lens;
pub use kernel::{Beam, Hexagons, Pixels};
pub use shape::Hexagon;
pub use stepper::Helix;
