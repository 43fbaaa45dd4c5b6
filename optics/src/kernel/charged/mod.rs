//! Charged tracks, and the gensteps that they make.

pub(crate) mod counts;
pub(crate) mod kernel;
mod knock_on;
pub(crate) mod media;
pub(crate) mod navigator;
pub(crate) mod radiator;
mod shower;
