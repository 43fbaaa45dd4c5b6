//! Where a field jumps: at the edge of a map with nothing outside, and at a solenoid's coil.
//!
//! A step takes all its samples from the field of the side that it begins on, continued across the
//! jump, and ends just beyond it.

use navray_core::algebra::{Vector3, perp_squared};
use navray_core::either;
use navray_core::lanes::Number;

/// A track that is about to take a step.
#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub struct Departure<N> {
    pub position: Vector3<N>,
    /// The unit vector along which it moves.
    pub heading: Vector3<N>,
    /// Its curvature across one tesla, in 1/mm; not negative.
    pub bend: N,
    /// How far beyond a jump the step may end, in mm; more than rounding.
    pub depth: N,
}

/// What a field tells a stepper where a step begins.
#[derive(Clone, Copy)]
#[doc(hidden)]
pub struct StepStart<N: Number> {
    pub tesla: Vector3<N>,
    /// The longest step that misses no feature and passes no jump, in mm.
    pub max_step: N,
    /// Whether this is the outer side of the field's jump.
    pub outside: N::Mask,
}

/// A function of the path that is about the distance beyond a boundary, in mm.
#[derive(Clone, Copy)]
pub struct Level<N> {
    pub value: N,
    slope: N,
    /// A bound on the second derivative.
    bend: N,
}

impl<N: Number> Departure<N> {
    /// The height over the plane at `offset` along an axis, in a field of at most `tesla`.
    #[inline(always)]
    pub fn over_plane(&self, axis: usize, offset: N, tesla: N) -> Level<N> {
        Level {
            value: self.position[axis] - offset,
            slope: self.heading[axis],
            bend: self.bend * tesla,
        }
    }

    /// (r² - R²) / 2R, for a cylinder around the z axis.
    #[inline(always)]
    pub fn over_cylinder(&self, radius: N, tesla: N) -> Level<N> {
        let (Self { position, heading, .. }, inverse) = (self, radius.moderate_recip());
        let squared = perp_squared(*position);
        Level {
            value: N::HALF * inverse * (-radius).mul_add(radius, squared),
            slope: inverse * position.x.mul_add(heading.x, position.y * heading.y),
            bend: (self.bend * tesla)
                .mul_add((squared.moderate_sqrt() * inverse).max(N::ONE), inverse),
        }
    }
}

impl<N: Number> Level<N> {
    #[inline(always)]
    pub fn flipped(self) -> Self {
        Self { value: -self.value, slope: -self.slope, ..self }
    }

    /// A path over which a level that is now negative cannot rise past `depth`. Near the boundary
    /// these strides converge as Newton's do.
    #[inline(always)]
    pub fn stride(self, depth: N) -> N {
        let Self { value, slope, bend } = self;
        let gap = (-value).max(N::ZERO) + depth;
        let spread = slope.mul_add(slope, N::TWO * bend * gap).moderate_sqrt();
        either!(
            N,
            slope.above(N::ZERO),
            N::TWO * gap * (spread + slope).moderate_recip(),
            (spread - slope) * bend.moderate_recip()
        )
    }
}
