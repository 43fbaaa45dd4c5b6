//! A detector as kernels see it: flat arrays of records, linked by index.

pub(crate) mod doors;
mod envelope;
pub(crate) mod facet;
pub(crate) mod filling;
mod layout;
mod locate;
pub(crate) mod materials;
pub(crate) mod search;
pub(crate) mod view;

pub use doors::{Door, TubeFace};
pub use envelope::Approach;
pub(crate) use envelope::Envelope;
pub use facet::Facet;
pub use layout::{Accelerators, Layout, Stock};
pub use materials::{Layer, MaterialView};
pub use search::Candidates;
pub use view::{DetectorView, VolumeRecord};

/// The index that stands for no volume, surface or material.
pub const NONE: u32 = u32::MAX;
