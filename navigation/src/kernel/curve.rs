//! The path of one step.

use navray_core::algebra::{Componentwise, Vector3, add_scaled, norm_l1};
use navray_core::lanes::Number;

/// A step's path, as a polynomial in the fraction u of the step, from 0 to 1.
///
/// Navigators rely on it turning by well under a radian, so that it meets a plane or a cylinder at
/// most twice.
#[derive(Clone, Copy, Debug)]
pub struct Curve<N: Number> {
    start: Vector3<N>,
    /// The coefficients of u, u², u³ and u⁴.
    terms: [Vector3<N>; 4],
    length: N,
    inverse_length: N,
    /// See [`with_spin`](Self::with_spin).
    spin_squared: N,
}

navray_core::lanewise!(Curve { start, terms, length, inverse_length, spin_squared });

/// A point of a [`Curve`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sample<N: Number> {
    pub fraction: N,
    /// From the curve's start, which keeps digits that the position would lose.
    pub shift: Vector3<N>,
    /// The derivative by the fraction.
    pub velocity: Vector3<N>,
}

impl<N: Number> Curve<N> {
    /// The curve `start` + `terms[0]` u + ... + `terms[3]` u⁴, which is `length` mm long. The first
    /// term is the length times the track's direction. The length is negative when going backward.
    #[inline(always)]
    pub fn new(start: Vector3<N>, length: N, terms: [Vector3<N>; 4]) -> Self {
        Self {
            start,
            terms,
            length,
            inverse_length: length.moderate_recip(),
            spin_squared: N::ZERO,
        }
    }

    /// The same curve, as a Runge-Kutta step that turns about the field by the root of
    /// `spin_squared`, in radians.
    ///
    /// Such a step's direction is of fourth order only at its end. Before that, its part across the
    /// field is short by θ⁴ u² (1 - u) (3 - u) / 24, so each stop at a surface would steepen the
    /// helix a little. With θ known, [`turn`](Self::turn) restores that part.
    #[inline(always)]
    pub(crate) fn with_spin(self, spin_squared: N) -> Self {
        Self { spin_squared, ..self }
    }

    /// The cubic that goes from `start` to `start + shift` in `length` mm, with the track's
    /// `directions` at the two ends. It strays from a circle of radius ρ by length⁴ / (384 ρ³).
    #[inline(always)]
    pub fn between(
        start: Vector3<N>,
        shift: Vector3<N>,
        directions: [Vector3<N>; 2],
        length: N,
    ) -> Self {
        let [first, last] = directions;
        let (bend, turn) = (add_scaled(shift, -length, first), last.minus(first).times(length));
        let cubic = add_scaled(turn, -N::TWO, bend);
        Self::new(
            start,
            length,
            [
                first.times(length),
                bend.minus(cubic),
                cubic,
                Vector3::new(N::ZERO, N::ZERO, N::ZERO),
            ],
        )
    }

    /// Where it begins.
    #[inline(always)]
    pub fn start(&self) -> Vector3<N> {
        self.start
    }

    /// Its length in mm, negative when going backward.
    #[inline(always)]
    pub fn length(&self) -> N {
        self.length
    }

    /// The point at this fraction of the step.
    #[inline(always)]
    pub fn position(&self, fraction: N) -> Vector3<N> {
        self.start.plus(self.shift(fraction))
    }

    /// The track's direction at this fraction of the step.
    #[inline(always)]
    pub fn direction(&self, fraction: N) -> Vector3<N> {
        self.sample(fraction).velocity.times(self.inverse_length)
    }

    /// The direction's derivative by the path, in 1/mm.
    #[inline(always)]
    pub fn curvature(&self, fraction: N) -> Vector3<N> {
        self.acceleration(fraction).times(self.inverse_length * self.inverse_length)
    }

    /// The fraction of the step that is `distance` mm long.
    #[inline(always)]
    pub(crate) fn fraction_of(&self, distance: N) -> N {
        distance * self.inverse_length.abs()
    }

    /// The way from its start to this fraction, with digits that the position would lose.
    #[inline(always)]
    pub fn shift(&self, u: N) -> Vector3<N> {
        let [a, b, c, d] = self.terms;
        add_scaled(a, u, add_scaled(b, u, add_scaled(c, u, d))).times(u)
    }

    /// `direction` turned as the curve turns up to `u`. Adding only the change keeps a straight
    /// track straight.
    #[inline(always)]
    pub(crate) fn turn(&self, direction: Vector3<N>, u: N) -> Vector3<N> {
        // The cubic term is -θ² length / 6 times the direction's part across the field.
        let shortfall =
            self.spin_squared * u * (N::ONE - u) * u.mul_add(N::of(0.125), N::of(-0.375));
        let half_acceleration =
            add_scaled(self.mean_half_acceleration(u), shortfall, self.terms[2]);
        add_scaled(direction, N::TWO * u * self.inverse_length, half_acceleration)
    }

    #[inline(always)]
    fn mean_half_acceleration(&self, u: N) -> Vector3<N> {
        let [_, b, c, d] = self.terms;
        add_scaled(b, N::of(1.5) * u, add_scaled(c, N::of(4.0 / 3.0) * u, d))
    }

    #[inline(always)]
    pub(crate) fn acceleration(&self, u: N) -> Vector3<N> {
        let [_, b, c, d] = self.terms;
        add_scaled(b, N::of(3.0) * u, add_scaled(c, N::TWO * u, d)).times(N::TWO)
    }

    #[inline(always)]
    pub(crate) fn sample(&self, u: N) -> Sample<N> {
        let velocity = add_scaled(self.terms[0], N::TWO * u, self.mean_half_acceleration(u));
        Sample { fraction: u, shift: self.shift(u), velocity }
    }

    #[inline(always)]
    pub(crate) fn first(&self) -> Sample<N> {
        // Adding -0 compiles to nothing, and adding +0 does not.
        Sample {
            fraction: N::ZERO,
            shift: Vector3::new(-N::ZERO, -N::ZERO, -N::ZERO),
            velocity: self.terms[0],
        }
    }

    /// A bound on the distance between the curve up to `u` and its chord: on the unit interval,
    /// x - x², x - x³ and x - x⁴ stay below 0.25, 0.385 and 0.473.
    #[inline(always)]
    pub fn sag(&self, u: N) -> N {
        let [_, b, c, d] = self.terms;
        let higher = (N::of(0.473) * u).mul_add(norm_l1(d), N::of(0.385) * norm_l1(c));
        u * u * u.mul_add(higher, N::of(0.25) * norm_l1(b))
    }
}
