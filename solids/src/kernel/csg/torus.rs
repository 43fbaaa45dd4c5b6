//! The full torus. Its quartic is solved in `f64`, between the points where it turns.

use navray_core::algebra::{Vector3, add_scaled, dot, perp_squared};
use navray_core::{Real, Record};

use super::point::{Face, Point};
use super::ray::{Ray, Span};

/// The points within `radius` of a circle of `swept_radius` about the z axis.
#[repr(C)]
#[derive(Clone, Copy, Debug, Record)]
pub struct Torus<R: Real> {
    pub radius: R,
    pub swept_radius: R,
}

/// Halving alone reaches the last digit within this many steps.
const MOST_STEPS: u32 = 64;

/// A closure may carry an attribute only where it is an argument.
#[inline(always)]
fn inlined<F: Fn(f64) -> (f64, f64)>(function: F) -> F {
    function
}

/// The zero of a function that is negative at `under` and not at `over`, by Newton's method kept
/// within that bracket. `function` gives the value and the slope.
#[inline(always)]
fn zero_between(mut under: f64, mut over: f64, function: impl Fn(f64) -> (f64, f64)) -> f64 {
    let resolution = f64::EPSILON * (under.abs() + over.abs());
    let mut at = 0.5 * (under + over);
    for _ in 0..MOST_STEPS {
        let (value, slope) = function(at);
        (under, over) = if value < 0.0 { (at, over) } else { (under, at) };
        let newton = at - value * slope.moderate_recip();
        if (newton - at).abs() <= resolution {
            return newton;
        }
        at = if (newton - under) * (newton - over) < 0.0 { newton } else { 0.5 * (under + over) };
        if (over - under).abs() <= resolution {
            break;
        }
    }
    at
}

impl<R: Real> Torus<R> {
    /// The first stretch within the torus that is not over.
    #[inline(always)]
    pub(crate) fn span(&self, ray: &Ray<R>) -> Span<R> {
        let Ray { origin, direction, .. } = ray.cast::<f64>();
        let (radius, swept) = (self.radius.to_f64(), self.swept_radius.to_f64());
        let inverse = dot(direction, direction).moderate_recip();
        let middle = -dot(origin, direction) * inverse;
        let closest = add_scaled(origin, middle, direction);
        let (outermost, miss) = (1.001 * (swept + radius), dot(closest, closest));
        let mut span = Span::all_if(false);
        if !(miss < outermost * outermost) {
            return span;
        }
        let reach = ((outermost * outermost - miss) * inverse).moderate_sqrt();

        // From the middle, the quartic's slope is proportional to s³ + p s + q.
        let ring = swept * swept * inverse * inverse;
        let p = (miss + swept * swept - radius * radius) * inverse
            - 2.0 * ring * perp_squared(direction);
        let q = -2.0 * ring * (closest.x * direction.x + closest.y * direction.y);
        let bend = Real::min((-p / 3.0).moderate_sqrt(), reach);

        // The quartic has this function's sign, but loses more digits.
        let excess = inlined(
            #[inline(always)]
            |t| {
                let at = add_scaled(origin, t, direction);
                let from_axis = perp_squared(at).moderate_sqrt();
                let outwards = from_axis - swept;
                let widening =
                    (at.x * direction.x + at.y * direction.y) * from_axis.moderate_recip();
                let value = outwards * outwards + (at.z - radius) * (at.z + radius);
                (value, 2.0 * (outwards * widening + at.z * direction.z))
            },
        );
        let slope = inlined(
            #[inline(always)]
            |s| ((s * s + p) * s + q, 3.0 * s * s + p),
        );

        let (mut from, mut inside) = (middle - reach, false);
        for interval in 0..4 {
            // The slope is monotonic on each of three intervals, so each holds one turn at most.
            let (low, high) = match interval {
                0 => (-reach, -bend),
                1 => (-bend, bend),
                2 => (bend, reach),
                _ => (reach, reach),
            };
            let falls = slope(low).0 < 0.0;
            let (under, over) = if falls { (low, high) } else { (high, low) };
            let turns = falls != (slope(high).0 < 0.0);
            let to = middle + if turns { zero_between(under, over, slope) } else { high };
            if (excess(to).0 < 0.0) != inside {
                let (under, over) = if inside { (from, to) } else { (to, from) };
                let crossing = R::of(zero_between(under, over, excess));
                inside = !inside;
                span = if inside {
                    Span { near: crossing, far: crossing }
                } else {
                    Span { far: crossing, ..span }
                };
                if span.outlasts(ray.now) {
                    break;
                }
            }
            from = to;
        }
        span
    }

    #[inline(always)]
    pub(crate) fn face(&self, point: &Point<R>) -> Face<R> {
        let (at, squared) = (point.at, perp_squared(point.at));
        let from_axis = squared.moderate_sqrt();
        let x = if squared < R::of(1e-30) { from_axis } else { at.x };
        let outwards = from_axis - self.swept_radius;
        let share = outwards * from_axis.moderate_recip();
        let from_ring = Vector3::new(x * share, at.y * share, at.z);
        let length = outwards.mul_add(outwards, at.z * at.z).moderate_sqrt();
        let size = self.swept_radius + self.radius;
        let point = Point { at, sizes: point.sizes + Vector3::new(size, size, size) };
        Face { distance: length - self.radius, ..point.level(R::ZERO, from_ring, R::ZERO) }
    }
}
