//! Reads, checks and packs meshes.

pub(crate) mod affine;
pub(crate) mod assembly;
mod files;
pub(crate) mod pack;
mod screen;
pub(crate) mod shape;
pub(crate) mod topology;
