//! Photons that stay on a device, and what can be done with them there.

pub(crate) mod photons;
pub(crate) mod rounds;
pub(crate) mod selection;
pub(crate) mod tally;
