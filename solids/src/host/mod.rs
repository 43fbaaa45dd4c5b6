//! Builders, owners and readers. Each module imports only from those before it: `bounds`, `bvh`,
//! `solid`, `csg`, `world`, `tree`, `mesh`, `gdml`.

mod bounds;
pub(crate) mod bvh;
pub(crate) mod csg;
pub mod gdml;
pub(crate) mod mesh;
pub mod solid;
pub(crate) mod tree;
pub(crate) mod world;
