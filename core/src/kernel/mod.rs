//! All that is compiled for a GPU.

pub mod algebra;
#[cfg(target_arch = "nvptx64")]
mod gpu_math;
pub mod grid;
pub mod jagged;
pub mod lanes;
pub mod math;
mod memory;
pub mod out_of_line;
pub mod random;
pub mod real;
pub mod traits;
pub mod units;
pub mod view;
pub mod warp;
