//! The attributes of `navray.tracks.Propagator` that JSON cannot carry.

use std::collections::BTreeMap;
use std::path::PathBuf;

use navray::core::grid::{Binning, Bounds};
use navray::geometry::Detector;
use navray::jobs::tracks::{End, Options};
use navray::jobs::{FieldSource, options_from_json};
use navray::navigation::field::{FieldMap, MagneticField};
use navray::navigation::{
    self,
    Target::{Cylinder, Perigee, Plane},
};
use pyo3::prelude::*;

use crate::dlpack::{Array, Scalar};
use crate::error::{Error, Result};
use crate::geometry::Transform;

#[derive(FromPyObject)]
pub struct Settings {
    #[pyo3(attribute("_options"))]
    options: String,
    field: Option<Field>,
    target: Option<Target>,
    alignment: Option<Alignment>,
    material_totals: bool,
    material_steps: bool,
    seed: u64,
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
    pub fn build(self, detector: &Detector) -> Result<(Options, navigation::Settings)> {
        let mut options: Options = options_from_json(&self.options)?;
        options.physics.field.source = self.field.map(Field::build).transpose()?;
        options.course.end = self.target.map(Target::build);
        match self.alignment {
            Some(Alignment::File(path)) => options.course.alignment = Some(path),
            Some(Alignment::Moves(moves)) => {
                let moves = moves.into_iter().map(|(surface, moved)| (surface, moved.into()));
                options.course.moves = Some(moves.collect());
            }
            None => {}
        }
        let mut settings = options.settings(detector, self.seed)?;
        (settings.material_totals, settings.material_steps) =
            (self.material_totals, self.material_steps);
        Ok((options, settings))
    }
}

impl Field {
    pub fn build(self) -> Result<FieldSource> {
        Ok(FieldSource::Made(match self {
            Self::File(path) => return Ok(FieldSource::File(path)),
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
        }))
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

impl Target {
    fn build(self) -> End {
        End::Free(match self {
            Self::Surface(number) => return End::Surface(number),
            Self::Plane(transform) => Plane(transform.into()),
            Self::Radius { radius } => Cylinder(radius),
            Self::Perigee { point } => Perigee(point.into()),
        })
    }
}
