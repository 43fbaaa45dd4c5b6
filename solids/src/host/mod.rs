//! Builders, owners and readers. Each module imports only from those before it: `bounds`, `bvh`,
//! `solid`, `csg`, `world`, `tree`, `mesh`, `gdml`, `checks`.

mod bounds;
pub(crate) mod bvh;
pub mod checks;
pub(crate) mod csg;
pub mod gdml;
pub(crate) mod mesh;
pub mod solid;
pub(crate) mod tree;
pub(crate) mod world;
