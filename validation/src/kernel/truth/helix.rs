//! The exact path of a track in a constant field.

use navray_core::algebra::{Vector3, add_scaled, dot, norm};
use navray_core::{Real, Record};

/// x(s) = origin + s `along` + `across` sin(κs)/κ + `inward` (1 - cos κs)/κ. A ray has κ = 0, and
/// its direction in `along`.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Record)]
pub struct Helix {
    origin: Vector3<f64>,
    /// The part of the first direction that is along the field.
    along: Vector3<f64>,
    /// The rest of it.
    across: Vector3<f64>,
    /// That rest after a quarter turn.
    inward: Vector3<f64>,
    /// κ, in radians per mm of path; not negative.
    turn_rate: f64,
    /// The path at which a scan ends, in mm.
    pub end: f64,
}

/// A point of a [`Helix`], with the first two derivatives by the path.
#[derive(Clone, Copy, Debug)]
pub struct Point {
    pub position: Vector3<f64>,
    pub direction: Vector3<f64>,
    pub curvature: Vector3<f64>,
}

impl Helix {
    /// The solution of d(direction)/ds = direction × `spin`.
    pub fn new(
        origin: Vector3<f64>,
        direction: Vector3<f64>,
        spin: Vector3<f64>,
        end: f64,
    ) -> Self {
        let (turn_rate, zero) = (norm(spin), Vector3::zeros());
        if turn_rate < 1e-100 {
            return Self {
                origin,
                along: direction,
                across: zero,
                inward: zero,
                turn_rate: 0.0,
                end,
            };
        }
        let axis = spin / turn_rate;
        let along = axis * dot(direction, axis);
        Self {
            origin,
            along,
            across: direction - along,
            inward: navray_core::algebra::cross(direction, axis),
            turn_rate,
            end,
        }
    }

    /// The same helix, moved as a whole.
    pub fn shifted(self, shift: Vector3<f64>) -> Self {
        Self { origin: self.origin + shift, ..self }
    }

    /// The point after `path` mm.
    #[inline(always)]
    pub fn at(&self, path: f64) -> Point {
        let drifted = add_scaled(self.origin, path, self.along);
        if self.turn_rate == 0.0 {
            return Point { position: drifted, direction: self.along, curvature: self.inward };
        }
        // From the half angle, 1 - cos keeps its digits on a stiff track.
        let (half_sin, half_cos) = Real::sin_cos(0.5 * self.turn_rate * path);
        let (sin, versine) = (2.0 * half_sin * half_cos, 2.0 * half_sin * half_sin);
        let (cos, radius) = (1.0 - versine, 1.0 / self.turn_rate);
        Point {
            position: add_scaled(drifted, radius, self.mix(sin, versine)),
            direction: self.along + self.mix(cos, sin),
            curvature: self.mix(-sin, cos) * self.turn_rate,
        }
    }

    #[inline(always)]
    fn mix(&self, across: f64, inward: f64) -> Vector3<f64> {
        add_scaled(self.across * across, inward, self.inward)
    }

    /// κ, in radians per mm of path.
    #[inline(always)]
    pub fn turn_rate(&self) -> f64 {
        self.turn_rate
    }

    /// The length of the second derivative, which is the same everywhere, in 1/mm.
    #[inline(always)]
    pub fn curvature(&self) -> f64 {
        self.turn_rate * norm(self.across)
    }

    /// The most that the second derivative ever has along a unit vector.
    #[inline(always)]
    pub fn curvature_along(&self, axis: Vector3<f64>) -> f64 {
        let [a, b] = [dot(self.across, axis), dot(self.inward, axis)];
        self.turn_rate * a.mul_add(a, b * b).sqrt()
    }
}
