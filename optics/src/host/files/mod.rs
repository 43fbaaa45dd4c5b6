//! The files of photons.

mod multifilm;
mod optics;
mod results;

pub use self::multifilm::read_multifilm;
pub use self::optics::OpticsFile;
#[doc(hidden)]
pub use self::optics::names::Names;
pub use self::results::{Content, ResultWriter, sensor_table};
pub use crate::host::model::real_surface::{read_davis, read_lut};
pub use crate::host::source::torch::read_torch;
