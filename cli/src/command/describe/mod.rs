//! What `info`, and other commands too, say of a file.

pub mod bodies;
pub mod detector;
pub mod splines;
