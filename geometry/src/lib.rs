//! Detectors: their shapes, volumes, material and files.
//!
//! A [`DetectorBuilder`] is checked once and becomes a [`Detector`]. [`Detector::upload`] builds
//! its search grids and copies it to a device, where kernels read it through the types of [`flat`].
//!
//! ```
//! use navray_core::algebra::Vector3;
//! use navray_device::Device;
//! use navray_geometry::flat::{Stock, VolumeId};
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
//! assert_eq!(detector.view().locate(Vector3::new(30.0, 0.0, 0.0), 0.0), Some(VolumeId::new(0)));
//! assert_eq!(detector.view().locate(Vector3::new(60.0, 0.0, 0.0), 0.0), None);
//! # Ok::<(), navray_geometry::GeometryError>(())
//! ```

#![cfg_attr(not(feature = "std"), no_std)]
#![forbid(unsafe_code)]

#[cfg(feature = "std")]
mod host;
#[cfg_attr(not(feature = "std"), allow(dead_code, unused_imports, reason = "the host uses them"))]
mod kernel;

pub mod material {
    //! What things are made of: a [`Material`] on the host, and the [`Medium`] that kernels read.
    //!
    //! ```
    //! use navray_geometry::material::Material;
    //!
    //! let foam = Material::mix_by_volume(&[(Material::POLYSTYRENE, 0.03), (Material::AIR, 0.97)])?;
    //! assert_eq!(foam.x0().round(), 13190.0);
    //! assert_eq!(Material::by_name("iron")?.medium::<f32>().inverse_x0, 1.0 / 17.57);
    //! # Ok::<(), navray_geometry::material::MaterialError>(())
    //! ```

    #[cfg(feature = "std")]
    pub use crate::host::material::*;
    pub use crate::kernel::medium::Medium;
}

/// The shapes of surfaces, and the trait through which users add their own.
pub mod shape {
    #[cfg(feature = "std")]
    pub use crate::host::shape::AnyShape;
    pub use crate::kernel::shape::*;
}

#[cfg(feature = "std")]
pub use host::{
    builtin, detray,
    model::{
        Detector, DetectorBuilder, Enclosure, GeometryError, GeometryFault, GeometryIds,
        MapCoordinates, Mask, NoSurface, Slab, StoredGrid, Surface, SurfaceMaterial, Volume,
        VolumeMaterial,
    },
    open::{Opening, open},
    pack::{Alignment, Coordinate, DeviceDetector, SurfaceGrid, WorldExtent},
};
#[cfg(feature = "std")]
#[doc(hidden)]
pub use host::{envelope, in_lanes};
pub use kernel::flat;
pub use kernel::kind::SurfaceKind;
pub use kernel::transform::Transform;
