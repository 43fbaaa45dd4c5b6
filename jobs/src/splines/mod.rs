//! The jobs of spline weights: `navray reweight`, `likelihood` and `prepare`.

mod events;
mod inputs;
mod likelihood;
mod prepare;
mod reweight;
mod skipped;
mod source;
mod values;

pub use events::{EventSplines, check_without_events, event_columns, for_events};
pub use inputs::{Beyond, Inputs};
pub use likelihood::{LikelihoodConfig, NamedStatistic, prior_note};
pub use prepare::PrepareConfig;
pub use reweight::ReweightConfig;
pub use source::SplineFiles;
