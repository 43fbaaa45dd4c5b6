//! All that is compiled for the GPU. Each module imports only from those before it: `photon`,
//! `tables`, `process`, `navigator`, `source`, `transport`, `regroup`, `batch`, `charged`.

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

pub(crate) mod batch;
pub(crate) mod charged;
pub mod navigator;
pub(crate) mod photon;
pub(crate) mod process;
pub(crate) mod regroup;
pub(crate) mod source;
pub(crate) mod tables;
pub(crate) mod transport;
