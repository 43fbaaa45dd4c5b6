//! Files, tables and drivers: all that needs `std`.

pub mod analysis;
pub mod chain;
pub mod curvature;
pub mod engine;
pub mod error;
pub mod files;
pub mod minimise;
pub mod model;
pub mod oscillator;
pub mod parameters;
pub mod scan;
