//! Trees of boxes, four to a node, that find the items near a ray or a point.
//!
//! A [`Forest`] builds many trees into one array of [`Node`]s, and a [`RayWalk`] or a
//! [`PointWalk`] lists the leaves of one. Boxes are `f32` in both precisions, with margins that
//! cover all rounding: a walk may list a leaf too many, but never one too few.

#[cfg(feature = "std")]
mod binary;
#[cfg(feature = "std")]
mod boxes;
#[cfg(feature = "std")]
mod forest;
mod node;
#[cfg(feature = "std")]
mod split;
mod stack;
mod walk;

#[cfg(feature = "std")]
pub(crate) use boxes::BoxTree;
#[cfg(feature = "std")]
pub use forest::{Forest, MAX_ITEMS, Tree};
pub(crate) use node::{LEAF, MAX_DEPTH, Slabs};
pub use node::{Leaf, Node};
#[cfg(feature = "std")]
pub(crate) use split::half_area;
pub use stack::Stack;
pub(crate) use stack::StackWalk;
pub use walk::{PointWalk, RayWalk};
