//! Fields, steppers, navigators, actors and the propagator of navray.

#![cfg_attr(not(feature = "std"), no_std)]

pub mod field;
pub mod interaction;
mod particle;

pub use particle::{Particle, UnknownParticle};
