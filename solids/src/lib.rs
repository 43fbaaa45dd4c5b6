//! Geometry that is made of bodies: GDML's solids and volume trees, and triangle meshes.

#![cfg_attr(not(feature = "std"), no_std)]
#![forbid(unsafe_code)]

#[cfg(feature = "std")]
mod host;
#[cfg_attr(not(feature = "std"), allow(dead_code, reason = "the host makes what kernels read"))]
mod kernel;

// Users find these in `navray::validation`.
#[cfg(feature = "std")]
#[doc(hidden)]
pub use crate::host::checks;
#[cfg(feature = "std")]
pub use crate::host::solid::Solid;
#[cfg(feature = "std")]
pub use crate::host::world::check::WorldError;
#[cfg(feature = "std")]
pub use crate::host::world::properties::{Properties, Property};
#[cfg(feature = "std")]
pub use crate::host::world::{
    Auxiliary, Border, LogicalVolume, OpticalSurface, Placement, PlacementId, Substance, World,
    frame_within,
};
#[cfg(feature = "std")]
pub use crate::host::{gdml, solid};
pub use crate::kernel::bounds::Bounds;
#[doc(hidden)]
pub use crate::kernel::counter::TestCounter;
pub use crate::kernel::ids::{MaterialId, SensorId, SurfaceId, VolumeId};
pub use crate::kernel::triangle;
pub use navray_geometry::flat::NONE;

#[doc(hidden)]
pub mod bvh {
    //! Trees of boxes, four to a node, that find the items near a ray or a point.
    //!
    //! A [`Forest`] builds many trees into one array of [`Node`]s, and a [`RayWalk`] or a
    //! [`PointWalk`] lists the leaves of one. Boxes are `f32` in both precisions, with margins that
    //! cover all rounding: a walk may list a leaf too many, but never one too few.

    #[cfg(feature = "std")]
    pub use crate::host::bvh::forest::{Forest, Tree};
    pub use crate::kernel::bvh::node::{Leaf, Node};
    pub use crate::kernel::bvh::stack::Stack;
    pub use crate::kernel::bvh::walk::{PointWalk, RayWalk};
}

pub mod csg {
    //! Solids as kernels see them: short programs that join a few kinds of primitive.
    //!
    //! ```
    //! use std::sync::Arc;
    //!
    //! use navray_core::algebra::Vector3;
    //! use navray_solids::{Solid, csg::SolidTable};
    //!
    //! let mut table = SolidTable::<f32>::default();
    //! let cube = table.add(&Arc::new(Solid::Box { half: Vector3::repeat(2.0) }))?;
    //! let (solids, start) = (table.view(), Vector3::new(-10.0, 0.0, 0.0));
    //! assert_eq!(solids.distance::<false>(cube, start, Vector3::x(), false, f32::INFINITY), 8.0);
    //! assert_eq!(solids.nearest::<false>(cube, start).normal, -Vector3::x());
    //! # Ok::<(), navray_solids::solid::SolidError>(())
    //! ```

    #[cfg(feature = "std")]
    pub use crate::host::csg::table::{SolidSections, SolidTable};
    pub use crate::kernel::csg::point::Face;
    pub use crate::kernel::csg::{SolidRef, Solids};
}

pub mod mesh {
    //! Geometry that is made of triangles, each with a material on either side.
    //!
    //! An [`Assembly`] holds [`Part`]s, each a [`Mesh`] that is stored once and placed any number of
    //! times. Kernels trace rays through its [`AssemblyView`].
    //!
    //! ```
    //! use navray_core::algebra::Vector3;
    //! use navray_device::Device;
    //! use navray_solids::mesh::{Affine, Assembly, Mesh, Part, Sides, Workspace};
    //!
    //! let places = [100.0, 200.0].map(|x| Affine::at(Vector3::new(x, 0.0, 0.0)));
    //! let cubes = Part::new("cube", Mesh::cuboid([10.0; 3])?, Sides::new(1, 0)).placed(places);
    //! let assembly = Assembly::new(vec![cubes])?.upload(&Device::cpu(1)?)?;
    //!
    //! let view = assembly.view();
    //! let hit = view.first_hit(&mut Workspace::new(), Vector3::zeros(), Vector3::<f32>::x());
    //! assert_eq!((hit.distance, hit.entering), (90.0, true));
    //! assert_eq!(view.face(hit).far, 1);
    //! # Ok::<(), Box<dyn std::error::Error>>(())
    //! ```

    #[cfg(feature = "std")]
    pub use crate::host::mesh::affine::Affine;
    #[cfg(feature = "std")]
    pub use crate::host::mesh::assembly::{Assembly, Part};
    #[cfg(feature = "std")]
    pub use crate::host::mesh::pack::DeviceAssembly;
    #[cfg(feature = "std")]
    pub use crate::host::mesh::shape::{Mesh, MeshError};
    #[cfg(feature = "std")]
    pub use crate::host::mesh::topology::Flaw;
    pub use crate::kernel::mesh::AssemblyView;
    pub use crate::kernel::mesh::hit::{Face, Hit, HitPoint};
    pub use crate::kernel::mesh::records::Sides;
    pub use crate::kernel::mesh::search::Workspace;
}

pub mod tree {
    //! A [`World`](crate::World) as kernels see it: every placed volume by number, with its frame.
    //!
    //! A particle's volume is state. [`WorldView::trace`] finds the next face along its path, and
    //! [`WorldView::cross`] what lies beyond that face. Points are `f64` in both precisions, and are
    //! rounded only in the frame of the solid that they are tested against. In `f32`, a solid at a layer
    //! that is too thin for that precision is tested in `f64`.

    #[cfg(feature = "std")]
    pub use crate::host::tree::{DeviceWorld, MAX_VOLUMES, PackError, PlacedVolume};
    pub use crate::kernel::tree::cross::Interface;
    pub use crate::kernel::tree::trace::{Progress, Stop};
    pub use crate::kernel::tree::view::{Coating, FAMILIES, WorldView};
}
