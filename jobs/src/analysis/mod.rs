//! Oscillation fits from MaCh3's files.

mod chain;
mod config;
mod minimise;
mod rates;
mod report;
mod scan;

pub use config::{Action, Config, Inputs, Setting};
pub(crate) use report::aligned;
