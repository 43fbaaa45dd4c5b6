//! Units and physical constants.
//!
//! Lengths are in mm, energies, momenta and masses in GeV, charges in e, angles in radians, fields
//! in tesla, and a track's time in mm (c = 1). Multiply by a unit to bring a value in, and divide
//! to take it out: `15.0 * UM` is 0.015 mm.

/// One micrometre, in mm.
pub const UM: f64 = 1e-3;
/// One centimetre, in mm.
pub const CM: f64 = 10.0;
/// One metre, in mm.
pub const M: f64 = 1e3;

/// One electronvolt, in GeV.
pub const EV: f64 = 1e-9;
/// One MeV, in GeV.
pub const MEV: f64 = 1e-3;

/// One nanosecond of track time, in mm.
pub const NS: f64 = 299.792_458;

/// The curvature, in 1/mm, of a track with q/p = 1 e/GeV across a field of 1 T.
/// detray's files give fields in this unit, GeV/(e mm).
pub const GEV_PER_TESLA_MM: f64 = 0.299_792_458e-3;

/// The electron's mass, in GeV.
pub const ELECTRON_MASS: f64 = 0.510_998_95 * MEV;
