//! Finds the boundary of a region of the plane by asking which points are in it.

use std::collections::BTreeSet;

use navray_core::algebra::Vector2;

type Point = Vector2<f64>;

/// The Euclidean norm.
pub fn length(vector: Point) -> f64 {
    vector.dot(&vector).sqrt()
}

/// Closed polygons with their corners on the boundary and the region on their left. The region
/// lies between `corners`; a part much thinner than a hundredth of that box may be missed.
pub(super) fn trace(corners: [Point; 2], holds: impl Fn(Point) -> bool) -> Vec<Vec<Point>> {
    let tolerance = 2e-5 * length(corners[1] - corners[0]);
    let sharpened = |points: Vec<Point>| {
        let mut fine = vec![points[0]];
        for (index, &from) in points.iter().enumerate() {
            refine(from, points[(index + 1) % points.len()], &holds, 24, &mut fine);
        }
        let mut fine = simplified(&fine, tolerance);
        fine.pop();
        fine
    };
    let mut attempts = [128, 1024].into_iter().map(|nodes| march(corners, nodes, &holds));
    let loops = attempts.find(|loops| !loops.is_empty()).unwrap_or_default();
    loops.into_iter().map(sharpened).filter(|points| points.len() > 2).collect()
}

/// Marching squares: follows the lattice's edges that lead from a node inside to one outside.
fn march([low, high]: [Point; 2], nodes: i32, holds: &impl Fn(Point) -> bool) -> Vec<Vec<Point>> {
    let place = |[i, j]: [i32; 2]| {
        let parts = Point::from([i, j].map(|i| (f64::from(i) + 0.5) / f64::from(nodes)));
        low + (high - low).component_mul(&parts)
    };
    let inside = |node: [i32; 2]| node.iter().all(|i| (0..nodes).contains(i)) && holds(place(node));
    let add = |a: [i32; 2], b: [i32; 2]| [a[0] + b[0], a[1] + b[1]];

    let all = (0..nodes * nodes).map(|index| [index % nodes, index / nodes]);
    let mut crossings: BTreeSet<_> = (all.filter(|&node| inside(node)))
        .flat_map(|node| [[1, 0], [0, 1], [-1, 0], [0, -1]].map(|out| (node, out)))
        .filter(|&(node, out)| !inside(add(node, out)))
        .collect();
    let mut loops = Vec::new();
    while let Some(&(mut node, mut out)) = crossings.first() {
        let mut points = Vec::new();
        while crossings.remove(&(node, out)) {
            points.push(bisect(place(node), place(add(node, out)), holds));
            let ahead = [-out[1], out[0]];
            let (next, diagonal) = (add(node, ahead), add(add(node, ahead), out));
            (node, out) = match (inside(next), inside(diagonal)) {
                (_, true) => (diagonal, [-ahead[0], -ahead[1]]),
                (true, false) => (next, out),
                (false, false) => (node, ahead),
            };
        }
        loops.push(points);
    }
    loops
}

fn bisect(mut inside: Point, mut outside: Point, holds: &impl Fn(Point) -> bool) -> Point {
    for _ in 0..40 {
        let middle = inside.lerp(&outside, 0.5);
        *(if holds(middle) { &mut inside } else { &mut outside }) = middle;
    }
    inside
}

/// Appends the boundary after `from` up to `to`. Halving what bends closes in on a corner.
fn refine(
    from: Point,
    to: Point,
    holds: &impl Fn(Point) -> bool,
    depth: u32,
    out: &mut Vec<Point>,
) {
    let (middle, left) = (from.lerp(&to, 0.5), Point::new(from.y - to.y, to.x - from.x));
    let (here, toward) = if holds(middle) { (true, -left) } else { (false, left) };
    let other_side = |part: f64| Some(middle + toward * part).filter(|&point| holds(point) != here);
    let bends = depth > 0 && length(left) > 1e-6 && other_side(3e-3).is_none();
    if bends && let Some(other) = [0.1, 0.5, 2.0, 8.0].into_iter().find_map(other_side) {
        let bend = if here { bisect(middle, other, holds) } else { bisect(other, middle, holds) };
        refine(from, bend, holds, depth - 1, out);
        return refine(bend, to, holds, depth - 1, out);
    }
    out.push(to);
}

/// The points of an open line that keep it within `tolerance` of itself (Douglas and Peucker).
pub fn simplified(points: &[Point], tolerance: f64) -> Vec<Point> {
    let mut kept = Vec::from_iter(points.first().copied());
    let mut pending = Vec::from_iter((points.len() > 1).then(|| (0, points.len() - 1)));
    while let Some((first, last)) = pending.pop() {
        let chord = points[last] - points[first];
        let distance = |index: usize| {
            let offset = points[index] - points[first];
            let along = offset.dot(&chord) / chord.dot(&chord).max(f64::MIN_POSITIVE);
            (index, length(offset - chord * along.clamp(0.0, 1.0)))
        };
        match (first + 1..last).map(distance).max_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((index, distance)) if distance > tolerance => {
                pending.extend([(index, last), (first, index)]);
            }
            _ => kept.push(points[last]),
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::host::geometry::outline::edges;

    #[test]
    fn a_triangle_with_a_round_hole_has_its_corners_and_its_area() {
        let holds = |point: Point| {
            let in_triangle = point.min() >= 0.0 && point.x / 40.0 + point.y / 30.0 <= 1.0;
            in_triangle && length(point - Point::new(10.0, 10.0)) >= 5.0
        };
        let loops = trace([Point::new(-1.0, -2.0), Point::new(43.0, 31.0)], holds);
        assert_eq!(loops.len(), 2);
        let area: f64 =
            loops.iter().flat_map(|points| edges(points)).map(|[a, b]| a.perp(&b) / 2.0).sum();
        assert!((area - (600.0 - 25.0 * std::f64::consts::PI)).abs() < 0.05, "{area}");
        for corner in [[0.0, 0.0], [40.0, 0.0], [0.0, 30.0]] {
            let distances = loops.iter().flatten().map(|point| length(point - Point::from(corner)));
            assert!(distances.fold(f64::INFINITY, f64::min) < 5e-3, "{corner:?}");
        }
    }
}
