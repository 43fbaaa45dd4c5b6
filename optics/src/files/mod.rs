//! The files of photons.

mod multifilm;
pub mod npy;
mod optics;
mod real_surface;
mod results;
mod torch;

pub use multifilm::read_multifilm;
pub use optics::OpticsFile;
pub use real_surface::{read_davis, read_lut};
pub use results::{Content, ResultWriter, sensor_table};
pub(crate) use torch::read_timed_torch;
pub use torch::read_torch;
