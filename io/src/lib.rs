//! The one way into and out of navray: files, text and tables.

#![forbid(unsafe_code)]

mod column;
pub mod files;
mod parquet;
mod rate;
#[doc(hidden)]
pub mod root;
pub mod table;

pub use rate::Rate;
