//! The attributes of `navray.tracks.Propagator`, as the library's settings.

use std::collections::BTreeMap;
use std::path::PathBuf;

use navray::core::grid::{Binning, Bounds};
use navray::geometry::{self, Detector};
use navray::navigation::actor::Recording;
use navray::navigation::field::{FieldMap, MagneticField, MapOptions, Outside};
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
    #[pyo3(attribute("_field"))]
    field: Field,
    field_gradient: bool,
    particle: Particle,
    material: String,
    tolerance: f64,
    backward: bool,
    target: Option<Target>,
    alignment: Option<Alignment>,
    path_limit: Option<f64>,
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

/// The attributes `field`, `field_units`, `field_mirror` and `field_outside`.
#[derive(FromPyObject)]
pub struct Field(Option<FieldSource>, Option<String>, Option<String>, Option<bool>);

#[derive(FromPyObject)]
enum FieldSource {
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
    Surface(u64),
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
    Moves(BTreeMap<u64, Transform>),
}

impl Settings {
    pub fn moves(&self, detector: &Detector) -> Result<Option<Vec<(u32, geometry::Transform)>>> {
        Ok(match &self.alignment {
            Some(Alignment::File(path)) => Some(read_alignment(path, detector)?),
            Some(Alignment::Moves(moves)) => {
                let ids = detector.geometry_ids();
                let named = |(&surface, &moved): (_, &Transform)| {
                    Ok((detector.surface_named(ids.as_ref(), surface)?, moved.into()))
                };
                Some(moves.iter().map(named).collect::<Result<_>>()?)
            }
            None => None,
        })
    }

    pub fn build(self, detector: &Detector) -> Result<navigation::Settings> {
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
        settings.field = self.field.build()?;
        settings.field_gradient = self.field_gradient;
        settings.particle = self.particle.build()?;
        settings.material = choose("material", &self.material, &effects)?;
        settings.tolerance = self.tolerance;
        settings.backward = self.backward;
        settings.target = self.target.map(|target| target.build(detector)).transpose()?;
        settings.path_limit = self.path_limit.unwrap_or(settings.path_limit);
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
        let Self(source, units, mirrors, outside) = self;
        let mut options = MapOptions::default();
        options.units = units.map(|text| text.parse()).transpose()?.unwrap_or_default();
        options.mirrors = mirrors.map(|text| text.parse()).transpose()?.unwrap_or_default();
        let is_map = matches!(source, Some(FieldSource::File(_) | FieldSource::Map { .. }));
        // A formula has a field outside any map.
        options.outside = match outside {
            Some(true) => is_map.then_some(Outside::Nearest),
            Some(false) if !is_map => {
                return Err(Error::input("field_outside=False needs a map as the field"));
            }
            Some(false) => Some(Outside::Zero),
            None => None,
        };
        source
            .map_or_else(|| Ok(options.apply(MagneticField::None)?), |source| source.build(options))
    }
}

impl FieldSource {
    fn build(self, options: MapOptions) -> Result<MagneticField> {
        Ok(options.apply(match self {
            Self::File(path) => return Ok(options.read(path)?),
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
        })?)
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

impl Target {
    fn build(self, detector: &Detector) -> Result<navigation::Target> {
        use navigation::Target::{Cylinder, Perigee, Plane, Surface};
        Ok(match self {
            Self::Surface(number) => {
                Surface(detector.surface_named(detector.geometry_ids().as_ref(), number)?)
            }
            Self::Plane(transform) => Plane(transform.into()),
            Self::Radius { radius } => Cylinder(radius),
            Self::Perigee { point } => Perigee(point.into()),
        })
    }
}
