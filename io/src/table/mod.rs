//! The streaming reader and writer behind every table: CSV, Parquet, or a flat ROOT tree.
//!
//! Columns are found by name, in any order and letter case, and the others are ignored. CSV may be
//! gzipped, and saved as spreadsheets save it: with a byte order mark, any line ends, semicolons or
//! tabs, decimal commas, padding, empty rows, and a title above the header. A row may have 1 MiB, and
//! the header must end within the first.
//!
//! Parquet and ROOT may have booleans, integers and floats of any width, and text of up to 1 MiB. A
//! null is an empty cell. A page or a basket may have 512 MiB, and those of all the columns 4 GiB.
//! Parquet's footer may have 64 MiB.
//!
//! ```
//! use navray_io::table::Table;
//!
//! let text = "Run 7\nID;Mass\n18446744073709551615;0,5\n";
//! let mut table = Table::from_reader(text.as_bytes(), "run.csv".as_ref(), &["id", "mass"])?;
//! let [id, mass] = table.columns(["id", "mass"])?;
//! while let Some(row) = table.next_row()? {
//!     assert_eq!((row.integer::<u64>(id)?, row.number(mass)?), (u64::MAX, 0.5));
//! }
//! # Ok::<(), navray_io::files::FileError>(())
//! ```

mod cells;
mod columns;
mod csv;
mod groups;
mod layout;
mod numbers;
mod reader;
mod spool;
mod typed;
mod writer;

pub use cells::Cells;
pub use columns::Columns;
pub use reader::{Column, Place, Row, Table, file_and_tree};
pub use writer::TableWriter;

pub use crate::column::Kind;
