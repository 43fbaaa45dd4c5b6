//! The attributes of `navray.tracks.Propagator`, as the library's settings.

use std::collections::BTreeMap;
use std::path::PathBuf;

use navray::core::grid::{Binning, Bounds};
use navray::geometry::{self, Detector};
use navray::navigation::actor::Recording;
use navray::navigation::field::{FieldMap, MagneticField, Outside};
use navray::navigation::files::read_alignment;
use navray::navigation::interaction::Straggling;
use navray::navigation::navigator::NearMisses;
use navray::navigation::{self, MaterialEffects};
use pyo3::prelude::*;

use crate::dlpack::{Array, Scalar};
use crate::error::{Error, Result, choose};
use crate::geometry::Transform;

#[derive(FromPyObject)]
pub struct Settings {
    field: Option<Field>,
    field_outside: bool,
    field_gradient: bool,
    particle: Particle,
    material: String,
    tolerance: f64,
    backward: bool,
    target: Option<Target>,
    alignment: Option<Alignment>,
    path_limit: f64,
    momentum_limit: f64,
    step_limit: u32,
    record: String,
    near_miss: f64,
    near_miss_sigmas: Option<[f64; 2]>,
    smearing: [f64; 2],
    jacobians: bool,
    material_totals: bool,
    material_steps: bool,
    seed: u64,
    batch_size: Option<usize>,
}

#[derive(FromPyObject)]
pub enum Field {
    #[pyo3(annotation = "path")]
    File(PathBuf),
    #[pyo3(annotation = "tuple[float, float, float]")]
    Constant([f64; 3]),
    Solenoid {
        central_field: f64,
        radius: f64,
        half_length: f64,
    },
    #[pyo3(annotation = "FieldMap")]
    Map {
        axes: Vec<Vec<f64>>,
        #[pyo3(attribute("_rows"))]
        rows: Array,
    },
}

#[derive(Clone, Copy, FromPyObject)]
enum Particle {
    #[pyo3(annotation = "int")]
    Code(i32),
    #[pyo3(annotation = "Particle")]
    Own { mass: f64, charge: f64 },
}

#[derive(FromPyObject)]
enum Target {
    #[pyo3(annotation = "int")]
    Surface(u32),
    #[pyo3(annotation = "Transform")]
    Plane(Transform),
    Radius {
        radius: f64,
    },
    Perigee {
        point: [f64; 3],
    },
}

#[derive(FromPyObject)]
enum Alignment {
    #[pyo3(annotation = "path")]
    File(PathBuf),
    #[pyo3(annotation = "dict[int, Transform]")]
    Moves(BTreeMap<u32, Transform>),
}

impl Settings {
    pub fn moves(&self, detector: &Detector) -> Result<Option<Vec<(u32, geometry::Transform)>>> {
        Ok(match &self.alignment {
            Some(Alignment::File(path)) => Some(read_alignment(path, detector)?),
            Some(Alignment::Moves(moves)) => {
                Some(moves.iter().map(|(&surface, &moved)| (surface, moved.into())).collect())
            }
            None => None,
        })
    }

    pub fn build(self) -> Result<navigation::Settings> {
        let effects = [
            ("off", MaterialEffects::Off),
            ("mean", MaterialEffects::Mean),
            ("gaussian", MaterialEffects::Simulated(Straggling::Gaussian)),
            ("landau", MaterialEffects::Simulated(Straggling::Landau)),
        ];
        let recordings = [
            ("nothing", Recording::Nothing),
            ("sensitive", Recording::Sensitive),
            ("all", Recording::All),
        ];
        let [sigmas, limit] = self.near_miss_sigmas.unwrap_or([0.0, self.near_miss]);

        let mut settings = navigation::Settings::default();
        settings.field = match (self.field.map(Field::build).transpose()?, self.field_outside) {
            (Some(MagneticField::Map(map)), false) => map.with_outside(Outside::Zero).into(),
            (_, false) => return Err(Error::input("field_outside=False needs a map as the field")),
            (field, true) => field.unwrap_or_default(),
        };
        settings.field_gradient = self.field_gradient;
        settings.particle = self.particle.build()?;
        settings.material = choose("material", &self.material, &effects)?;
        settings.tolerance = self.tolerance;
        settings.backward = self.backward;
        settings.target = self.target.map(Into::into);
        settings.path_limit = self.path_limit;
        settings.momentum_limit = self.momentum_limit;
        settings.step_limit = self.step_limit;
        settings.recording = choose("record", &self.record, &recordings)?;
        settings.near_misses = NearMisses::within(self.near_miss).and_sigmas(sigmas, limit);
        settings.smearing = self.smearing;
        settings.jacobians = self.jacobians;
        settings.material_totals = self.material_totals;
        settings.material_steps = self.material_steps;
        settings.seed = self.seed;
        settings.batch_size = self.batch_size;
        Ok(settings)
    }
}

impl Field {
    pub fn build(self) -> Result<MagneticField> {
        Ok(match self {
            Self::File(path) => FieldMap::read(path)?.into(),
            Self::Constant(tesla) => MagneticField::Constant(tesla.into()),
            Self::Solenoid { central_field, radius, half_length } => {
                MagneticField::Solenoid { central_field, radius, half_length }
            }
            Self::Map { axes, rows } => {
                let values = rows.host(("the field's values", Scalar::F64, &[3]))?.into_owned();
                match &axes.into_iter().map(axis).collect::<Result<Vec<_>>>()?[..] {
                    [x, y, z] => FieldMap::cartesian([x, y, z].map(Binning::clone), values)?.into(),
                    [r, z] => FieldMap::cylindrical([r, z].map(Binning::clone), values)?.into(),
                    _ => return Err(Error::input("a map's axes must be x, y and z, or r and z")),
                }
            }
        })
    }
}

/// Evenly spaced nodes make a regular axis, which needs no search.
fn axis(nodes: Vec<f64>) -> Result<Binning> {
    let given = Binning::irregular(nodes, Bounds::Closed)?;
    let [low, high] = given.span();
    let even = Binning::regular(low, high, given.cells(), Bounds::Closed)?;
    let agrees = |node| (even.edge(node) - given.edge(node)).abs() <= 1e-12 * (high - low);
    Ok(if (0..given.cells()).all(agrees) { even } else { given })
}

impl Particle {
    fn build(self) -> Result<navigation::Particle<f64>> {
        Ok(match self {
            Self::Code(code) => navigation::Particle::from_pdg(code)?,
            Self::Own { mass, charge } => navigation::Particle::new(mass, charge),
        })
    }
}

impl From<Target> for navigation::Target {
    fn from(target: Target) -> Self {
        match target {
            Target::Surface(index) => Self::Surface(index),
            Target::Plane(transform) => Self::Plane(transform.into()),
            Target::Radius { radius } => Self::Cylinder(radius),
            Target::Perigee { point } => Self::Perigee(point.into()),
        }
    }
}
