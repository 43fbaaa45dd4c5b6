//! Readers, generators and drivers, which need `std`.

pub mod field;
pub mod files;
pub mod generator;
pub mod lanes;
pub mod stock;
pub mod tally;
