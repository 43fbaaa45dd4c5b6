//! The options that give a magnetic field.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use navray_geometry::Detector;
use navray_navigation::field::{
    MagneticField, MapOptions, Mirrors, NotCovered, Outside, TableUnits,
};
use serde::{Deserialize, Serialize};

use crate::checks::at_most_one;
use crate::files::Files;
use crate::written::Written;

/// A magnetic field, and what its map leaves unsaid.
#[derive(Args, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[command(about = None, long_about = None)]
#[serde(default)]
#[non_exhaustive]
pub struct FieldOptions {
    /// BX,BY,BZ in tesla, solenoid:B,RADIUS,HALF_LENGTH, or a map's file [default: none]
    #[arg(long)]
    pub field: Option<Written<String>>,
    /// The units of a map's table that states none, such as cm,kG [default: mm,T]
    #[arg(long, value_name = "LENGTH,FIELD")]
    pub field_units: Option<Written<TableUnits>>,
    /// Complete a map of one side of a symmetric field, by its mirror image in these of x, y and z
    #[arg(long, value_name = "AXIS,...")]
    pub field_mirror: Option<Written<Mirrors>>,
    /// Have no field outside a map that does not cover the detector
    #[arg(long)]
    pub no_field_outside: bool,
    /// Have the field of such a map's nearest point outside it
    #[arg(long)]
    pub nearest_field_outside: bool,
    /// A field that is not given as text, in place of `field`.
    #[arg(skip)]
    #[serde(skip)]
    pub source: Option<FieldSource>,
}

/// A field from a front end that has more than text.
#[derive(Clone, Debug, PartialEq)]
pub enum FieldSource {
    /// A map's file, whatever its name looks like.
    File(PathBuf),
    /// One that is in memory, in mm and tesla.
    Made(MagneticField),
}

impl FieldOptions {
    pub(crate) fn text(&self) -> &str {
        self.field.as_deref().map_or("none", String::as_str)
    }

    /// Adds a map's file.
    pub fn files(&self, files: &mut Files) {
        files.read(self.field.as_deref());
    }

    /// Makes the field, or reads its map.
    pub fn open(&self) -> Result<MagneticField> {
        at_most_one(&[
            ("--no-field-outside", self.no_field_outside),
            ("--nearest-field-outside", self.nearest_field_outside),
        ])?;
        let mut options = MapOptions::default();
        options.units = self.field_units.as_deref().copied().unwrap_or_default();
        options.mirrors = self.field_mirror.as_deref().copied().unwrap_or_default();
        options.outside = (self.no_field_outside.then_some(Outside::Zero))
            .or(self.nearest_field_outside.then_some(Outside::Nearest));
        Ok(match &self.source {
            Some(FieldSource::File(path)) => options.read(path)?,
            Some(FieldSource::Made(field)) => options.apply(field.clone())?,
            None => options.parse(self.text())?,
        })
    }

    /// The field throughout this detector.
    pub fn open_in(&self, detector: &Detector) -> Result<MagneticField> {
        self.open()?.throughout(&detector.extent()).map_err(|cause| self.refusal(cause))
    }

    /// Names the map's file, if it has one. The fault is not the file's, but the choice of it.
    pub(crate) fn refusal(&self, cause: NotCovered) -> anyhow::Error {
        let cause = anyhow::Error::from(cause);
        match &self.source {
            Some(FieldSource::File(path)) => cause.context(path.display().to_string()),
            Some(FieldSource::Made(_)) => cause,
            None => cause.context(self.text().to_owned()),
        }
    }
}
