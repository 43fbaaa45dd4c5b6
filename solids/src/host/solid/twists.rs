//! The regions and boxes of the twisted solids.

use std::f64::consts::PI;

use navray_core::Real;
use navray_core::algebra::{Vector2, Vector3};

use super::outline::{self, Point, length, turn};
use super::region::{Primitive, Region};
use super::round::{heading, hollow, hyperboloid};
use super::{Angles, Radii};
use crate::kernel::bounds::Bounds;
use crate::kernel::csg::helicoid::Helicoid;
use crate::kernel::csg::twisted::Twisted;

pub fn prism(
    [mut low, mut high]: [[Point; 4]; 2],
    half_length: f64,
    twist: f64,
    drift: Vector2<f64>,
) -> Result<Region, String> {
    if outline::area(&low) < 0.0 {
        low.reverse();
        high.reverse();
    }
    let side = |i: usize| {
        let [below, above, next] = [(low, i), (high, i), (low, i + 1)]
            .map(|(corners, i)| corners[(i + 1) % 4] - corners[i % 4]);
        if !(turn(below, next) > 0.0) {
            return Err("its ends must be convex, with four corners each".to_owned());
        }
        let (along, longer) = (below / length(below), length(below).max(length(above)));
        if !(along.dot(&above) > 0.0 && turn(along, above).abs() <= 1e-8 * longer) {
            return Err("each edge of one end must be parallel to that of the other".into());
        }
        let normal = Vector2::new(along.y, -along.x);
        let (first, last) = (normal.dot(&low[i]), normal.dot(&high[i]));
        Ok(Region::from(Primitive::Helicoid(Helicoid {
            drift,
            azimuth: Real::atan2(normal.y, normal.x),
            twist: twist / (2.0 * half_length),
            offset: (first + last) / 2.0,
            slope: (last - first) / (2.0 * half_length),
            half_length,
        })))
    };
    Ok(Region::all((0..4).map(side).collect::<Result<Vec<_>, _>>()?))
}

/// Each corner stays within the sagitta of the arc that it sweeps between two of these sections.
pub fn prism_bounds(
    [low, high]: [[Point; 4]; 2],
    half_length: f64,
    twist: f64,
    drift: Vector2<f64>,
) -> Bounds {
    const STEPS: u32 = 64;
    let corners = (0..=STEPS).flat_map(|step| {
        let share = f64::from(step) / f64::from(STEPS);
        let (z, way) = ((2.0 * share - 1.0) * half_length, heading((share - 0.5) * twist));
        [0, 1, 2, 3].map(|i| {
            let corner = low[i] + (high[i] - low[i]) * share;
            (way * corner.x + Vector2::new(-way.y, way.x) * corner.y + drift * z).push(z)
        })
    });
    // An eighth of the bound on a corner's second derivative, times the step squared.
    let arm = low.into_iter().chain(high).map(length).fold(0.0, f64::max);
    let sagitta = arm * twist.abs() * (twist.abs() + 4.0) / f64::from(8 * STEPS * STEPS);
    let (Bounds { low, high }, margin) =
        (Bounds::around(corners), Vector3::new(sagitta, sagitta, 0.0));
    Bounds { low: low - margin, high: high + margin }
}

/// Every point of the section moves along a straight line, so the walls are hyperboloids and the
/// sides hyperbolic paraboloids.
pub fn tube(radii: Radii, [low_z, high_z]: [f64; 2], width: f64, kappa: f64) -> Region {
    let body = hollow(radii, |radius| hyperboloid(radius, radius * kappa)).between(low_z, high_z);
    if (Angles { start: 0.0, width }).is_full_turn() {
        return body;
    }
    let [first, last] = [1.0, -1.0].map(|side| {
        let edge = heading(-side * width / 2.0) * side;
        let (none, edge_slope) = (Vector2::zeros(), Vector2::new(-edge.y, edge.x) * kappa);
        Region::from(Primitive::Twisted(Twisted {
            corner: none,
            corner_slope: none,
            edge,
            edge_slope,
        }))
    });
    if (width - PI).abs() < 1e-14 {
        Region::all([body, first])
    } else if width < PI {
        Region::all([body, first, last])
    } else {
        Region::all([body, Region::any([first, last])])
    }
}
