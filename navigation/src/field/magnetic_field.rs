//! The host's choice of field, and its copy on a device.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use navray_core::Real;
use navray_core::algebra::{Vector3, cast};
use navray_core::files::FileError;
use navray_core::grid::BinningError;
use navray_device::{Device, DeviceError};

use super::map::DeviceMap;
use super::{AnyField, ConstantField, FieldMap, Solenoid};

/// A field that cannot be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FieldError {
    /// The text describes no field and names no file.
    #[error(
        "'{0}' is not a field: give BX,BY,BZ in tesla, solenoid:B,RADIUS,HALF_LENGTH in tesla and \
         positive mm, or the name of an existing map file"
    )]
    Unrecognised(String),
    /// A map's file could not be read.
    #[error(transparent)]
    File(#[from] FileError),
    /// A map's axis cannot be made.
    #[error(transparent)]
    Axis(#[from] BinningError),
    /// A map is too large to index.
    #[error("a map of {0} nodes is too large; the limit is {limit}", limit = FieldMap::MAX_NODES)]
    TooManyNodes(u64),
    /// A map does not have one value for each node.
    #[error("a map of {nodes} nodes needs as many values, but has {values}")]
    ValueCount {
        /// The number of nodes.
        nodes: usize,
        /// The number of values.
        values: usize,
    },
    /// A map's value is infinite or NaN, at the node with these coordinates.
    #[error("the field at the node {0:?} is not finite")]
    NotFinite(Vec<f64>),
    /// A map in r and z begins below r = 0.
    #[error("a map's radii must not be negative, but begin at {0}")]
    NegativeRadius(f64),
}

/// Any of the stock fields, on the host.
///
/// It parses from `BX,BY,BZ`, `solenoid:B,RADIUS,HALF_LENGTH`, `none`, or the name of a file for
/// [`FieldMap::read`].
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum MagneticField {
    /// No field.
    #[default]
    None,
    /// The same field everywhere, in tesla.
    Constant(Vector3<f64>),
    /// A [`Solenoid`].
    Solenoid {
        /// Bz at the origin, in tesla.
        central_field: f64,
        /// In mm; positive.
        radius: f64,
        /// In mm; positive.
        half_length: f64,
    },
    /// A map.
    Map(FieldMap),
}

impl MagneticField {
    /// The field in tesla if it is the same everywhere; zero for no field.
    pub fn as_constant(&self) -> Option<Vector3<f64>> {
        match *self {
            Self::None => Some(Vector3::zeros()),
            Self::Constant(tesla) => Some(tesla),
            Self::Solenoid { .. } | Self::Map(_) => None,
        }
    }

    /// Copies the field to a device, in the precision `R`.
    pub fn upload<R: Real>(&self, device: &Device) -> Result<DeviceField<R>, DeviceError> {
        let constant = |tesla| Stored::Formula(AnyField::Constant(ConstantField::new(cast(tesla))));
        Ok(DeviceField(match *self {
            Self::None => constant(Vector3::zeros()),
            Self::Constant(tesla) => constant(tesla),
            Self::Solenoid { central_field, radius, half_length } => Stored::Formula(
                AnyField::Solenoid(Solenoid::new(central_field, radius, half_length)),
            ),
            Self::Map(ref map) => Stored::Map(map.upload(device)?),
        }))
    }
}

impl From<FieldMap> for MagneticField {
    fn from(map: FieldMap) -> Self {
        Self::Map(map)
    }
}

impl FromStr for MagneticField {
    type Err = FieldError;

    fn from_str(text: &str) -> Result<Self, FieldError> {
        if text == "none" {
            return Ok(Self::None);
        }
        if let Some(tesla) = three_numbers(text) {
            return Ok(Self::Constant(tesla.into()));
        }
        match text.strip_prefix("solenoid:").and_then(three_numbers) {
            Some([central_field, radius, half_length]) if radius > 0.0 && half_length > 0.0 => {
                Ok(Self::Solenoid { central_field, radius, half_length })
            }
            _ if matches!(Path::new(text).try_exists(), Ok(false)) => {
                Err(FieldError::Unrecognised(text.to_owned()))
            }
            _ => Ok(FieldMap::read(text)?.into()),
        }
    }
}

fn three_numbers(text: &str) -> Option<[f64; 3]> {
    let finite = |word: &str| word.trim().parse().ok().filter(|number: &f64| number.is_finite());
    text.split(',').map(finite).collect::<Option<Vec<_>>>()?.try_into().ok()
}

impl fmt::Display for MagneticField {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => write!(formatter, "none"),
            Self::Constant(tesla) => write!(formatter, "{},{},{}", tesla.x, tesla.y, tesla.z),
            Self::Solenoid { central_field, radius, half_length } => {
                write!(formatter, "solenoid:{central_field},{radius},{half_length}")
            }
            Self::Map(map) => {
                let nodes: Vec<_> =
                    map.axes().iter().map(|axis| (axis.cells() + 1).to_string()).collect();
                write!(formatter, "a map of {} nodes", nodes.join(" x "))
            }
        }
    }
}

/// A field on a device.
pub struct DeviceField<R: Real>(Stored<R>);

enum Stored<R: Real> {
    Formula(AnyField<'static, R>),
    Map(DeviceMap<R>),
}

impl<R: Real> DeviceField<R> {
    /// A view for kernels on that device. If the device is the CPU, any host code may use it.
    pub fn view(&self) -> AnyField<'_, R> {
        match &self.0 {
            Stored::Formula(field) => *field,
            Stored::Map(map) => map.view(),
        }
    }
}
