//! Reads the few kinds of record in ROOT files that hold splines, without ROOT.

mod blocks;
mod cursor;
mod file;
mod objects;
mod tree;

pub use cursor::{Cursor, Fault, Number};
pub use file::{Key, RootFile};
pub use objects::{Knots, histogram_axes};
pub use tree::{Branch, Tree};
