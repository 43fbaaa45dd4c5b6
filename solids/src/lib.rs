//! Geometry that is made of bodies: GDML's solids and volume trees, and triangle meshes.

#![cfg_attr(not(feature = "std"), no_std)]
#![forbid(unsafe_code)]

mod bounds;
#[doc(hidden)]
pub mod bvh;
pub mod csg;
#[cfg(feature = "std")]
pub mod gdml;
pub mod mesh;
#[cfg(feature = "std")]
pub mod solid;
pub mod tree;
pub mod triangle;
#[cfg(feature = "std")]
mod world;

pub use bounds::Bounds;
pub use navray_geometry::flat::NONE;
#[cfg(feature = "std")]
pub use solid::Solid;
#[cfg(feature = "std")]
pub use world::{
    Auxiliary, Border, LogicalVolume, OpticalSurface, Placement, PlacementId, Properties, Property,
    Substance, World, WorldError, frame_within,
};
