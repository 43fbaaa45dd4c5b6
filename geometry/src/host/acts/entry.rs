//! What both forms of ACTS's material maps are read into.

use super::binned::BinnedSlabs;
use crate::host::material::Material;

/// What a map gives one surface or volume.
pub struct Entry {
    /// In the map's file.
    pub place: String,
    pub id: u64,
    pub content: Content,
}

pub enum Content {
    Surface(BinnedSlabs),
    Volume(Material),
}
