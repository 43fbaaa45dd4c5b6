//! All that is compiled for the GPU. Each module imports only from those before it: `bounds`,
//! `counter`, `ids`, `triangle`, `bvh`, `csg`, `mesh`, `tree`.

pub(crate) mod bounds;
pub(crate) mod bvh;
pub(crate) mod counter;
pub(crate) mod csg;
pub(crate) mod ids;
pub(crate) mod mesh;
pub(crate) mod tree;
pub mod triangle;
