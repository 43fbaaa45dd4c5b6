//! Builders, owners and drivers. Each module imports only from those before it: `error`, `model`,
//! `tables`, `alone`, `geometry`, `setup`, `source`, `batch`, `simulation`, `charged`, `files`.

pub(crate) mod alone;
pub(crate) mod batch;
pub(crate) mod charged;
pub(crate) mod error;
pub mod files;
pub(crate) mod geometry;
pub(crate) mod launch;
pub mod model;
pub(crate) mod setup;
pub(crate) mod simulation;
pub(crate) mod source;
pub(crate) mod tables;
