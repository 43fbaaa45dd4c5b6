//! Lists a run's photons, and has them generated on the device.

pub(crate) mod generator;
mod rows;
pub(crate) mod supply;
pub(crate) mod torch;
