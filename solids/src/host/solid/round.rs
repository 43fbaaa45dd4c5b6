//! The angles and the quadrics that round solids are made of.

use std::f64::consts::TAU;

use navray_core::Real;
use navray_core::algebra::{Vector2, Vector3};

use super::placing::snapped;
use super::region::{Primitive, Region};
use super::{Angles, Radii};
use crate::kernel::csg::quadric::Quadric;

/// x² + y² ≤ 0, from which the other quadrics differ in a few numbers.
pub const AXIS: Quadric<f64> = Quadric {
    centre: Vector3::new(0.0, 0.0, 0.0),
    scales: Vector3::new(1.0, 1.0, 0.0),
    waist: 0.0,
    sign: -1.0,
    constant: 0.0,
    linear: 0.0,
    low_z: -f64::INFINITY,
    high_z: f64::INFINITY,
};

impl From<Quadric<f64>> for Region {
    fn from(quadric: Quadric<f64>) -> Self {
        Primitive::Quadric(quadric).into()
    }
}

/// The unit vector at this angle, with the same bits on every machine.
pub fn heading(angle: f64) -> Vector2<f64> {
    let (sin, cos) = Real::sin_cos(angle);
    Vector2::new(snapped(cos), snapped(sin))
}

pub fn tangent(angle: f64) -> f64 {
    heading(angle).y / heading(angle).x
}

/// Geant4 takes a polycone or polyhedra of no width as a whole one.
pub fn whole_if_unset(phi: Angles) -> Angles {
    if phi.width <= 0.0 || phi.is_full_turn() { Angles { width: TAU, ..phi } } else { phi }
}

pub fn cylinder(radius: f64) -> Region {
    Quadric { waist: radius, ..AXIS }.into()
}

/// r² ≤ `radius`² + (`slope` z)².
pub fn hyperboloid(radius: f64, slope: f64) -> Region {
    // Any `constant` keeps both halves of a double cone.
    let constant = (radius * radius).max(1e-30);
    Quadric { scales: Vector3::new(1.0, 1.0, slope), constant, ..AXIS }.into()
}

pub fn ellipsoid(semi_axes: Vector3<f64>) -> Quadric<f64> {
    let least = semi_axes.min();
    Quadric {
        scales: semi_axes.map(|axis| least / axis),
        sign: 1.0,
        constant: least * least,
        ..AXIS
    }
}

pub fn hollow(radii: Radii, body: impl Fn(f64) -> Region) -> Region {
    let bore = (radii.inner > 0.0).then(|| !body(radii.inner));
    Region::all([body(radii.outer)].into_iter().chain(bore))
}
