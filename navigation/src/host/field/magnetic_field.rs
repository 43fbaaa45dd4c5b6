//! The host's choice of field, and its copy on a device.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use navray_core::Real;
use navray_core::algebra::{Vector3, cast};
use navray_device::{Device, DeviceError};
use navray_io::table::file_and_tree;

use super::map::DeviceMap;
use super::{FieldError, FieldMap, Mirrors, TableUnits};
use crate::kernel::field::{AnyField, ConstantField, Outside, Solenoid};

/// What a map's file may leave unsaid.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct MapOptions {
    /// Those of a table that states none.
    pub units: TableUnits,
    /// See [`FieldMap::mirrored`].
    pub mirrors: Mirrors,
    /// See [`FieldMap::with_outside`].
    pub outside: Option<Outside>,
}

impl MapOptions {
    /// Parses a field as [`MagneticField`] does, with these options for a map's file.
    pub fn parse(&self, text: &str) -> Result<MagneticField, FieldError> {
        match formula(text) {
            Some(field) => self.apply(field),
            None if matches!(file_and_tree(text.as_ref()).0.try_exists(), Ok(false)) => {
                Err(FieldError::Unrecognised(text.to_owned()))
            }
            None => self.read(text),
        }
    }

    /// Reads a map's file.
    pub fn read(&self, path: impl AsRef<Path>) -> Result<MagneticField, FieldError> {
        let map = FieldMap::read_in(path, self.units)?;
        Self { units: TableUnits::default(), ..*self }.apply(map.into())
    }

    /// Applies the options to a field that is in mm and tesla already.
    pub fn apply(&self, field: MagneticField) -> Result<MagneticField, FieldError> {
        match field {
            MagneticField::Map(map) if self.units == TableUnits::default() => {
                let whole = map.mirrored(self.mirrors)?;
                Ok(self.outside.into_iter().fold(whole, FieldMap::with_outside).into())
            }
            MagneticField::Map(_) => Err(FieldError::NoMap("no table's file".into())),
            other if *self == Self::default() => Ok(other),
            other => Err(FieldError::NoMap(other.to_string())),
        }
    }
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
        MapOptions::default().parse(text)
    }
}

/// The field that the text gives by itself, with no file.
fn formula(text: &str) -> Option<MagneticField> {
    if text == "none" {
        return Some(MagneticField::None);
    }
    let Some(solenoid) = text.strip_prefix("solenoid:") else {
        return three_numbers(text).map(|tesla| MagneticField::Constant(tesla.into()));
    };
    let [central_field, radius, half_length] = three_numbers(solenoid)?;
    (radius > 0.0 && half_length > 0.0).then_some(MagneticField::Solenoid {
        central_field,
        radius,
        half_length,
    })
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
            Stored::Map(map) => AnyField::Map(map.view()),
        }
    }
}
