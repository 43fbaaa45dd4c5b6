//! Checks navigation against brute force.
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
mod host;
#[cfg_attr(not(feature = "std"), allow(dead_code, unused_imports, reason = "the host uses them"))]
mod kernel;

/// The edges of masks as polygons, which `navray-draw` shares with the geometry checks.
#[cfg(feature = "std")]
#[doc(hidden)]
pub mod contours {
    pub use crate::host::geometry::contour::{length, simplified};
    pub use crate::host::geometry::outline::{Outline, Outlines, edges};
}

#[cfg(feature = "proptest")]
pub use host::strategies;
#[cfg(feature = "std")]
pub use host::{
    geometry::{
        BadTolerance, Defect, Finding, FindingGroup, GeometryCheck, GeometryReport,
        validate_geometry,
    },
    replay::{Event, Replay},
    results::{
        Counts, Fault, FaultKind, FaultyTrack, MaterialReport, MaterialRow, NavigationReport,
        Residuals, TracePoint,
    },
    settings::{Settings, ValidationError},
    truth::{Scanner, TrueCrossing, TrueTrack, TruthReader, TruthWriter},
    validator::Validator,
};
