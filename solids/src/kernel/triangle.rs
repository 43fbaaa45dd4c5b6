//! A watertight test of a ray against triangles.
//!
//! As in Woop, Benthin and Wald, "Watertight ray/triangle intersection" (JCGT, 2013), each corner
//! is projected along the ray, the same way in every triangle that has it, and the ray becomes the
//! origin of a plane. The side of each edge is then decided exactly, and a tie as if the ray were
//! a little to one side. So a ray through a shared edge or corner crosses the mesh once, and a
//! whole line enters a closed mesh as often as it leaves it.

use navray_core::Real;
use navray_core::algebra::{Vector2, Vector3, cross, dot};

/// A ray, ready to be tested against many triangles.
#[derive(Clone, Copy, Debug)]
pub struct Ray<R: Real> {
    origin: Vector3<R>,
    /// These three are at right angles, and right-handed.
    across: Vector3<R>,
    up: Vector3<R>,
    direction: Vector3<R>,
}

/// Where a ray's line crosses a triangle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit<R> {
    /// In units of the direction's length: negative behind the origin, and infinite for a miss.
    pub distance: R,
    /// Whether the ray comes from the side on which the corners run anticlockwise: the outside.
    pub entering: bool,
}

impl<R: Real> Ray<R> {
    /// A ray along `direction`, which need not be a unit vector.
    #[inline(always)]
    pub fn new(origin: Vector3<R>, direction: Vector3<R>) -> Self {
        let (x, y, z) = (direction.x, direction.y, direction.z);
        let across = if x.abs() > z.abs() {
            Vector3::new(-y, x, R::ZERO)
        } else {
            Vector3::new(R::ZERO, -z, y)
        };
        Self { origin, across, up: cross(direction, across), direction }
    }

    /// Where its line crosses the triangle with these corners.
    #[inline(always)]
    pub fn hit(&self, corners: [Vector3<R>; 3]) -> Hit<R> {
        let miss = Hit { distance: R::INFINITY, entering: false };
        let from = [corners[0] - self.origin, corners[1] - self.origin, corners[2] - self.origin];
        let (a, b, c) = (self.project(from[0]), self.project(from[1]), self.project(from[2]));
        let (u, v, w) = (rough_area(b, c), rough_area(c, a), rough_area(a, b));
        if u.min(v).min(w) < R::ZERO && u.max(v).max(w) > R::ZERO {
            return miss;
        }
        let weights = Vector3::new(area(b, c), area(c, a), area(a, b));
        let leaving = turns_left(weights.x, b, c);
        let inside =
            (leaving == turns_left(weights.y, c, a)) & (leaving == turns_left(weights.z, a, b));
        let total = weights.x + weights.y + weights.z;
        let along = self.direction;
        let depths = Vector3::new(dot(from[0], along), dot(from[1], along), dot(from[2], along));
        let distance = dot(weights, depths) * (total * dot(along, along)).moderate_recip();
        if inside & (total.abs() > R::ZERO) { Hit { distance, entering: !leaving } } else { miss }
    }

    #[inline(always)]
    fn project(&self, from_origin: Vector3<R>) -> Vector2<R> {
        Vector2::new(dot(from_origin, self.across), dot(from_origin, self.up))
    }
}

/// Twice the signed area of the origin, `a` and `b`: zero, or of the right sign. A fused
/// multiply-add would round only one of the products, and could give the wrong one.
#[inline(always)]
fn rough_area<R: Real>(a: Vector2<R>, b: Vector2<R>) -> R {
    a.x * b.y - a.y * b.x
}

/// The same area with the products' rounding errors added back, so that its sign is exact.
#[inline(always)]
fn area<R: Real>(a: Vector2<R>, b: Vector2<R>) -> R {
    let (first, second) = (a.x * b.y, a.y * b.x);
    (first - second) + (a.x.mul_add(b.y, -first) - a.y.mul_add(b.x, -second))
}

/// Whether `area` is positive once the origin has moved to (ε, ε²).
#[inline(always)]
fn turns_left<R: Real>(area: R, a: Vector2<R>, b: Vector2<R>) -> bool {
    let on_a_tie = (a.y > b.y) | (a.y == b.y) & (b.x > a.x);
    (area > R::ZERO) | (area == R::ZERO) & on_a_tie
}
