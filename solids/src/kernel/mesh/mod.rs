//! Traces rays through placed meshes.

pub(crate) mod records;
pub(crate) mod screen;
pub(crate) mod search;
pub(crate) mod view;
