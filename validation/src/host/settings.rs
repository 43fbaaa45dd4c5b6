//! What a validation can be asked to do, and how it can fail to run.

use navray_core::algebra::Vector3;
use navray_device::DeviceError;
use navray_geometry::GeometryError;
use navray_navigation::{MAX_STEPS, Particle};

/// The longest path that can be asked for, in mm.
pub const MAX_PATH: f64 = 1e7;
pub const UNTIL_LOOPING: f64 = navray_navigation::Settings::UNTIL_LOOPING;

/// A validation that could not be set up or run. A fault that it finds is no error.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum ValidationError {
    #[error("{setting} must be from {low:?} to {high:?}, but is {value:?}")]
    Setting { setting: &'static str, value: f64, low: f64, high: f64 },
    #[error("surface {surface} is a {shape}, and the truth scan knows only the stock shapes")]
    Shape { surface: u32, shape: &'static str },
    #[error("there are {tracks} true tracks, {rows} rows of hits and {outcomes} outcomes")]
    Counts { tracks: usize, rows: usize, outcomes: usize },
    #[error("there is a crossing of surface {surface}, but the detector has only {count}")]
    OtherDetector { surface: u32, count: u32 },
    #[error(transparent)]
    Geometry(#[from] GeometryError),
    #[error(transparent)]
    Device(#[from] DeviceError),
}

/// The settings of a validation. Start from `Settings::default()`, which has the limits and the
/// tolerance of an ordinary propagation.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// The constant field, in tesla. With none, the default, the navigator steps along lines.
    pub field: Vector3<f64>,
    /// What the tracks are. It gives a bound start its charge.
    pub particle: Particle<f64>,
    /// The Runge-Kutta stepper's tolerance, in mm.
    pub tolerance: f64,
    /// How far tracks go, in mm; by default, until they have plainly looped. To get there is to finish.
    pub path_limit: f64,
    /// How many steps they may take. To run out is a fault.
    pub step_limit: u32,
    /// How many faulty tracks a report keeps, and how many undecidable ones; 100 by default.
    pub listed: usize,
    /// What commands that replay a track have as their DETECTOR.
    pub detector_argument: String,
    /// Its material map in those commands, if it has one.
    pub material_map_argument: Option<String>,
    /// Plants a fault: the navigator's search grids leave this surface out.
    #[doc(hidden)]
    pub unlisted: Option<u32>,
}

impl Default for Settings {
    fn default() -> Self {
        let usual = navray_navigation::Settings::default();
        Self {
            field: Vector3::zeros(),
            particle: usual.particle,
            tolerance: usual.tolerance,
            path_limit: usual.path_limit,
            step_limit: usual.step_limit,
            listed: 100,
            detector_argument: "DETECTOR".into(),
            material_map_argument: None,
            unlisted: None,
        }
    }
}

impl Settings {
    pub(crate) fn check(&self) -> Result<(), ValidationError> {
        let field = self.field.iter().map(|&tesla| ("the field in tesla", tesla, -1e6, 1e6));
        let others = [
            ("the tolerance in mm", self.tolerance, 1e-12, 1.0),
            (
                "the path limit in mm",
                if self.path_limit == UNTIL_LOOPING { 0.0 } else { self.path_limit },
                0.0,
                MAX_PATH,
            ),
            ("the step limit", self.step_limit.into(), 1.0, MAX_STEPS.into()),
            ("the particle's mass in GeV", self.particle.mass, 0.0, 1e6),
            ("the particle's charge", self.particle.charge, 0.0, 1e6),
        ];
        match field.chain(others).find(|&(_, value, low, high)| !(low..=high).contains(&value)) {
            Some((setting, value, low, high)) => {
                Err(ValidationError::Setting { setting, value, low, high })
            }
            None => Ok(()),
        }
    }
}
