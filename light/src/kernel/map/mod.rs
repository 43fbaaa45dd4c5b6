//! The births and the tally of a map's photons.

pub(crate) mod births;
pub(crate) mod tally;
