//! Checks navigation against brute force, and shows the results.
//!
//! A [`Validator`] moves tracks with the navigator, solves their exact rays or helices against
//! every surface, and compares the two:
//!
//! ```
//! use navray_core::algebra::Vector3;
//! use navray_device::Device;
//! use navray_geometry::builtin::ToyDetector;
//! use navray_navigation::generator::TrackGenerator;
//! use navray_validation::{Settings, Validator};
//!
//! let mut settings = Settings::default();
//! settings.field = Vector3::new(0.0, 0.0, 2.0);
//! let validator = Validator::<f32>::new(&Device::cpu(1)?, &ToyDetector::default().build()?, settings)?;
//!
//! let tracks = TrackGenerator::default().tracks(0..1000)?;
//! let report = validator.navigation(&tracks.starts)?;
//! assert!(report.passed(), "{}", report.faulty[0]);
//! assert!(validator.material(&tracks.starts)?.passed());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`Scanner::compare`] judges the hits of any other kernel in the same way. The `proptest` feature
//! adds `strategies`, for property tests with random tracks and detectors.

#![cfg_attr(not(feature = "std"), no_std)]

#[cfg(feature = "std")]
mod bodies;
#[cfg(feature = "std")]
mod compare;
#[cfg(feature = "std")]
mod geometry;
mod kernel;
#[cfg(feature = "std")]
pub mod picture;
#[cfg(feature = "std")]
mod replay;
#[cfg(feature = "std")]
pub mod report;
#[cfg(feature = "std")]
mod results;
#[cfg(feature = "std")]
mod room;
#[cfg(feature = "std")]
mod settings;
#[cfg(feature = "proptest")]
pub mod strategies;
mod truth;
#[cfg(feature = "std")]
mod validator;

#[cfg(feature = "std")]
pub use bodies::{Overlap, OverlapCheck, OverlapError, OverlapReport, find_overlaps, outline};
#[cfg(feature = "std")]
pub use geometry::{
    BadTolerance, Defect, Finding, FindingGroup, GeometryCheck, GeometryReport, validate_geometry,
};
#[cfg(feature = "std")]
pub use results::{
    Counts, Fault, FaultKind, FaultyTrack, MaterialReport, MaterialRow, NavigationReport,
    Residuals, TracePoint,
};
#[cfg(feature = "std")]
pub use {
    replay::{Event, Replay},
    settings::{Settings, ValidationError},
    truth::{Scanner, TrueCrossing, TrueTrack, TruthReader, TruthWriter},
    validator::Validator,
};
