//! A detector as kernels see it: flat arrays of records, linked by index.

pub(crate) mod envelope;
pub(crate) mod facet;
mod filling;
mod ids;
mod layout;
mod locate;
pub(crate) mod materials;
mod portals;
pub(crate) mod search;
mod surface_frame;
pub(crate) mod view;

pub use envelope::{Approach, Chord};
pub(crate) use facet::Envelope;
pub use facet::Facet;
pub use ids::{FacetId, MaterialId, NONE, SurfaceId, VolumeId};
pub use layout::{Accelerators, Layout, Stock};
pub use materials::{Layer, MaterialView};
pub use portals::TubeFace;
pub use search::Candidates;
#[doc(hidden)]
pub use search::pseudo_angle;
#[doc(hidden)]
pub use surface_frame::SurfaceFrame;
pub use view::{DetectorView, PortalLink, VolumeRecord};
