//! The generation of photons.

pub(crate) mod beam;
pub(crate) mod frame;
pub(crate) mod genstep;
pub(crate) mod initial;
pub(crate) mod kernels;
pub(crate) mod step;
pub(crate) mod torch;
