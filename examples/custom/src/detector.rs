//! A detector is a list of volumes, each closed by its portals and holding other surfaces.

use navray::prelude::*;

use crate::Hexagon;

/// Hexagons across the z axis, at these distances in mm, in a tube of radius 1 m that reaches 2 m
/// either way. They are its first surfaces.
pub fn telescope(apothem: f64, distances: &[f64]) -> Result<Detector, GeometryError> {
    let sensor = |&z| Surface::sensitive(Transform::at(Vector3::z() * z), Hexagon { apothem });
    let mut hall = Volume::tube("hall", [0.0, 1000.0], [-2000.0, 2000.0]);
    hall.surfaces.splice(..0, distances.iter().map(sensor));
    let mut builder = DetectorBuilder::new("telescope");
    builder.add(hall);
    builder.build()
}
