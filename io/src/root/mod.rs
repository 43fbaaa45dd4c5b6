//! ROOT's files without ROOT: their records, and the branches of their trees.

mod blocks;
mod cursor;
mod file;
mod flat;
mod tree;
mod writer;

pub use crate::source::Fault;
pub use cursor::{Cursor, Number};
pub use file::{Key, RootFile};
pub(crate) use flat::read as read_table;
pub use tree::{Branch, Tree};
pub(crate) use writer::Writer;
