//! The options that give a magnetic field.

use std::path::Path;

use clap::Args;

use crate::geometry::Detector;
use crate::io::files::FileError;
use crate::navigation::field::{
    FieldError, MagneticField, MapOptions, Mirrors, NotCovered, Outside, TableUnits,
};

#[derive(Args)]
pub struct FieldArguments {
    /// BX,BY,BZ in tesla, solenoid:B,RADIUS,HALF_LENGTH, or a map's file
    #[arg(long, default_value = "none")]
    field: String,
    /// The units of a map's table that states none, such as cm,kG [default: mm,T]
    #[arg(long, value_name = "LENGTH,FIELD")]
    field_units: Option<TableUnits>,
    /// Complete a map of one side of a symmetric field, by its mirror image in these of x, y and z
    #[arg(long, value_name = "AXIS,...")]
    field_mirror: Option<Mirrors>,
    /// Have no field outside a map that does not cover the detector
    #[arg(long)]
    no_field_outside: bool,
    /// Have the field of such a map's nearest point outside it
    #[arg(long, conflicts_with = "no_field_outside")]
    nearest_field_outside: bool,
}

impl FieldArguments {
    pub fn open(&self) -> Result<MagneticField, FieldError> {
        let mut options = MapOptions::default();
        options.units = self.field_units.unwrap_or_default();
        options.mirrors = self.field_mirror.unwrap_or_default();
        options.outside = (self.no_field_outside.then_some(Outside::Zero))
            .or(self.nearest_field_outside.then_some(Outside::Nearest));
        options.parse(&self.field)
    }

    /// The field throughout this detector.
    pub fn open_in(&self, detector: &Detector) -> anyhow::Result<MagneticField> {
        Ok(self.open()?.throughout(&detector.extent()).map_err(|cause| self.refusal(cause))?)
    }

    /// Names the map's file.
    pub fn refusal(&self, cause: NotCovered) -> FileError {
        FileError::new(Path::new(&self.field), cause)
    }
}
