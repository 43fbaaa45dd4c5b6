//! All that is compiled for a GPU.

mod declare;
#[cfg(target_arch = "nvptx64")]
pub mod gpu_runtime;
#[cfg(any(feature = "std", target_arch = "nvptx64"))]
pub mod panic_place;
#[cfg_attr(not(feature = "std"), allow(dead_code))]
pub mod scan;
