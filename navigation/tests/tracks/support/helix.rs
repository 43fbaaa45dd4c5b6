//! The exact path in a constant field, and its crossings by brute force.

use navray_core::algebra::{cross, direction, dot, norm, perp, unit};
use navray_core::units::GEV_PER_TESLA_MM;
use navray_geometry::shape::Frame;
use navray_geometry::{Detector, Surface, SurfaceKind};
use navray_navigation::{Passage, Start};

use super::{Point, Record, Trace, assert_at};

#[derive(Clone, Copy, Debug)]
pub struct Helix {
    start: Point,
    heading: Point,
    /// The direction turns about this vector, by its length in radians a mm.
    spin: Point,
}

/// Where a helix meets an unbounded surface.
#[derive(Clone, Copy, Debug)]
pub struct Meeting {
    pub surface: u32,
    pub path: f64,
    /// How far outside the masks, in mm.
    pub excess: f64,
    /// By how much an error across the track grows along the surface.
    pub leverage: f64,
}

impl Helix {
    pub fn of(start: &Start<f64>, tesla: Point) -> Self {
        let (start, _, momentum, charge) = start.as_free().expect("a free start");
        let spin = tesla * (-GEV_PER_TESLA_MM * charge / norm(momentum));
        Self { start, heading: unit(momentum), spin }
    }

    pub fn from_hit(hit: &Record, tesla: Point) -> Self {
        let [_, _, phi, theta, qop, _] = hit.parameters.into();
        let spin = tesla * (-GEV_PER_TESLA_MM * qop);
        Self { start: hit.position, heading: direction(phi, theta), spin }
    }

    /// The position and the direction after `path` mm.
    pub fn at(&self, path: f64) -> (Point, Point) {
        let rate = norm(self.spin);
        if rate == 0.0 {
            return (self.start + self.heading * path, self.heading);
        }
        let axis = self.spin / rate;
        let along = axis * dot(axis, self.heading);
        let (first, second) = (self.heading - along, cross(axis, self.heading));
        let (sin, cos) = (rate * path).sin_cos();
        let versine = 2.0 * (0.5 * rate * path).sin().powi(2);
        let position = self.start + along * path + (first * sin + second * versine) / rate;
        (position, along + first * cos + second * sin)
    }

    /// Every meeting within `length` mm, in order, with the surfaces that are no portals.
    pub fn meetings(&self, detector: &Detector, length: f64) -> Vec<Meeting> {
        let mut all = Vec::new();
        for (index, (_, surface)) in (0..).zip(detector.surfaces()) {
            if surface.kind != SurfaceKind::Portal {
                self.march(index, surface, length, &mut all);
            }
        }
        all.sort_by(|a, b| a.path.total_cmp(&b.path));
        all
    }

    /// Walks in steps too short to reach the surface, or of 0.05 mm, and bisects each sign change.
    fn march(&self, index: u32, surface: &Surface, length: f64, found: &mut Vec<Meeting>) {
        let (shape, wire) = (surface.masks[0].shape, surface.frame() == Frame::Line);
        let vertices = surface.masks.iter().flat_map(|mask| mask.shape.hull().vertices());
        // The last term allows for near misses.
        let [size, width] = vertices
            .fold([0.0, 0.0], |[size, width], vertex| {
                [norm(vertex).max(size), perp(vertex).max(width)]
            })
            .map(|extent: f64| extent + 10.0);
        let local = |path| {
            let (position, heading) = self.at(path);
            (surface.transform.to_local(position), surface.transform.vector_to_local(heading))
        };
        // The level that is zero on the surface, a distance that is safe to go, and the leverage.
        let probe = |path| {
            let (point, heading) = local(path);
            let radial = point.x * heading.x + point.y * heading.y;
            let (level, clear, steepness) = match shape.radius() {
                _ if wire => (radial, perp(point) - width, perp(heading)),
                Some(radius) => {
                    (perp(point) - radius, (perp(point) - radius).abs(), radial / radius)
                }
                None => (point.z, point.z.abs(), heading.z),
            };
            (level, clear.max(norm(point) - size), 1.0 / steepness.abs())
        };
        let (mut from, mut before) = (0.0, probe(0.0));
        while from < length {
            let to = (from + before.1.max(if wire { 1.0 } else { 0.05 })).min(length);
            let after = probe(to);
            let rises = after.0 > 0.0;
            if (before.0 > 0.0) != rises && (rises || !wire) {
                let (mut low, mut high) = (from, to);
                while high - low > 1e-10 {
                    let middle = 0.5 * (low + high);
                    *(if (probe(middle).0 > 0.0) == rises { &mut high } else { &mut low }) = middle;
                }
                let excesses = surface.masks.iter().map(|mask| mask.shape.excess(local(low).0));
                let excess = excesses.fold(f64::INFINITY, f64::min);
                found.push(Meeting { surface: index, path: low, excess, leverage: probe(low).2 });
            }
            (from, before) = (to, after);
        }
    }
}

/// Holds a track to a helix within `tolerance` mm across it: its end, and its hits on sensitive
/// surfaces, none lost and none added. Only a hit that close to an edge or an end may go either way.
#[track_caller]
pub fn assert_follows(trace: &Trace, helix: &Helix, detector: &Detector, tolerance: f64) {
    assert_at(trace.position, helix.at(trace.path).0, tolerance);
    let sensitive =
        |index| detector.surface(index).is_some_and(|s| s.kind == SurfaceKind::Sensitive);
    let mut hits: Vec<_> = trace
        .hits
        .iter()
        .filter(|hit| hit.passage == Passage::Hit && sensitive(hit.surface))
        .collect();
    assert!(hits.is_sorted_by_key(|hit| hit.path), "{hits:?}");
    for meeting in helix.meetings(detector, trace.path + 1.0) {
        let slack = tolerance * meeting.leverage;
        if meeting.excess > slack || !sensitive(meeting.surface) {
            continue;
        }
        let matches = |hit: &&Record| {
            hit.surface == meeting.surface && (hit.path - meeting.path).abs() <= slack
        };
        if let Some(place) = hits.iter().position(matches) {
            assert_at(hits.remove(place).position, helix.at(meeting.path).0, 2.0 * slack);
        } else {
            let at_an_end = meeting.path.min(trace.path - meeting.path) < slack;
            let found: Vec<_> = trace.hits.iter().map(|hit| (hit.surface, hit.path)).collect();
            assert!(meeting.excess > -slack || at_an_end, "{helix:?} lost {meeting:?}: {found:?}");
        }
    }
    assert!(hits.is_empty(), "{helix:?} does not have {hits:?}");
}
