//! Where exact rays and helices cross a detector's surfaces, in `f64`.
//!
//! This is the navigator's referee, so it has its own search, its own root finding and its own
//! masks, and it knows nothing of which volume a track is in.

pub mod helix;
pub mod patch;
pub mod scan;
pub mod tree;

pub use helix::Helix;
