//! Where a field jumps: at the edge of a map with nothing outside, and at a solenoid's coil.
//!
//! A step takes all its samples from the field of the side that it begins on, continued across the
//! jump, and ends just beyond it.

use navray_core::Real;
use navray_core::algebra::{Vector3, perp_squared};

/// A track that is about to take a step.
#[derive(Clone, Copy, Debug)]
pub struct Departure<R> {
    pub position: Vector3<R>,
    /// The unit vector along which it moves.
    pub heading: Vector3<R>,
    /// Its curvature across one tesla, in 1/mm; not negative.
    pub bend: R,
    /// How far beyond a jump the step may end, in mm; more than rounding.
    pub depth: R,
}

/// What a field tells a stepper where a step begins.
#[derive(Clone, Copy, Debug)]
pub struct StepStart<R> {
    pub tesla: Vector3<R>,
    /// The longest step that misses no feature and passes no jump, in mm.
    pub max_step: R,
    /// Whether this is the outer side of the field's jump.
    pub outside: bool,
}

/// A function of the path that is about the distance beyond a boundary, in mm.
#[derive(Clone, Copy)]
pub struct Level<R> {
    pub value: R,
    slope: R,
    /// A bound on the second derivative.
    bend: R,
}

impl<R: Real> Departure<R> {
    /// The height over the plane at `offset` along an axis, in a field of at most `tesla`.
    #[inline(always)]
    pub fn over_plane(&self, axis: usize, offset: R, tesla: R) -> Level<R> {
        Level {
            value: self.position[axis] - offset,
            slope: self.heading[axis],
            bend: self.bend * tesla,
        }
    }

    /// (r² - R²) / 2R, for a cylinder around the z axis.
    #[inline(always)]
    pub fn over_cylinder(&self, radius: R, tesla: R) -> Level<R> {
        let (Self { position, heading, .. }, inverse) = (self, radius.moderate_recip());
        let squared = perp_squared(*position);
        Level {
            value: R::HALF * inverse * (-radius).mul_add(radius, squared),
            slope: inverse * position.x.mul_add(heading.x, position.y * heading.y),
            bend: (self.bend * tesla)
                .mul_add((squared.moderate_sqrt() * inverse).max(R::ONE), inverse),
        }
    }
}

impl<R: Real> Level<R> {
    #[inline(always)]
    pub fn flipped(self) -> Self {
        Self { value: -self.value, slope: -self.slope, ..self }
    }

    /// A path over which a level that is now negative cannot rise past `depth`. Near the boundary
    /// these strides converge as Newton's do.
    #[inline(always)]
    pub fn stride(self, depth: R) -> R {
        let Self { value, slope, bend } = self;
        let gap = (-value).max(R::ZERO) + depth;
        let spread = slope.mul_add(slope, R::TWO * bend * gap).moderate_sqrt();
        if slope > R::ZERO {
            R::TWO * gap * (spread + slope).moderate_recip()
        } else {
            (spread - slope) * bend.moderate_recip()
        }
    }
}
