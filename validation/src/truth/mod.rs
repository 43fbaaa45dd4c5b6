//! Where exact rays and helices cross a detector's surfaces, in `f64`.
//!
//! This is the navigator's referee, so it has its own search, its own root finding and its own
//! masks, and it knows nothing of which volume a track is in.

#[cfg(feature = "std")]
mod files;
mod helix;
mod kernel;
#[cfg(feature = "std")]
pub(crate) mod material;
mod patch;
#[cfg(feature = "std")]
mod scanner;
#[cfg(feature = "std")]
mod scene;
mod tree;

#[cfg(feature = "std")]
pub use {
    files::{TruthReader, TruthWriter},
    scanner::{Scanner, TrueCrossing, TrueTrack},
};
#[cfg(feature = "std")]
pub(crate) use {helix::Helix, scene::Scene};
