//! Describes, reads and uploads fields.

mod columns;
mod coverage;
mod covfie;
mod error;
mod magnetic_field;
mod map;
mod map_file;
mod mirror;
mod step_limits;
mod units;

pub use self::coverage::NotCovered;
pub use self::error::FieldError;
pub use self::magnetic_field::{DeviceField, MagneticField, MapOptions};
pub use self::map::FieldMap;
pub use self::mirror::Mirrors;
pub use self::units::TableUnits;
