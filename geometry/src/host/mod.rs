//! Builders, checks, readers and uploads, which need `std`.

pub mod acts;
pub mod blocks;
pub mod builtin;
pub mod detray;
pub mod document;
pub mod envelope;
pub mod in_lanes;
pub mod material;
pub mod model;
pub mod open;
pub mod pack;
pub mod shape;
pub mod transform;
