//! Where a track is and how it moves: all of its state that is arithmetic.

use navray_core::algebra::{Componentwise, Vector3, add_scaled, dot, perp};
use navray_core::either;
use navray_core::lanes::Number;
use navray_core::units::GEV_PER_TESLA_MM;

use crate::kernel::curve::Curve;
use crate::kernel::parameters::BoundParameters;
use crate::kernel::particle::Particle;

/// One track's, or another's in each lane. Fields without docs are as in [`Track`](crate::Track).
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct Kinematics<N: Number> {
    pub position: Vector3<N>,
    pub direction: Vector3<N>,
    /// Change it with [`set_qop`](Self::set_qop).
    pub qop: N,
    pub time: N,
    pub path: N,
    /// What rounding has taken from the position and the path, which the next step gives back.
    position_residue: Vector3<N>,
    path_residue: N,
    pub particle: Particle<N>,
    pub inverse_beta: N,
    /// The derivative of 1/β by q/p.
    pub inverse_beta_slope: N,
    /// The direction's derivative by the path at the end of the last step, in 1/mm.
    pub curvature: Vector3<N>,
    /// The length that last met the stepper's tolerance, if a longer one did not.
    pub trial_step: N,
    /// In a filled volume, the derivative of q/p by the path, and that rate's own by q/p.
    pub qop_rate: [N; 2],
}

navray_core::lanewise!(Kinematics {
    position,
    direction,
    qop,
    time,
    path,
    position_residue,
    path_residue,
    particle,
    inverse_beta,
    inverse_beta_slope,
    curvature,
    trial_step,
    qop_rate,
});

impl<N: Number> Kinematics<N> {
    /// At the start of a track.
    #[inline(always)]
    pub fn new(
        particle: Particle<N>,
        position: Vector3<N>,
        direction: Vector3<N>,
        qop: N,
        time: N,
    ) -> Self {
        let zero = Vector3::new(N::ZERO, N::ZERO, N::ZERO);
        let mut state = Self {
            position,
            direction,
            qop,
            time,
            path: N::ZERO,
            position_residue: zero,
            path_residue: N::ZERO,
            particle,
            inverse_beta: N::ONE,
            inverse_beta_slope: N::ZERO,
            curvature: zero,
            trial_step: N::INFINITY,
            qop_rate: [N::ZERO; 2],
        };
        state.set_qop(qop);
        state
    }

    /// Changes q/p.
    #[inline(always)]
    pub fn set_qop(&mut self, qop: N) {
        let mass_over_charge = self.particle.mass * self.particle.inverse_momentum(N::ONE);
        (self.qop, self.inverse_beta) = (qop, self.particle.inverse_beta(qop));
        self.inverse_beta_slope =
            mass_over_charge * mass_over_charge * qop * self.inverse_beta.moderate_recip();
    }

    /// As [`Track::coupling`](crate::Track::coupling).
    #[inline(always)]
    pub fn coupling(&self) -> N {
        N::select(self.particle.charge.equals(N::ZERO), N::ZERO, N::of(GEV_PER_TESLA_MM))
    }

    /// The parameters on a surface where the track has these coordinates.
    #[inline(always)]
    pub fn parameters(&self, [loc0, loc1]: [N; 2]) -> BoundParameters<N> {
        let Self { direction, qop, time, .. } = *self;
        let (phi, theta) = (direction.y.atan2(direction.x), perp(direction).atan2(direction.z));
        BoundParameters { loc0, loc1, phi, theta, qop, time }
    }

    /// The lanes that are `wanted` go along `curve` to `fraction`. Returns the signed distance.
    #[inline(always)]
    pub fn go_along(&mut self, curve: &Curve<N>, fraction: N, wanted: N::Mask) -> N {
        let (distance, moves) = (fraction * curve.length(), wanted & fraction.above(N::ZERO));
        // Compensated sums (Kahan): many short f32 steps would otherwise pile up their rounding.
        let (shift, stretch) =
            (curve.shift(fraction).plus(self.position_residue), distance + self.path_residue);
        let path = self.path + stretch;
        [self.path, self.path_residue] =
            N::select(moves, [path, stretch - (path - self.path)], [self.path, self.path_residue]);
        [self.position, self.position_residue, self.direction] = either!(
            N,
            moves,
            {
                let (position, turned) =
                    (self.position.plus(shift), curve.turn(self.direction, fraction));
                // One Newton step restores the length, which is 1 to many digits already.
                let direction =
                    add_scaled(turned, dot(turned, turned).mul_add(-N::HALF, N::HALF), turned);
                [position, shift.minus(position.minus(self.position)), direction]
            },
            [self.position, self.position_residue, self.direction]
        );
        self.curvature = N::select(wanted, curve.curvature(fraction), self.curvature);
        self.time = N::select(wanted, distance.mul_add(self.inverse_beta, self.time), self.time);
        distance
    }
}
