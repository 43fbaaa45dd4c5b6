//! What can go wrong in an analysis.

use navray_device::DeviceError;
use navray_io::files::FileError;
use navray_splines::SplineError;

/// An analysis could not be set up or run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum AnalysisError {
    #[error("there is no parameter {name}; there are: {known}")]
    NoParameter { name: String, known: String },
    #[error("parameter {name} is {value}, but must be within its bounds, from {:?} to {:?}", bounds[0], bounds[1])]
    OutOfBounds { name: String, value: f64, bounds: [f64; 2] },
    #[error("{what} is {value}, but must be {allowed}")]
    BadOption { what: &'static str, value: f64, allowed: String },
    #[error("every parameter is fixed")]
    AllFixed,
    #[error("-ln L is not finite at {0}; a weight has overflowed, or a mixing is not from 0 to 1")]
    NotFinite(String),
    #[error("the minimiser failed: {0}")]
    Minimiser(String),
    #[error("the work was stopped")]
    Stopped,
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Spline(#[from] SplineError),
    #[error(transparent)]
    Device(#[from] DeviceError),
}

impl AnalysisError {
    pub(crate) fn check_range(what: &'static str, value: f64, [low, high]: [f64; 2]) -> Result<()> {
        match (low..=high).contains(&value) {
            true => Ok(()),
            false => Err(Self::BadOption { what, value, allowed: format!("from {low} to {high}") }),
        }
    }
}

pub type Result<T, E = AnalysisError> = std::result::Result<T, E>;

pub fn check_count(what: &'static str, count: usize, most: usize) -> Result<(), SplineError> {
    if count <= most { Ok(()) } else { Err(SplineError::TooMany { what, count, most }) }
}
