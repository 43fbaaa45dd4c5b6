//! The driver of the stock kernels.

mod order;
mod propagator;
mod settings;
mod tracks;

pub use propagator::{PropagationError, Propagator};
pub use settings::{MaterialEffects, Settings, Target};
pub use tracks::{Results, Tracks};
