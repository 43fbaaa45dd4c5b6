//! The kernels that navray ships for tracks.

pub mod job;
pub mod kernels;
pub mod order;
mod records;

pub use records::{Outcome, Start};
