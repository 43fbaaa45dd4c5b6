//! One mask of a surface, and all of a helix's crossings with it.

use navray_core::algebra::{Vector3, add_scaled, dot, norm, perp};
use navray_core::{Real, Record};
use navray_geometry::Transform;

use super::helix::{Helix, Point};

/// A helix that dips less than this many mm through a surface may count as not crossing it. The
/// floor keeps the work finite for one that runs along a surface.
const DEPTH: f64 = 1e-7;

/// The codes of the outlines. The first five are plane, and the last two are wires.
pub const RECTANGLE: u32 = 0;
pub const TRAPEZOID: u32 = 1;
pub const RING: u32 = 2;
pub const ANNULUS: u32 = 3;
pub const QUADRILATERAL: u32 = 4;
pub const CYLINDER: u32 = 5;
pub const STRAW: u32 = 6;
pub const CELL: u32 = 7;

/// One mask of a surface.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Record)]
pub struct Patch {
    pub transform: Transform<f64>,
    /// The shape's fields, in order.
    pub sizes: [f64; 8],
    pub outline: u32,
    pub surface: u32,
    /// For a portal, 1 if its level is positive outside its volume, or else -1. Others have 0.
    pub outward: i32,
    /// 1 for a portal with nothing behind it.
    pub ends_world: u32,
}

/// A function of the path that is zero on the unbounded surface: the height over a plane,
/// (r² - R²)/2R for a cylinder, and the derivative of r²/2 for a wire.
#[derive(Clone, Copy, Debug)]
pub struct Level {
    pub value: f64,
    pub slope: f64,
}

impl Patch {
    #[inline(always)]
    pub fn is_wire(&self) -> bool {
        self.outline >= STRAW
    }

    /// The part of a vector that is square to the local z axis.
    #[inline(always)]
    pub fn square_part(&self, vector: Vector3<f64>) -> Vector3<f64> {
        let axis = self.transform.z_axis;
        add_scaled(vector, -dot(vector, axis), axis)
    }

    #[inline(always)]
    pub fn level(&self, point: &Point) -> Level {
        let (offset, normal) = (point.position - self.transform.origin, self.transform.z_axis);
        if self.outline < CYLINDER {
            return Level { value: dot(offset, normal), slope: dot(point.direction, normal) };
        }
        let (radial, sideways) = (self.square_part(offset), self.square_part(point.direction));
        if self.is_wire() {
            let slope = dot(sideways, sideways) + dot(radial, point.curvature);
            return Level { value: dot(radial, sideways), slope };
        }
        let (radius, inverse) = (self.sizes[0], 1.0 / self.sizes[0]);
        let value = 0.5 * inverse * (-radius).mul_add(radius, dot(radial, radial));
        Level { value, slope: inverse * dot(radial, sideways) }
    }

    /// A bound on the level's second derivative over the `length` mm that follow `first`.
    #[inline(always)]
    fn bend(&self, helix: &Helix, first: &Point, length: f64) -> f64 {
        if self.outline < CYLINDER {
            return helix.curvature_along(self.transform.z_axis);
        }
        // Square to the axis, these bound |x''|, |x'| and |x|; and |x'''| is at most κ |x''|.
        let curvature = helix.curvature();
        let speed = curvature.mul_add(length, norm(self.square_part(first.direction))).min(1.0);
        let reach =
            speed.mul_add(length, norm(self.square_part(first.position - self.transform.origin)));
        if self.is_wire() {
            curvature * reach.mul_add(helix.turn_rate(), 3.0 * speed)
        } else {
            reach.mul_add(curvature, speed * speed) / self.sizes[0]
        }
    }

    /// Whether the mask holds a global point of the unbounded surface. Edges belong to it.
    #[inline(always)]
    fn holds(&self, position: Vector3<f64>) -> bool {
        let (local, [a, b, c, d, e, f, g, h]) = (self.transform.to_local(position), self.sizes);
        let (x, y, z) = (local.x.abs(), local.y.abs(), local.z.abs());
        match self.outline {
            RECTANGLE => x <= a && y <= b,
            TRAPEZOID => y <= c && x <= a + (b - a) * (local.y + c) / (2.0 * c),
            RING => (a..=b).contains(&perp(local)),
            ANNULUS => {
                let (sin, cos) = Real::sin_cos(e);
                let turned = Vector3::new(
                    cos * local.x + sin * local.y - f,
                    cos * local.y - sin * local.x - g,
                    0.0,
                );
                (a..=b).contains(&perp(turned))
                    && (c..=d).contains(&(Real::atan2(local.y, local.x) - e))
            }
            QUADRILATERAL => {
                let (x, y) = (local.x, local.y);
                (a - x) * (d - y) >= (b - y) * (c - x)
                    && (c - x) * (f - y) >= (d - y) * (e - x)
                    && (e - x) * (h - y) >= (f - y) * (g - x)
                    && (g - x) * (b - y) >= (h - y) * (a - x)
            }
            CYLINDER => (b..=c).contains(&local.z),
            STRAW => perp(local) <= a && z <= b,
            CELL => x <= a && y <= a && z <= b,
            _ => false,
        }
    }

    /// Calls `found` for each crossing between two paths, with its path and whether the level rises.
    ///
    /// From a level g with slope g' and |g''| ≤ M, the level stays above g + g'h - Mh²/2 for h mm.
    /// Each stride goes to where that parabola is [`DEPTH`] past zero, so none skips a root, and
    /// near a root the strides converge as Newton's do.
    #[inline(always)]
    pub fn crossings(&self, helix: &Helix, [from, to]: [f64; 2], mut found: impl FnMut(f64, bool)) {
        let first = helix.at(from);
        let (bend, mut path, mut here) =
            (self.bend(helix, &first, to - from), from, self.level(&first));
        while path < to {
            let above = here.value > 0.0;
            let (gap, growth) =
                (here.value.abs() + DEPTH, if above { here.slope } else { -here.slope });
            let spread = growth.mul_add(growth, 2.0 * bend * gap).sqrt();
            let stride =
                if growth < 0.0 { 2.0 * gap / (spread - growth) } else { (spread + growth) / bend };
            let next = if stride < to - path { path + stride.max(0.1 * DEPTH) } else { to };
            here = self.level(&helix.at(next));
            // A wire is met where the distance is least, and not where it is greatest.
            if (here.value > 0.0) != above && !(above && self.is_wire()) {
                let root = self.polished(helix, [path, next], here);
                if self.holds(helix.at(root).position) {
                    found(root, !above);
                }
            }
            path = next;
        }
    }

    /// Newton's method from the end of a stride, where the level is within [`DEPTH`] of zero.
    #[inline(always)]
    fn polished(&self, helix: &Helix, [low, high]: [f64; 2], mut level: Level) -> f64 {
        let mut root = high;
        while level.value.abs() > 1e-12 {
            let guess = Real::clamp(root - level.value / level.slope, low, high);
            let there = self.level(&helix.at(guess));
            if !(there.value.abs() < 0.5 * level.value.abs()) {
                break;
            }
            (root, level) = (guess, there);
        }
        root
    }
}
