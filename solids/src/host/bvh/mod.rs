//! Builds trees of boxes.

mod binary;
pub(crate) mod boxes;
pub(crate) mod forest;
mod node;
pub(crate) mod split;
