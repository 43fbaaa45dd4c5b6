//! Light maps.

pub(crate) mod checkpoint;
pub(crate) mod mapper;
pub(crate) mod rows;
pub(crate) mod settings;
