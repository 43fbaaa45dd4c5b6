//! Polygons as unions and intersections of the half planes behind their edges.
//!
//! Every simple polygon has such a formula, with each edge in it once: Dobkin, Guibas, Hershberger
//! and Snoeyink, "An efficient algorithm for finding the CSG representation of a simple polygon"
//! (1988). Unlike a division into convex pieces, it has no inner seams to be taken for faces.

use navray_core::algebra::Vector2;

use super::region::Region;

pub type Point = Vector2<f64>;

/// The search for crossings takes the square of this many steps.
const MOST_POINTS: usize = 10_000;
/// Keeps every recursion over a region within a thread's stack.
const MOST_LEVELS: usize = 300;

pub fn turn(a: Point, b: Point) -> f64 {
    a.x * b.y - a.y * b.x
}

pub fn length(a: Point) -> f64 {
    a.dot(&a).sqrt()
}

/// Each point with the next, all the way round.
pub fn edges(ring: &[Point]) -> impl Iterator<Item = (Point, Point)> {
    ring.iter().zip(ring.iter().cycle().skip(1)).map(|(&from, &to)| (from, to))
}

/// Positive if the ring runs anticlockwise.
pub fn area(ring: &[Point]) -> f64 {
    edges(ring).map(|(from, to)| turn(from - ring[0], to - ring[0])).sum::<f64>() / 2.0
}

/// A polygon, as rings that neither touch themselves nor have corners that do not turn. Those that
/// run clockwise are holes.
pub struct Outline {
    rings: Vec<Vec<Point>>,
}

impl Outline {
    /// Accepts either sense, repeated points, parts of no width, and edges that touch.
    pub fn new(points: &[Point]) -> Result<Self, String> {
        if !(3..=MOST_POINTS).contains(&points.len()) {
            return Err(format!("it has {} points, but needs 3 to {MOST_POINTS}", points.len()));
        }
        let tolerance = 1e-13 * points.iter().map(Point::amax).fold(0.0, f64::max);
        let mut points = simplified(points, tolerance);
        if area(&points) < 0.0 {
            points.reverse();
        }
        let (mut rings, mut path) = (Vec::new(), Vec::<Point>::new());
        for point in with_touches(&points, tolerance)? {
            if let Some(earlier) = path.iter().position(|seen| (seen - point).amax() <= tolerance) {
                rings.push(simplified(&path.split_off(earlier), tolerance));
            }
            path.push(point);
        }
        rings.push(simplified(&path, tolerance));
        rings.retain(|ring| !ring.is_empty());
        if rings.is_empty() {
            return Err("its outline encloses no area".into());
        }
        let (holes, bodies): (Vec<_>, Vec<_>) = rings.iter().partition(|ring| area(ring) < 0.0);
        for hole in holes {
            let middles = || edges(hole).map(|(from, to)| (from + to) / 2.0);
            if !bodies.iter().any(|body| middles().any(|middle| encloses(body, middle))) {
                return Err(crossing(hole[0], hole[1]));
            }
        }
        Ok(Self { rings })
    }

    pub fn points(&self) -> impl Iterator<Item = Point> {
        self.rings.iter().flatten().copied()
    }

    /// Its corners, anticlockwise, unless it has holes or several parts.
    pub fn only_ring(&self) -> Option<&[Point]> {
        if let [ring] = &self.rings[..] { Some(ring) } else { None }
    }

    /// The polygon, given the region to the left of any edge.
    pub fn region(&self, left_of: &LeftOf<'_>) -> Result<Region, String> {
        let (mut bodies, mut not_holes) = (Vec::new(), Vec::new());
        for ring in &self.rings {
            // The first and last points in reading order are on the hull.
            let order = |a: &usize, b: &usize| {
                let (a, b) = (ring[*a], ring[*b]);
                a.y.partial_cmp(&b.y).filter(|order| order.is_ne()).unwrap_or(a.x.total_cmp(&b.x))
            };
            let first = (0..ring.len()).min_by(order).unwrap_or(0);
            let last = (0..ring.len()).max_by(order).unwrap_or(0);
            let round: Vec<_> = ring[first..].iter().chain(&ring[..=first]).copied().collect();
            let middle = (last + ring.len() - first) % ring.len();
            let halves = [
                left_of_chain(&round[..=middle], left_of)?,
                left_of_chain(&round[middle..], left_of)?,
            ];
            if area(ring) > 0.0 {
                bodies.push(Region::all(halves));
            } else {
                not_holes.push(Region::any(halves));
            }
        }
        Ok(Region::all(not_holes.into_iter().chain([Region::any(bodies)])))
    }
}

/// Gives the region to the left of the line from one point to another.
pub type LeftOf<'a> = dyn Fn(Point, Point) -> Result<Region, String> + 'a;

/// What lies to the left of a chain whose end edges go on for ever.
pub fn left_of_chain(chain: &[Point], left_of: &LeftOf<'_>) -> Result<Region, String> {
    divide(chain, left_of, MOST_LEVELS)
}

fn divide(chain: &[Point], left_of: &LeftOf<'_>, levels: usize) -> Result<Region, String> {
    if let [from, to] = *chain {
        return left_of(from, to);
    }
    if levels == 0 {
        return Err(format!("its outline's dents nest more than {MOST_LEVELS} deep"));
    }
    let at = hull_corner(chain);
    let halves =
        [divide(&chain[..=at], left_of, levels - 1)?, divide(&chain[at..], left_of, levels - 1)?];
    let convex = turn(chain[at] - chain[at - 1], chain[at + 1] - chain[at]) > 0.0;
    Ok(if convex { Region::all(halves) } else { Region::any(halves) })
}

/// A corner on the hull of an endless chain: there the two edges can go on without meeting it.
fn hull_corner(chain: &[Point]) -> usize {
    let last = chain.len() - 1;
    let [back, on] =
        [chain[0] - chain[1], chain[last] - chain[last - 1]].map(|way| way / length(way));
    let mut away = -(back + on);
    if back.dot(&on) < 0.0 {
        // The same direction, from a difference that does not cancel.
        let across = Point::new(on.y - back.y, back.x - on.x);
        away = across * across.dot(&away).signum();
    }
    let height = |corner: usize| away.dot(&(chain[corner] - chain[1]));
    let top = (1..last).map(height).fold(0.0, f64::max);
    let rounding = 8.0 * f64::EPSILON * chain.iter().map(Point::amax).fold(0.0, f64::max);
    let highest = (1..last).filter(|&corner| height(corner) >= top - rounding);
    highest.min_by_key(|corner| corner.abs_diff(last / 2)).unwrap_or(1)
}

/// Whether three points lie within about `tolerance` of a line.
pub fn in_line([a, b, c]: [Point; 3], tolerance: f64) -> bool {
    turn(b - a, c - b).abs() <= tolerance * length(b - a).max(length(c - b))
}

/// Leaves out repeated points, corners that do not turn, and spikes. Empty if that is all.
fn simplified(ring: &[Point], tolerance: f64) -> Vec<Point> {
    let mut kept = Vec::<Point>::new();
    for &point in ring {
        while matches!(kept[..], [.., a, b] if in_line([a, b, point], tolerance)) {
            kept.pop();
        }
        kept.push(point);
    }
    while let [first, second, .., last] = kept[..] {
        if in_line([kept[kept.len() - 2], last, first], tolerance) {
            kept.pop();
        } else if in_line([last, first, second], tolerance) {
            kept.remove(0);
        } else {
            return kept;
        }
    }
    Vec::new()
}

/// Adds to each edge the corners that touch it. Fails if two edges cross.
fn with_touches(ring: &[Point], tolerance: f64) -> Result<Vec<Point>, String> {
    let side = |from: Point, to: Point, point: Point| {
        let offset = turn(to - from, point - from) / length(to - from);
        if offset.abs() <= tolerance { 0.0 } else { offset.signum() }
    };
    let mut points = Vec::new();
    for (from, to) in edges(ring) {
        let along = |point: &Point| (point - from).dot(&(to - from)) / length(to - from);
        let (first, span) = (points.len(), tolerance..length(to - from) - tolerance);
        points.push(from);
        for (start, end) in edges(ring) {
            let start_side = side(from, to, start);
            if start_side == 0.0 && span.contains(&along(&start)) {
                points.push(start);
            } else if start_side * side(from, to, end) < 0.0
                && side(start, end, from) * side(start, end, to) < 0.0
            {
                return Err(crossing(from, to));
            }
        }
        points[first..].sort_by(|a, b| along(a).total_cmp(&along(b)));
    }
    Ok(points)
}

fn crossing(from: Point, to: Point) -> String {
    format!(
        "its outline crosses itself on the edge from ({}, {}) to ({}, {})",
        from.x, from.y, to.x, to.y
    )
}

fn encloses(ring: &[Point], point: Point) -> bool {
    let passes = |&(from, to): &(Point, Point)| {
        (from.y <= point.y) != (to.y <= point.y)
            && (turn(to - from, point - from) > 0.0) == (to.y > from.y)
    };
    edges(ring).filter(passes).count() % 2 == 1
}
