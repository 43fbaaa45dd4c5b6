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
mod affine;
#[cfg(feature = "std")]
mod assembly;
#[cfg(feature = "std")]
mod files;
#[cfg(feature = "std")]
mod pack;
mod records;
mod screen;
mod search;
#[cfg(feature = "std")]
mod shape;
#[cfg(feature = "std")]
mod topology;
mod view;

#[cfg(feature = "std")]
pub use self::{
    affine::Affine,
    assembly::{Assembly, Part},
    pack::DeviceAssembly,
    shape::{Mesh, MeshError},
    topology::Flaw,
};
pub use records::Sides;
pub use search::Workspace;
pub use view::{AssemblyView, Face, Hit, Landing};
