//! Detectors that need no files. Their defaults have the layouts of detray's test detectors.
//!
//! ```
//! use navray_geometry::builtin::{ToyDetector, WireChamber};
//!
//! assert_eq!(ToyDetector::default().build()?.surface_count(), 3230);
//!
//! let mut chamber = WireChamber::default();
//! chamber.layers = 4;
//! assert_eq!(chamber.build()?.volumes().len(), 5);
//! # Ok::<(), navray_geometry::GeometryError>(())
//! ```

mod telescope;
mod toy;
mod wire_chamber;

use std::path::Path;

use navray_io::files::FileError;
pub use telescope::Telescope;
pub use toy::{BarrelLayer, EndcapRing, ToyDetector};
pub use wire_chamber::{WireChamber, WireShape};

use crate::host::model::{Detector, GeometryError, GeometryFault};

/// Parameters that would give more modules than this are taken for a mistake.
const MAX_MODULES: f64 = 1e7;

type Build = fn() -> Result<Detector, GeometryError>;

const NAMED: [(&str, Build); 5] = [
    ("toy", || ToyDetector::default().build()),
    ("toy7", || ToyDetector { endcap_layers: 7, ..Default::default() }.build()),
    ("wire-chamber", || WireChamber::default().build()),
    ("straw-chamber", || WireChamber { shape: WireShape::Straw, ..Default::default() }.build()),
    ("telescope", || Telescope::default().build()),
];

/// The built-in detector with this name, for a path that does not exist.
pub fn named(path: &Path) -> Result<Detector, FileError> {
    let (_, build) = NAMED.iter().find(|(name, _)| path == Path::new(name)).ok_or_else(|| {
        let names = NAMED.map(|(name, _)| name).join(", ");
        FileError::new(
            path,
            format!("there is no such folder or file, and the built-in detectors are {names}"),
        )
    })?;
    build().map_err(|cause| FileError::new(path, cause))
}

fn require(holds: bool, rule: &'static str) -> Result<(), GeometryError> {
    if holds { Ok(()) } else { Err(GeometryFault::BadLayout(rule).into()) }
}

fn require_few_enough(modules: f64) -> Result<(), GeometryError> {
    require(modules <= MAX_MODULES, "a built-in detector has at most ten million modules")
}
