//! The jobs of the track fit: `navray fit` and `navray scan resolution`.

mod config;
mod physics;
mod resolution;
mod totals;

pub use config::Config;
pub use physics::Physics;
pub use resolution::ResolutionConfig;
