//! The one way into and out of navray: files, text and tables.

#![forbid(unsafe_code)]

mod column;
pub mod files;
mod parquet;
#[doc(hidden)]
pub mod root;
pub mod table;
