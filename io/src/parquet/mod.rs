//! Flat Parquet files, through the `parquet` crate.
//!
//! The crate trusts a file's sizes and counts, so `footer` and `pages` check them first, and
//! `guard` turns its errors and panics into faults.

mod column;
mod dictionary;
mod footer;
mod guard;
mod pages;
mod writer;

pub use footer::read as read_table;
pub use writer::Writer;

/// What a file begins and ends with.
pub const MAGIC: &[u8] = b"PAR1";
