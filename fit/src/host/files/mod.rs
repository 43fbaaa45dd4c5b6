//! The tables of measurements, fits and states.

mod measurements;
mod reach;
mod results;

pub use measurements::{Key, MeasurementTable};
pub use results::{Content, FitWriter, Layout};
