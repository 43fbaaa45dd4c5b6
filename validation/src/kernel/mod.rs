//! All that is compiled without `std`, and so for the GPU.

pub mod truth;
pub mod validate;
