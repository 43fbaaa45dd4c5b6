//! What a [`Propagator`](super::Propagator) can be asked to do.

use navray_core::Real;
use navray_core::algebra::Vector3;
use navray_geometry::Transform;
use navray_geometry::flat::Facet;
use navray_geometry::shape::Frame;

use super::PropagationError;
use crate::host::field::MagneticField;
use crate::kernel::actor::Recording;
use crate::kernel::interaction::Straggling;
use crate::kernel::navigator::NearMisses;
use crate::kernel::particle::Particle;
use crate::kernel::traveller::MAX_STEPS;

/// What material does to tracks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum MaterialEffects {
    /// Nothing.
    Off,
    /// They lose the mean energy, and their covariances grow.
    #[default]
    Mean,
    /// They are deflected and lose energy at random, and their covariances grow as well.
    Simulated(Straggling),
}

/// Where tracks end, with [`Status::ReachedTarget`](crate::Status::ReachedTarget) and a last hit.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Target {
    /// The detector's surface with this index, within its mask.
    Surface(u32),
    /// The unbounded plane z = 0 of this frame.
    Plane(Transform),
    /// The unbounded cylinder of this radius around the z axis.
    Cylinder(f64),
    /// The closest approach to the line through this point along z. There `loc0` is the transverse
    /// impact parameter, and `loc1` the longitudinal one.
    Perigee(Vector3<f64>),
}

impl Target {
    /// Its unbounded surface, unless it is one of the detector's.
    pub fn facet<R: Real>(&self) -> Option<Facet<R>> {
        let (frame, transform, radius) = match *self {
            Self::Surface(_) => return None,
            Self::Plane(transform) => (Frame::Cartesian, transform.squared_up(), 0.0),
            Self::Cylinder(radius) => (Frame::ConcentricCylinder, Transform::identity(), radius),
            Self::Perigee(point) => (Frame::Line, Transform::at(point), 0.0),
        };
        Some(Facet::unbounded(frame, transform.cast(), R::of(radius)))
    }
}

/// The settings of a propagation. Start from `Settings::default()`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// What the tracks are, unless they say; muons by default.
    pub particle: Particle<f64>,
    /// None by default.
    pub field: MagneticField,
    /// Whether the field's gradient enters the Jacobian; it does by default.
    pub field_gradient: bool,
    /// The stepper's tolerance; 1e-4 mm by default.
    pub tolerance: f64,
    /// The mean effects by default.
    pub material: MaterialEffects,
    /// Whether tracks go against their directions.
    pub backward: bool,
    /// Where they end, if not at the world's edge.
    pub target: Option<Target>,
    /// How far they may go, in mm; [`Settings::UNTIL_LOOPING`] by default.
    pub path_limit: f64,
    /// The least momentum that they may have, in GeV; 0 by default.
    pub momentum_limit: f64,
    /// How many steps they may take; 100,000 by default.
    pub step_limit: u32,
    /// Which surfaces give hits; the sensitive ones by default.
    pub recording: Recording,
    /// Which surfaces that a track misses give hits too; none by default.
    pub near_misses: NearMisses,
    /// The widths by which the measured `loc0` and `loc1` are smeared; 0 by default.
    pub smearing: [f64; 2],
    /// Those widths for each surface, in place of `smearing`; none by default. NaN marks a
    /// coordinate that is not measured, such as that along a strip.
    pub resolutions: Vec<[f64; 2]>,
    /// Whether each hit comes with its Jacobian from the one before.
    pub jacobians: bool,
    /// Whether each track's material is added up, whatever its effects.
    pub material_totals: bool,
    /// Whether it is listed step by step.
    pub material_steps: bool,
    /// Keys the random numbers, with each track's event and id.
    pub seed: u64,
    /// The most tracks in one launch; by default, what suits the device. Results do not depend on it.
    pub batch_size: Option<usize>,
    /// Whether a large launch takes its tracks in order of direction, which is faster unless they
    /// are all alike; it does by default. Results do not depend on it, nor does their order.
    pub sort: bool,
    /// The widest vectors that a CPU may use, in bits: 512 by default, 256 for AVX2 alone, and 0
    /// for one track at a time. Results do not depend on it.
    pub vector_bits: u32,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            particle: Particle::muon(),
            field: MagneticField::default(),
            field_gradient: true,
            tolerance: 1e-4,
            material: MaterialEffects::default(),
            backward: false,
            target: None,
            path_limit: Self::UNTIL_LOOPING,
            momentum_limit: 0.0,
            step_limit: 100_000,
            recording: Recording::default(),
            near_misses: NearMisses::default(),
            smearing: [0.0; 2],
            resolutions: Vec::new(),
            jacobians: false,
            material_totals: false,
            material_steps: false,
            seed: 0,
            batch_size: None,
            sort: true,
            vector_bits: 512,
        }
    }
}

impl Settings {
    /// The `path_limit` that lets a track go any distance, but ends one that has
    /// [plainly looped](crate::actor::LoopLimit), or that a route has taken far beyond the world.
    pub const UNTIL_LOOPING: f64 = f64::MAX;

    /// Whether measurements are smeared.
    pub fn smears(&self) -> bool {
        self.smearing != [0.0; 2] || !self.resolutions.is_empty()
    }

    /// Whether each value is in its range, for a detector with this many surfaces.
    pub fn check(&self, surface_count: u32) -> Result<(), PropagationError> {
        let within = |setting, value: f64, low: f64, high: f64| match (low..=high).contains(&value)
        {
            true => Ok(()),
            false => Err(PropagationError::Setting { setting, value, low, high }),
        };
        let NearMisses { distance, sigmas, limit } = self.near_misses;
        within("the tolerance in mm", self.tolerance, 1e-12, 1.0)?;
        within("the path limit in mm", self.path_limit, 0.0, f64::INFINITY)?;
        within("the momentum limit in GeV", self.momentum_limit, 0.0, 1e12)?;
        within("the step limit", self.step_limit.into(), 1.0, MAX_STEPS.into())?;
        within("the particle's mass in GeV", self.particle.mass, 0.0, 1e6)?;
        within("the particle's charge", self.particle.charge, 0.0, 1e6)?;
        within("the distance of near misses in mm", distance, 0.0, 1e3)?;
        within("the sigmas of near misses", sigmas, 0.0, 1e3)?;
        within("the limit of near misses in mm", limit, distance, 1e3)?;
        self.smearing.iter().try_for_each(|&width| within("the smearing", width, 0.0, 1e6))?;
        if !self.resolutions.is_empty() {
            let count = surface_count.into();
            within("the number of resolutions", self.resolutions.len() as f64, count, count)?;
        }
        let mut widths = self.resolutions.iter().flatten().filter(|width| !width.is_nan());
        widths.try_for_each(|&width| within("a resolution", width, 0.0, 1e6))?;
        within("the batch size", self.batch_size.unwrap_or(1) as f64, 1.0, 1e8)?;
        let tesla = |value| within("the field in tesla", value, -1e6, 1e6);
        match self.field {
            MagneticField::Constant(field) => field.iter().copied().try_for_each(tesla)?,
            MagneticField::Solenoid { central_field, radius, half_length } => {
                tesla(central_field)?;
                within("the solenoid's radius in mm", radius, 1e-3, 1e9)?;
                within("the solenoid's half length in mm", half_length, 1e-3, 1e9)?;
            }
            MagneticField::None | MagneticField::Map(_) => {}
        }
        match self.target {
            Some(Target::Surface(index)) => {
                within("the target surface", index.into(), 0.0, f64::from(surface_count) - 1.0)
            }
            Some(Target::Cylinder(radius)) => {
                within("the target's radius in mm", radius, 1e-6, 1e12)
            }
            Some(Target::Perigee(point)) => point
                .iter()
                .try_for_each(|&x| within("the perigee's position in mm", x, -1e12, 1e12)),
            Some(Target::Plane(transform)) if !transform.is_rigid() => {
                Err(PropagationError::TargetPlane)
            }
            _ => Ok(()),
        }
    }
}
