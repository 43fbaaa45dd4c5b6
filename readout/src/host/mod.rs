//! Owners, settings and files.

pub(crate) mod channels;
pub(crate) mod electronics;
pub(crate) mod error;
pub(crate) mod files;
pub(crate) mod hit_channels;
pub(crate) mod pdf;
pub(crate) mod readout;
