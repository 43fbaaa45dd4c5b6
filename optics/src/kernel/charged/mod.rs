//! Charged tracks, and the gensteps that they make.

mod counts;
pub(crate) mod kernel;
pub(crate) mod media;
pub(crate) mod navigator;
pub(crate) mod radiator;
