//! The nodes of a tree of boxes, and the walks through them.

pub(crate) mod node;
pub(crate) mod stack;
pub(crate) mod walk;
