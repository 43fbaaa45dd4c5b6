//! All that is compiled for a GPU.

pub mod grids;
pub mod launches;
pub mod maths;
pub mod memory;
