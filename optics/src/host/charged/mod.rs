//! Runs charged tracks.

mod pack;
pub(crate) mod settings;
pub(crate) mod tracker;
