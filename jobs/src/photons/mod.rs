//! The job of optical photons: `navray photons`.

mod channels;
mod charged;
mod config;
mod deposit_table;
mod deposits;
mod light;
mod motion;
mod numbering;
mod output;
mod physics;
mod replay;
mod simulation;
mod source;
mod summary;
mod track_light;

pub use channels::ReadoutOptions;
pub use charged::TrackOptions;
pub use config::Config;
pub use motion::{Effects, Motion};
pub use output::{Flags, OutputOptions};
pub use physics::{Photocathode, Physics, Profile, Scatter};
pub use simulation::{AnyBatch, Run, Simulation, open_geometry};
pub use source::{SourceOptions, Wavelengths, aim};
