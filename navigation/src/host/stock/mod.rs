//! The driver of the stock kernels.

mod error;
mod order;
mod propagator;
mod settings;
mod tracks;

pub use error::PropagationError;
pub use order::by_direction;
pub use propagator::{DeviceResults, Propagator, horizon};
pub use settings::{MaterialEffects, Settings, Target};
pub use tracks::{Results, Tracks};
