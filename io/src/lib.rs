//! The one way into and out of navray: files, text and tables.

pub mod files;
pub mod table;
