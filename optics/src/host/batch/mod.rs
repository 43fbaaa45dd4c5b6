//! Photons that stay on a device, and what can be done with them there.

pub(crate) mod photons;
pub(crate) mod rounds;
pub(crate) mod selection;
mod stragglers;
pub(crate) mod tally;
