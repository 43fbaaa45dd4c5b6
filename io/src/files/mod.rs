//! How every reader and writer opens files and reports faults in them.

mod content;
mod draft;
mod error;
mod format;
mod gzip;
mod input;
pub mod json;
mod ledger;
mod output;
mod text;
mod trace;
pub mod yaml;

pub use content::Content;
pub use error::{FileError, describe};
pub use format::Format;
pub(crate) use input::read_stream;
pub use input::{open, open_stored, peek, read, read_text, read_within};
pub use ledger::Ledger;
pub use output::Output;
pub use text::decode;
pub(crate) use text::decode_stream;
pub use trace::Trace;
pub(crate) use trace::open_file;
