//! Densities and likelihoods, on the device.

pub(crate) mod estimate;
pub(crate) mod kernels;
pub(crate) mod region;
