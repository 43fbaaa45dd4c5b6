//! Pictures of detectors, tracks and photons, and HTML reports of navray's checks.
//!
//! The `navray` crate has these modules in `navray::validation`.

#![cfg_attr(not(feature = "std"), no_std)]
#![forbid(unsafe_code)]

#[cfg(feature = "std")]
pub mod picture;
#[cfg(feature = "std")]
pub mod report;
