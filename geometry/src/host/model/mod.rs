//! A detector as the host describes it: in `f64`, with any shapes, and checked once.

mod cell;
pub(crate) mod check;
mod detector;
mod enclosure;
mod error;
mod faces;
mod ids;
mod matter;
mod surface;
mod volume;

pub use detector::{Detector, DetectorBuilder};
pub use enclosure::Enclosure;
pub use error::{GeometryError, GeometryFault};
pub use ids::{GeometryIds, NoSurface};
pub use matter::{MapCoordinates, Slab, SurfaceMaterial, VolumeMaterial};
pub use surface::{Mask, Surface};
pub use volume::{StoredGrid, Volume};
