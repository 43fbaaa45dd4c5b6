//! Points of a solid, found by shooting lines through its box.

use navray_core::algebra::{Vector3, add_scaled, norm, unit};
use navray_core::{Random, Real};

use super::OverlapCheck;
use super::shape::Shape;
use crate::kernel::bounds::Bounds;
use crate::kernel::csg::Solids;

/// A solid that fills little of its box is given up after this many lines for each point.
const MOST_LINES: u32 = 20;
/// The most chords that are taken from one line.
const MOST_CHORDS: usize = 64;

/// A point within a solid.
#[derive(Clone, Copy)]
pub struct Sample {
    pub point: Vector3<f64>,
    /// No depth counts for more than this: infinity at the surface, and elsewhere the distance
    /// from it. Inner points are needed for two bodies whose surfaces coincide.
    pub cap: f64,
}

/// The two ends and the middle of random chords, until there are as many points as are `wanted`.
pub fn samples(
    solids: Solids<'_, f64>,
    &Shape { solid, bounds, .. }: &Shape,
    check: &OverlapCheck,
    wanted: u32,
) -> Vec<Sample> {
    let mut samples = Vec::new();
    let lines = if bounds.is_empty() { 0 } else { check.points * MOST_LINES };
    let (span, mut random) = (1.01 * norm(bounds.size()), Random::new(check.seed, 0, 0));
    for line in 0..lines {
        if samples.len() >= wanted as usize {
            break;
        }
        let (through, direction) = random_line(&mut random, bounds, line % 2 == 0);
        let start = add_scaled(through, -span, direction);
        let (at, step) =
            (|path| add_scaled(start, path, direction), 1e-12 * (span + bounds.reach()));
        let mut path = 0.0;
        for _ in 0..MOST_CHORDS {
            let enter = path
                + solids.distance::<true>(solid, at(path), direction, false, 2.0 * span)
                + step;
            if !enter.is_finite() {
                break;
            }
            let leave =
                enter + solids.distance::<true>(solid, at(enter), direction, true, 2.0 * span);
            path = leave + step;
            // A subtraction leaves sheets of no thickness where faces coincide.
            let depth = -solids.signed_distance::<true>(solid, at((enter + leave) / 2.0));
            if leave.is_finite() && depth > step {
                let points = [
                    (enter, f64::INFINITY),
                    ((enter + leave) / 2.0, depth),
                    (leave - step, f64::INFINITY),
                ];
                samples.extend(points.map(|(path, cap)| Sample { point: at(path), cap }));
            }
        }
    }
    samples
}

/// A point of the box and a direction, both even if the box is squeezed into a cube, so that the
/// ends of a wire get their share. A body mostly pokes out at an edge or a corner, so half of the
/// lines pass near those of the box.
fn random_line(
    random: &mut Random,
    bounds: Bounds,
    near_edges: bool,
) -> (Vector3<f64>, Vector3<f64>) {
    let ([x, y, z, closeness], [a, b], [c, _]) =
        (random.uniform_four::<f64>(), random.normal_pair(), random.normal_pair());
    let place = Vector3::new(x, y, z).map(|share| {
        let pulled = if near_edges { Real::exp(-8.0 * closeness) } else { 1.0 };
        if share < 0.5 { share * pulled } else { 1.0 - (1.0 - share) * pulled }
    });
    let size = bounds.size();
    (bounds.low + size.component_mul(&place), unit(size.component_mul(&Vector3::new(a, b, c))))
}
