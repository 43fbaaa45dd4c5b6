//! The jobs of navray, as the command, Python and C all run them.
//!
//! Each job has one `Config`, which owns its options' names, defaults and checks. clap fills it from
//! a command line, and serde from JSON or YAML, so a new option is one field and its use.
//!
//! ```
//! use navray_jobs::Job;
//!
//! let job = Job::from_json(r#"{"job": "propagate", "detector": "telescope", "generate": 10,
//!                              "theta": 0, "device": "cpu"}"#)?;
//! let summary = job.run(&mut ())?;
//! assert_eq!(summary.value("sensitive_hits"), Some(&100.into()));
//! # Ok::<(), navray_jobs::JobError>(())
//! ```
//!
//! A front end that keeps data in memory builds on the parts of [`tracks`], [`photons`] and
//! [`splines`], which have the same options, checks and warnings.

#![forbid(unsafe_code)]

pub mod analysis;
mod checks;
mod compute;
mod detector;
mod document;
mod error;
mod faults;
mod field;
mod files;
pub mod fit;
mod job;
mod observer;
pub mod photons;
mod precision;
mod relay;
mod shard;
pub mod splines;
mod summary;
pub mod tracks;
mod written;

pub use compute::Compute;
pub use detector::DetectorFiles;
pub use document::{choice, choose, options_from_json};
pub use error::{ErrorKind, JobError};
pub use faults::too_many_faults;
pub use field::{FieldOptions, FieldSource};
pub use files::Files;
pub use job::{Job, Task};
pub use observer::Observer;
pub use precision::{Either, Precision};
pub use shard::Shard;
pub use summary::Summary;
pub use written::{Written, numbers};
