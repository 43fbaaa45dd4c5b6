//! ROOT's files without ROOT: their records, and the branches of their trees.

mod blocks;
mod cursor;
mod file;
mod tree;
mod writer;

pub use cursor::{Cursor, Fault, Number};
pub use file::{Key, RootFile};
pub use tree::{Branch, Tree};
pub(crate) use writer::{Writer, put_string};
