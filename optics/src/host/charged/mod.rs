//! Runs charged tracks, and turns energy deposits into gensteps.

pub(crate) mod deposits;
mod pack;
pub(crate) mod settings;
pub(crate) mod showers;
pub(crate) mod tracker;
