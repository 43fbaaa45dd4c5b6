//! Finds points and faces in a tree of volumes.

pub(crate) mod cross;
pub(crate) mod daughters;
mod frame;
mod locate;
pub(crate) mod records;
pub(crate) mod trace;
pub(crate) mod view;
