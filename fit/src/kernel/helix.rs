//! The helix that a fit starts from.

use core::f64::consts::TAU;

use navray_core::Real;
use navray_core::algebra::{Vector3, add_scaled, cross, dot, norm, norm_l1, unit};
use navray_core::units::GEV_PER_TESLA_MM;

use super::flight::axes;
use super::records::Point;

/// A circle that curves less, in 1/mm, is as good as a line.
const LEAST_CURVATURE: f64 = 1e-9;
/// A helix that rises this many mm in a turn tells its turns apart, even at the ends of strips.
const CLEAR_PITCH: f64 = 400.0;

#[derive(Clone, Copy)]
pub struct Helix<R: Real> {
    origin: Vector3<R>,
    /// The unit vector along the field.
    axis: Vector3<R>,
    /// That along the circle at the origin.
    tangent: Vector3<R>,
    /// The circle's, in 1/mm; positive if it turns from `tangent` to `axis` × `tangent`.
    curvature: R,
    /// The rise along the axis for each mm along the circle.
    pub slope: R,
    /// The field's strength; 0 for a line.
    tesla: R,
    /// Whether the rise is known to tell which turn a point is on.
    pub counts_turns: bool,
}

impl<R: Real> Helix<R> {
    /// A straight one.
    #[inline(always)]
    pub fn line(origin: Vector3<R>, direction: Vector3<R>) -> Self {
        let (axis, curvature) = (axes(direction)[0], R::of(LEAST_CURVATURE));
        let (slope, tesla) = (R::ZERO, R::ZERO);
        Self { origin, axis, tangent: direction, curvature, slope, tesla, counts_turns: false }
    }

    /// That of a track in this field.
    #[inline(always)]
    pub fn of_track(track: &Point<R>, field: Vector3<R>) -> Self {
        let (tesla, axis) = (norm(field), unit(field));
        let rise = dot(track.direction, axis);
        let across = add_scaled(track.direction, -rise, axis);
        let sine = norm(across);
        if !(sine > R::of(1e-3) && tesla > R::ZERO) {
            return Self::line(track.position, track.direction);
        }
        let (origin, tangent, slope) = (track.position, across * (R::ONE / sine), rise / sine);
        let curvature = curved(-R::of(GEV_PER_TESLA_MM) * track.qop * tesla / sine);
        Self { origin, axis, tangent, curvature, slope, tesla, counts_turns: false }
    }

    /// The one around this field whose circle goes through three points in turn. It rises from the
    /// first to the last.
    #[inline(always)]
    pub fn through([origin, middle, last]: [Vector3<R>; 3], field: Vector3<R>) -> Self {
        let (tesla, axis) = (norm(field), unit(field));
        let (u, v) = (across(middle - origin, axis), across(last - origin, axis));
        let tangent = unit(add_scaled(u * dot(v, v), -dot(u, u), v));
        let curvature = curved(R::TWO * dot(cross(u, v), axis) / (norm(u) * norm(v) * norm(u - v)));
        let mut helix =
            Self { origin, axis, tangent, curvature, slope: R::ZERO, tesla, counts_turns: false };
        let [arc, rise] = helix.coordinates(last);
        helix.slope = rise / if arc < R::ZERO { arc + helix.period() } else { arc };
        helix
    }

    #[inline(always)]
    pub fn is_finite(&self) -> bool {
        (norm_l1(self.origin) + norm_l1(self.tangent) + self.curvature + self.slope).is_finite()
    }

    /// The same, moved to begin at a point close to it.
    #[inline(always)]
    pub fn from(&self, origin: Vector3<R>) -> Self {
        let tangent = unit(across(self.near(origin, false).direction, self.axis));
        Self { origin, tangent, ..*self }
    }

    /// Makes it turn the way that an `earlier` stretch of the track does, and rise to `end` about
    /// as steeply. Returns the arc to there.
    #[inline(always)]
    pub fn continue_from(&mut self, earlier: Option<&Self>, end: Vector3<R>) -> R {
        if earlier.is_some_and(|it| it.curvature * self.curvature < R::ZERO) {
            (self.tangent, self.curvature) = (-self.tangent, -self.curvature);
        }
        let [mut arc, rise] = self.coordinates(end);
        arc += if arc < R::ZERO { self.period() } else { R::ZERO };
        self.slope = earlier.map_or(R::ZERO, |it| it.slope);
        if self.has_clear_turns() {
            arc += self.period() * (self.turns([arc, rise]) + R::HALF).floor().max(R::ZERO);
        }
        self.slope = rise / arc;
        arc
    }

    #[inline(always)]
    fn has_clear_turns(&self) -> bool {
        self.counts_turns || (self.slope * self.period()).abs() > R::of(CLEAR_PITCH)
    }

    /// The length of its circle, in mm.
    #[inline(always)]
    pub fn period(&self) -> R {
        R::of(TAU) / self.curvature.abs()
    }

    /// A point's arc along the circle, within half a turn, and its rise along the axis.
    #[inline(always)]
    pub fn coordinates(&self, position: Vector3<R>) -> [R; 2] {
        let (offset, curvature) = (position - self.origin, self.curvature);
        let (x, y) = (dot(offset, self.tangent), dot(offset, cross(self.axis, self.tangent)));
        let turn = Real::atan2(curvature * x, (-curvature).mul_add(y, R::ONE));
        [turn / curvature, dot(offset, self.axis)]
    }

    /// How many turns lie between a point's arc and that which its rise gives.
    #[inline(always)]
    pub fn turns(&self, [arc, rise]: [R; 2]) -> R {
        (rise / self.slope - arc) / self.period()
    }

    /// Its point near `position`. `has_rise` says whether that is known along the axis too.
    #[inline(always)]
    pub fn near(&self, position: Vector3<R>, has_rise: bool) -> Point<R> {
        let [mut arc, rise] = self.coordinates(position);
        if has_rise && self.has_clear_turns() {
            arc += self.period() * (self.turns([arc, rise]) + R::HALF).floor();
        }
        let stretch = self.slope.mul_add(self.slope, R::ONE);
        if has_rise {
            arc = self.slope.mul_add(rise, arc) / stretch;
        }
        let (sine, sideways) = (R::ONE / stretch.sqrt(), cross(self.axis, self.tangent));
        // By the half angle, which keeps its digits on a line.
        let (sin, cos) = Real::sin_cos(R::HALF * self.curvature * arc);
        let chord = add_scaled(self.tangent * cos, sin, sideways);
        let heading = add_scaled(chord * (R::TWO * cos), -R::ONE, self.tangent);
        let lifted = add_scaled(self.origin, self.slope * arc, self.axis);
        let qop = -self.curvature * sine / (R::of(GEV_PER_TESLA_MM) * self.tesla);
        Point {
            position: add_scaled(lifted, R::TWO * sin / self.curvature, chord),
            qop: if self.tesla > R::ZERO { qop } else { R::ZERO },
            direction: unit(add_scaled(heading, self.slope, self.axis)),
            path: arc / sine,
            curvature: Vector3::new(R::ZERO, R::ZERO, R::ZERO),
            time: R::ZERO,
        }
    }
}

/// The part of a vector that is square to a unit `axis`.
#[inline(always)]
pub fn across<R: Real>(vector: Vector3<R>, axis: Vector3<R>) -> Vector3<R> {
    add_scaled(vector, -dot(vector, axis), axis)
}

#[inline(always)]
fn curved<R: Real>(curvature: R) -> R {
    curvature.abs().max(R::of(LEAST_CURVATURE)).copysign(curvature)
}
