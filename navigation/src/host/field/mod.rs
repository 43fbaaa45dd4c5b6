//! Describes, reads and uploads fields.

mod columns;
mod coverage;
mod covfie;
mod magnetic_field;
mod map;
mod mirror;
mod step_limits;
mod units;

pub use self::coverage::NotCovered;
pub use self::magnetic_field::{DeviceField, FieldError, MagneticField, MapOptions};
pub use self::map::FieldMap;
pub use self::mirror::Mirrors;
pub use self::units::TableUnits;
