//! The sideways moves of a true track that no navigator is asked to tell from it.

use std::f64::consts::TAU;

use navray_core::algebra::Vector3;
use navray_core::units::{M, UM};
use navray_geometry::flat::Facet;

use crate::kernel::truth::Helix;

const ANGLES: u32 = 24;
/// The smaller moves find a strip that the whole one jumps over.
const SIZES: [f64; 4] = [1.0, 0.5, 0.2, 0.05];

/// How far the true track may be moved after this path: 1 µm a metre, and at least 1 µm.
pub fn margin(path: f64) -> f64 {
    UM * (path / M).max(1.0)
}

/// Vectors square to `direction`, all round it, of length 1 and less.
pub fn sideways(direction: Vector3<f64>) -> impl Iterator<Item = Vector3<f64>> {
    let frame = Facet::curvilinear(Vector3::zeros(), direction).transform;
    SIZES.into_iter().flat_map(move |size| {
        (0..ANGLES).map(move |step| {
            let (sin, cos) = navray_core::Real::sin_cos(TAU * f64::from(step) / f64::from(ANGLES));
            (frame.x_axis * cos + frame.y_axis * sin) * size
        })
    })
}

/// The helix, moved sideways by up to the margin as seen from its point after `path` mm.
pub fn nudged(helix: Helix, path: f64) -> impl Iterator<Item = Helix> {
    sideways(helix.at(path).direction).map(move |unit| helix.shifted(unit * margin(path)))
}
