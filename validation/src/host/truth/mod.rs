//! Runs truth scans, and reads and writes their files.

mod files;
pub(crate) mod material;
mod scanner;
mod scene;

pub use files::{TruthReader, TruthWriter};
pub use scanner::{Scanner, TrueCrossing, TrueTrack};
pub(crate) use scene::Scene;
