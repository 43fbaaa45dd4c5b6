//! Builders, files and drivers: all that needs `std`.

pub mod binning;
pub mod builder;
pub mod error;
pub mod files;
pub mod interpolation;
pub mod layout;
pub mod likelihood;
pub mod limits;
pub mod locator;
pub mod parameter;
pub mod prior;
pub mod reweighter;
pub mod set;
pub mod signs;
