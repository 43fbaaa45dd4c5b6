//! Runs truth scans, and reads and writes their files.

mod crossing;
mod files;
pub(crate) mod material;
mod scanner;
mod scene;

pub use crossing::TrueCrossing;
pub use files::{TruthReader, TruthWriter};
pub use scanner::{Scanner, TrueTrack};
pub(crate) use scene::Scene;
