//! Small detectors. In each volume, the surfaces that a test names come before the portals.

use std::sync::LazyLock;

use navray_core::grid::{Binning, Bounds};
use navray_geometry::builtin::ToyDetector;
use navray_geometry::material::Material;
use navray_geometry::shape::{ConcentricCylinder, Rectangle};
use navray_geometry::{
    Detector, DetectorBuilder, Slab, Surface, Transform, Volume, VolumeMaterial,
};

use super::Point;

/// The usual field, in tesla.
pub const BZ: Point = Point::new(0.0, 0.0, 2.0);

pub fn toy() -> &'static Detector {
    static TOY: LazyLock<Detector> = LazyLock::new(|| ToyDetector::default().build().unwrap());
    &TOY
}

/// A detector of tubes or boxes, joined where they touch.
pub fn joined(volumes: impl IntoIterator<Item = Volume>) -> Detector {
    let mut builder = DetectorBuilder::new("test");
    builder.volumes.extend(volumes);
    builder.link_portals().unwrap();
    builder.build().unwrap()
}

pub fn holding(mut volume: Volume, surfaces: impl IntoIterator<Item = Surface>) -> Volume {
    volume.surfaces.splice(..0, surfaces);
    volume
}

pub fn filled(mut volume: Volume, material: impl Into<VolumeMaterial>) -> Volume {
    volume.material = Some(material.into());
    volume
}

/// A box that reaches 2 m from the origin each way.
pub fn hall(surfaces: impl IntoIterator<Item = Surface>) -> Volume {
    holding(Volume::cuboid("hall", [-2000.0; 3], [2000.0; 3]), surfaces)
}

/// The part of such a box between two values of x.
pub fn bay(min_x: f64, max_x: f64) -> Volume {
    Volume::cuboid("bay", [min_x, -2000.0, -2000.0], [max_x, 2000.0, 2000.0])
}

/// A frame on the x axis that faces along it; its x and y are the global y and z.
pub fn facing_x(x: f64) -> Transform {
    Transform::new(Point::x() * x, Point::x(), Point::y())
}

/// A sensitive square in that frame.
pub fn square(x: f64, half_side: f64) -> Surface {
    Surface::sensitive(facing_x(x), Rectangle { half_x: half_side, half_y: half_side })
}

/// A sensitive cylinder around the z axis, 2 m long.
pub fn barrel(radius: f64) -> Surface {
    let shape = ConcentricCylinder { radius, min_z: -1000.0, max_z: 1000.0 };
    Surface::sensitive(Transform::identity(), shape)
}

pub fn silicon(thickness: f64) -> Slab {
    Slab { material: Material::SILICON, thickness }
}

/// Five large squares of silicon in a hall, at x = 100, 200, ... 500 mm.
pub fn planes(thickness: f64) -> Detector {
    let plane = |i| square(100.0 * f64::from(i), 500.0).with_material(silicon(thickness));
    joined([hall((1..=5).map(plane))])
}

pub fn regular(min: f64, max: f64, cells: u32) -> Binning {
    Binning::regular(min, max, cells, Bounds::Closed).unwrap()
}
