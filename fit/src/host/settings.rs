//! What a [`Fitter`](crate::Fitter) can be asked to do, and why it may refuse.

use navray_core::algebra::Vector3;
use navray_device::DeviceError;
use navray_geometry::{GeometryError, Transform};
use navray_navigation::field::{MagneticField, NotCovered};
use navray_navigation::{MaterialEffects, Particle, PropagationError, Settings, Target};

/// The settings of a fit. Start from `FitSettings::default()`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FitSettings {
    /// What the tracks are, unless they say; muons by default.
    pub particle: Particle<f64>,
    /// None by default.
    pub field: MagneticField,
    /// Whether material counts; it does by default.
    pub material: bool,
    /// Where the parameters are given: the perigee to the z axis by default. It may also be a plane
    /// or a cylinder, and lie before, among or behind the measurements.
    pub target: Target,
    /// The most that one measurement may add to χ². The worst of those that add more is dropped,
    /// and the track is fitted again. Infinite by default.
    pub outlier_cut: f64,
    /// The q/p on the target that all tracks are known to have, in e/GeV, if it is not to be fitted.
    /// With no field it cannot be, and is by default that of a track's seed.
    pub qop: Option<f64>,
    /// Whether to give the smoothed state and the residuals at each measurement.
    pub states: bool,
    /// New transforms of the surfaces with these indices.
    pub alignment: Vec<(u32, Transform)>,
    /// The stepper's tolerance; 1e-3 mm by default.
    pub tolerance: f64,
    /// The most tracks on the device at once. Results do not depend on it.
    pub batch_size: Option<usize>,
    /// As [`Settings::vector_bits`].
    pub vector_bits: u32,
}

impl Default for FitSettings {
    fn default() -> Self {
        Self {
            particle: Particle::muon(),
            field: MagneticField::default(),
            material: true,
            target: Target::Perigee(Vector3::zeros()),
            outlier_cut: f64::INFINITY,
            qop: None,
            states: false,
            alignment: Vec::new(),
            tolerance: 1e-3,
            batch_size: None,
            vector_bits: 512,
        }
    }
}

impl FitSettings {
    /// Whether anything bends the tracks.
    pub fn has_field(&self) -> bool {
        self.field.as_constant() != Some(Vector3::zeros()) && self.particle.charge != 0.0
    }

    /// Those of a propagation to the target with the same physics.
    pub(super) fn propagation(&self) -> Settings {
        let mut settings = Settings::default();
        (settings.particle, settings.field) = (self.particle, self.field.clone());
        (settings.target, settings.batch_size) = (Some(self.target), self.batch_size);
        settings.material =
            if self.material { MaterialEffects::Mean } else { MaterialEffects::Off };
        settings
    }

    pub(super) fn check(&self, surface_count: u32) -> Result<(), FitError> {
        let mut propagation = self.propagation();
        propagation.tolerance = self.tolerance;
        propagation.check(surface_count)?;
        let within = |setting, value: f64, low: f64, high: f64| match (low..=high).contains(&value)
        {
            true => Ok(()),
            false => Err(PropagationError::Setting { setting, value, low, high }),
        };
        within("the outliers' cut in chi-squared", self.outlier_cut, 1.0, f64::INFINITY)?;
        let momentum = self.qop.map_or(1.0, |qop| self.particle.momentum(qop));
        Ok(within("the momentum in GeV", momentum, 1e-6, 1e6)?)
    }
}

/// A fit that could not be set up or run. A bad track is no error: it gets a status.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum FitError {
    #[error(
        "a fit's target is a perigee, a plane or a cylinder; on the detector's own surfaces it gives states"
    )]
    SurfaceTarget,
    #[error(transparent)]
    Propagation(#[from] PropagationError),
    #[error(transparent)]
    Field(#[from] NotCovered),
    #[error(transparent)]
    Geometry(#[from] GeometryError),
    #[error(transparent)]
    Device(#[from] DeviceError),
}
