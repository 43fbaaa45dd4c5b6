//! All that is compiled without `std`, and so for the GPU.

pub mod flat;
pub mod kind;
pub mod medium;
pub mod shape;
pub mod transform;
