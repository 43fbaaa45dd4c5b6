//! The one way into and out of navray: files, text, tables and arrays.

#![forbid(unsafe_code)]

mod column;
pub mod files;
pub mod npy;
mod parquet;
mod rate;
#[doc(hidden)]
pub mod root;
mod source;
mod spare;
pub mod table;

pub use rate::Rate;
