//! One try at a Runge-Kutta-Nyström step of fourth order (Abramowitz and Stegun, 25.5.20).

use core::hint::cold_path;

use navray_core::algebra::{Componentwise, Vector3, add_scaled, cross, dot, norm_l1};
use navray_core::either;
use navray_core::lanes::{Mask, Number};

use crate::kernel::curve::Curve;
use crate::kernel::kinematics::Kinematics;

/// The most that a step may turn about the field, in radians.
const MAX_TURN: f64 = 0.25;
/// A step shorter than this many mm gets only its share of the tolerance. The errors of a slow
/// looper's many steps then add up to about a micron in a metre.
const FULL_STEP: f64 = 20.0;
/// Each try is at least 16% shorter than the last, and most are far shorter.
pub const MAX_TRIES: i32 = 64;

/// A step that may turn out too long.
pub struct Trial<N: Number> {
    /// The field at the start, times the curvature per tesla.
    first_field: Vector3<N>,
    turn_rate_squared: N,
    /// Its length in mm, without a sign.
    pub size: N,
}

/// The curvature per tesla at the start, the middle and the end of a step.
#[inline(always)]
pub(super) fn bends<N: Number>(state: &Kinematics<N>, h: N) -> [N; 3] {
    let first = state.coupling() * state.qop;
    either!(N, state.qop_rate[0].equals(N::ZERO), [first; 3], {
        let change = state.coupling() * state.qop_rate[0] * h;
        [first, N::HALF.mul_add(change, first), first + change]
    })
}

impl<N: Number> Trial<N> {
    /// The longest that is worth trying, up to `most` mm, from where the field is `tesla`.
    #[inline(always)]
    pub fn new(state: &Kinematics<N>, tesla: Vector3<N>, most: N) -> Self {
        let (first_field, size) =
            (tesla.times(state.coupling() * state.qop), most.min(state.trial_step));
        let turn_rate_squared = dot(first_field, first_field);
        let turns_far = (turn_rate_squared * size * size).above(N::of(MAX_TURN * MAX_TURN));
        let size = either!(N, turns_far, N::of(MAX_TURN) / turn_rate_squared.sqrt(), size);
        Self { first_field, turn_rate_squared, size }
    }

    /// The coefficients of its path, in the sense of `sign`. The second derivative is the parabola
    /// through the first stage, the mean of the middle two and the last, so at its end it is the
    /// usual step.
    #[inline(always)]
    pub fn terms(
        &self,
        state: &Kinematics<N>,
        sign: N,
        field: impl Fn(Vector3<N>) -> Vector3<N>,
    ) -> [Vector3<N>; 4] {
        let h = self.size.copysign(sign);
        let (start, t, half) = (state.position, state.direction, N::HALF * h);
        let [_, middle_bend, last_bend] = bends(state, h);
        let k1 = cross(t, self.first_field);
        let middle =
            field(add_scaled(start, half, add_scaled(t, N::HALF * half, k1))).times(middle_bend);
        let k2 = cross(add_scaled(t, half, k1), middle);
        let k3 = cross(add_scaled(t, half, k2), middle);
        let last = field(add_scaled(start, h, add_scaled(t, half, k3))).times(last_bend);
        let k4 = cross(add_scaled(t, h, k3), last);

        let (twice_middle, sixth) = (k2.plus(k3), h * h * N::of(1.0 / 6.0));
        let quartic = k1.plus(k4).minus(twice_middle).times(sixth);
        [
            t.times(h),
            k1.times(h * half),
            add_scaled(quartic.times(-N::ONE), sixth, add_scaled(twice_middle, -N::TWO, k1)),
            quartic,
        ]
    }

    /// Which of the lanes that are `wanted` miss the `tolerance` with these `terms`. It changes
    /// `trial_step` to the length to try next.
    #[inline(always)]
    pub fn judge(
        &self,
        terms: &[Vector3<N>; 4],
        tolerance: N,
        trial_step: &mut N,
        wanted: N::Mask,
    ) -> N::Mask {
        let (error, size) = (norm_l1(terms[3]), self.size);
        let tolerance = tolerance * (size * N::of(1.0 / FULL_STEP)).min(N::ONE);
        let fails = wanted & !(error.at_most(N::of(4.0) * tolerance) & size.above(N::of(1e-15)));
        // The estimate goes as the fourth power of the length.
        let may_grow = wanted & size.equals(*trial_step) & error.below(N::of(0.25) * tolerance);
        *trial_step = N::select(may_grow, N::TWO * size, *trial_step);
        if fails.any() {
            cold_path();
            let factor =
                (N::TWO * tolerance / error).sqrt().sqrt().clamp(N::of(1.0 / 64.0), N::ONE);
            *trial_step = N::select(fails, size * factor, *trial_step);
        }
        fails
    }

    /// Its path.
    #[inline(always)]
    pub fn curve(&self, state: &Kinematics<N>, sign: N, terms: [Vector3<N>; 4]) -> Curve<N> {
        Curve::new(state.position, self.size.copysign(sign), terms)
            .with_spin(self.turn_rate_squared * self.size * self.size)
    }
}
