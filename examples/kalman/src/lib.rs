//! A Kalman filter, written as a navray actor. This library is compiled for the CPU and for the GPU.

#![cfg_attr(not(feature = "std"), no_std)]
#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod filter;
mod kernel;

pub use filter::{Filter, Measurement, State};
pub use kernel::{Filtering, Pixels};
