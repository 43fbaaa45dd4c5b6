//! The generation of photons.

pub(crate) mod beam;
pub(crate) mod birth;
mod frame;
pub(crate) mod genstep;
pub(crate) mod kernels;
pub(crate) mod step;
pub(crate) mod torch;
