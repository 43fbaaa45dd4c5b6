//! Detectors: their shapes, volumes, material and files.
//!
//! A [`DetectorBuilder`] is checked once and becomes a [`Detector`]. [`Detector::upload`] builds
//! its search grids and copies it to a device, where kernels read it through the types of [`flat`].
//!
//! ```
//! use navray_core::algebra::Vector3;
//! use navray_device::Device;
//! use navray_geometry::flat::Stock;
//! use navray_geometry::shape::{ConcentricCylinder, Ring};
//! use navray_geometry::{DetectorBuilder, Surface, Transform, Volume};
//!
//! let mut can = Volume::new("can");
//! let wall = ConcentricCylinder { radius: 50.0, min_z: -100.0, max_z: 100.0 };
//! let lid = Ring { inner_radius: 0.0, outer_radius: 50.0 };
//! can.surfaces = vec![
//!     Surface::portal(Transform::identity(), wall, None),
//!     Surface::portal(Transform::at(Vector3::z() * -100.0), lid, None),
//!     Surface::portal(Transform::at(Vector3::z() * 100.0), lid, None),
//! ];
//! let mut builder = DetectorBuilder::new("example");
//! builder.add(can);
//!
//! let detector = builder.build()?.upload::<f32, Stock>(&Device::cpu(1)?)?;
//! assert_eq!(detector.view().locate(Vector3::new(30.0, 0.0, 0.0), 0.0), Some(0));
//! assert_eq!(detector.view().locate(Vector3::new(60.0, 0.0, 0.0), 0.0), None);
//! # Ok::<(), navray_geometry::GeometryError>(())
//! ```

#![cfg_attr(not(feature = "std"), no_std)]
#![forbid(unsafe_code)]

#[cfg(feature = "std")]
mod acts;
#[cfg(feature = "std")]
mod blocks;
#[cfg(feature = "std")]
pub mod builtin;
#[cfg(feature = "std")]
pub mod detray;
#[cfg(feature = "std")]
mod document;
pub mod flat;
mod kind;
pub mod material;
#[cfg(feature = "std")]
mod model;
#[cfg(feature = "std")]
mod open;
#[cfg(feature = "std")]
mod pack;
pub mod shape;
mod transform;

pub use kind::SurfaceKind;
#[cfg(feature = "std")]
pub use model::{
    Detector, DetectorBuilder, Enclosure, GeometryError, GeometryFault, GeometryIds,
    MapCoordinates, Mask, NoSurface, Slab, StoredGrid, Surface, SurfaceMaterial, Volume,
    VolumeMaterial,
};
#[cfg(feature = "std")]
pub use open::{Opening, open};
#[cfg(feature = "std")]
pub use pack::{Alignment, Coordinate, DeviceDetector, SurfaceGrid, WorldExtent};
pub use transform::Transform;
