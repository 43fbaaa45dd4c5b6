//! Readers, writers and drivers, which need `std`.

pub mod batch;
pub mod files;
pub mod fitter;
mod lanes;
mod launch;
pub mod resolution;
mod seeds;
pub mod settings;
pub mod tracks;
