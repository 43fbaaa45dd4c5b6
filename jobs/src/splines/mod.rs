//! The jobs of spline weights: `navray reweight`, `likelihood` and `prepare`.

mod events;
mod inputs;
mod likelihood;
mod prepare;
mod reweight;
mod source;

pub use events::{EventSplines, for_events};
pub use inputs::{Beyond, Inputs};
pub use likelihood::{LikelihoodConfig, NamedStatistic};
pub use prepare::PrepareConfig;
pub use reweight::ReweightConfig;
pub use source::SplineFiles;
