//! The files of photons.

mod multifilm;
pub mod npy;
mod results;
mod torch;

pub use multifilm::read_multifilm;
pub use results::{Content, ResultWriter, sensor_table};
pub use torch::read_torch;
