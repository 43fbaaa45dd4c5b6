//! The jobs of optical photons: `navray photons`, `map` and `reweight-light`.

mod calibration;
mod channels;
mod charged;
mod config;
mod deposit_table;
mod deposits;
mod light;
mod map;
mod map_files;
mod motion;
mod numbering;
mod output;
mod physics;
mod reach;
mod replay;
mod reweight;
mod simulation;
mod source;
mod spline_set;
mod summary;
mod track_light;

pub use calibration::{CalibrationOptions, Scaled};
pub use channels::ReadoutOptions;
pub use charged::TrackOptions;
pub use config::Config;
pub use map::{Ends, MapConfig, Voxels};
pub use map_files::{MapFormat, MapOutputs};
pub use motion::{Effects, Motion};
pub use output::{Flags, OutputOptions};
pub use physics::{Photocathode, Physics, Profile, Scatter};
pub use reweight::ReweightConfig;
pub use simulation::{AnyBatch, Run, Simulation, open_geometry};
pub use source::{SourceOptions, Wavelengths, aim};
pub use spline_set::FactorRange;
