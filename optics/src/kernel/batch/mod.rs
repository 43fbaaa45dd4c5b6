//! The kernels that copy, pick and count the photons of a batch.

pub(crate) mod kernels;
pub(crate) mod selection;
pub(crate) mod tally;
