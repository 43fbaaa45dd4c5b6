//! All that is compiled for the GPU.

#[cfg(feature = "std")]
static PTX: &[u8] = include_bytes!(env!("NAVRAY_PTX"));

#[cfg(not(test))]
macro_rules! kernels {
    ($($list:tt)+) => { navray_device::kernels!(@in crate::kernel::PTX; $($list)+); };
}

// The unit tests launch none of these, and need not wait for them to be compiled again.
#[cfg(test)]
macro_rules! kernels {
    ($($name:ident $(<$real:ident>)? = $kernel:ty;)+) => {
        $(impl$(<$real: navray_core::Real>)? navray_device::Launch for $kernel {})+
    };
}

pub(crate) mod calibration;
pub(crate) mod map;
pub(crate) mod sum;
pub(crate) mod time_bins;
