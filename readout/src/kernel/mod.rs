//! All that is compiled for the GPU.

#[cfg(feature = "std")]
static PTX: &[u8] = include_bytes!(env!("NAVRAY_PTX"));

macro_rules! kernels {
    ($($list:tt)+) => { navray_device::kernels!(@in crate::kernel::PTX; $($list)+); };
}

pub(crate) mod cell;
pub(crate) mod pdf;
pub(crate) mod read_out;
