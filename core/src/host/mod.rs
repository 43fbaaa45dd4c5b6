//! Owners and builders, which need `std`.

pub mod binning;
pub mod jagged;
pub mod wide;
