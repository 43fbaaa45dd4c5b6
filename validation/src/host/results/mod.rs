//! What the validations of navigation and material find.

mod faults;
mod material;
mod navigation;
mod residuals;

pub use faults::{Fault, FaultKind, FaultyTrack, TracePoint};
pub use material::{MaterialReport, MaterialRow};
pub use navigation::{Counts, NavigationReport};
pub use residuals::Residuals;
