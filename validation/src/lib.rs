//! Checks navigation against brute force, and shows the results.

#![cfg_attr(not(feature = "std"), no_std)]

#[cfg(feature = "std")]
mod geometry;
#[cfg(feature = "std")]
pub mod picture;
#[cfg(feature = "std")]
pub mod report;
#[cfg(feature = "std")]
mod results;

#[cfg(feature = "std")]
pub use geometry::{
    BadTolerance, Defect, Finding, FindingGroup, GeometryCheck, GeometryReport, validate_geometry,
};
#[cfg(feature = "std")]
pub use results::{
    Counts, Fault, FaultKind, FaultyTrack, MaterialReport, MaterialRow, NavigationReport,
    Residuals, TracePoint,
};
