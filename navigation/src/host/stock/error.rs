//! Why a propagation could not be set up or run.

use navray_device::DeviceError;
use navray_geometry::GeometryError;

use crate::host::field::NotCovered;

/// A propagation that could not be set up or run. A bad track is no error: it gets a status.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum PropagationError {
    #[error("{setting} must be from {} to {}, but is {}", short(*.low), short(*.high), short(*.value))]
    Setting { setting: &'static str, value: f64, low: f64, high: f64 },
    #[error("the target plane's transform must be finite, and its axes orthonormal")]
    TargetPlane,
    #[error(
        "there are {count} {what} for {tracks} tracks; give none, one for all, or one for each"
    )]
    Count { what: &'static str, count: usize, tracks: usize },
    #[error("the buffer holds {capacity} outcomes, but there are {tracks} tracks")]
    Outcomes { capacity: u32, tracks: u32 },
    #[error("there is no alignment {alignment}: {count} were added")]
    NoSuchAlignment { alignment: usize, count: usize },
    #[error(transparent)]
    Field(#[from] NotCovered),
    #[error(transparent)]
    Geometry(#[from] GeometryError),
    #[error(transparent)]
    Device(#[from] DeviceError),
}

/// Counts print as whole numbers, and the very large or small with an exponent.
fn short(value: f64) -> String {
    let plain = value == 0.0 || (1e-3..1e9).contains(&value.abs());
    if plain { format!("{value}") } else { format!("{value:e}") }
}
