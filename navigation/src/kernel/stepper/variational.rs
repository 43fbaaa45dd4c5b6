//! The Runge-Kutta method on the variational equation, with coefficients from the curve itself.

use navray_core::algebra::{Componentwise, Vector3, add_scaled, cross};
use navray_core::lanes::Number;

use super::trial::bends;
use crate::kernel::curve::Curve;
use crate::kernel::kinematics::Kinematics;
use crate::kernel::transport::{Variation, Variations};

/// How the curvature at one point responds to changes of the track.
struct Stage<N: Number> {
    /// The field times the curvature per tesla.
    spin: Vector3<N>,
    by_qop: Vector3<N>,
    /// By x, y and z.
    by_position: [Vector3<N>; 3],
}

/// The field and its derivatives by x, y and z, in T and T/mm.
pub type Graded<N> = (Vector3<N>, [Vector3<N>; 3]);

/// What becomes of the field's derivatives.
#[derive(Clone, Copy)]
pub struct Grading {
    /// Whether they are known at compile time to be zero.
    pub uniform: bool,
    /// Whether they enter the Jacobian.
    pub gradient: bool,
}

impl<N: Number> Variations<N> {
    /// Carries the lanes that are `wanted` to `fraction` of `curve`, from `state` at its start.
    #[doc(hidden)]
    #[inline(always)]
    pub fn carry(
        &mut self,
        state: &Kinematics<N>,
        curve: &Curve<N>,
        fraction: N,
        field: impl Fn(Vector3<N>) -> Graded<N>,
        Grading { uniform, gradient }: Grading,
        wanted: N::Mask,
    ) {
        let (h, middle, coupling) =
            (fraction * curve.length(), N::HALF * fraction, state.coupling());
        let (bends, growth) = (bends(state, h), state.qop_rate[1] * h);
        let stages = [
            Stage::new(field(state.position), state.direction, bends[0], coupling, gradient),
            Stage::new(
                field(curve.position(middle)),
                curve.direction(middle),
                bends[1],
                coupling * N::HALF.mul_add(growth, N::ONE),
                gradient,
            ),
            Stage::new(
                field(curve.position(fraction)),
                curve.direction(fraction),
                bends[2],
                coupling * (N::ONE + growth),
                gradient,
            ),
        ];
        let (columns, graded) = (&mut self.columns, !uniform);
        // In a uniform field, a shifted track is the same track.
        if graded {
            vary(&mut columns[0], &stages, h, graded, None, wanted);
            vary(&mut columns[1], &stages, h, graded, None, wanted);
        }
        vary(&mut columns[2], &stages, h, graded, None, wanted);
        vary(&mut columns[3], &stages, h, graded, None, wanted);
        vary(&mut columns[4], &stages, h, graded, Some(self.qop_by_qop), wanted);
    }
}

impl<N: Number> Stage<N> {
    #[inline(always)]
    fn new(
        (field, [x, y, z]): Graded<N>,
        direction: Vector3<N>,
        bend: N,
        coupling: N,
        gradient: bool,
    ) -> Self {
        let lever = direction.times(if gradient { bend } else { N::ZERO });
        let by_position = [cross(lever, x), cross(lever, y), cross(lever, z)];
        Self {
            spin: field.times(bend),
            by_qop: cross(direction, field).times(coupling),
            by_position,
        }
    }

    #[inline(always)]
    fn response(
        &self,
        shift: Vector3<N>,
        turn: Vector3<N>,
        graded: bool,
        qop: Option<N>,
    ) -> Vector3<N> {
        let mut response = cross(turn, self.spin);
        if graded {
            let [x, y, z] = self.by_position;
            response =
                add_scaled(add_scaled(add_scaled(response, shift.x, x), shift.y, y), shift.z, z);
        }
        match qop {
            Some(qop) => add_scaled(response, qop, self.by_qop),
            None => response,
        }
    }
}

#[inline(always)]
fn vary<N: Number>(
    column: &mut Variation<N>,
    [first, middle, last]: &[Stage<N>; 3],
    h: N,
    graded: bool,
    qop: Option<N>,
    wanted: N::Mask,
) {
    let (Variation { position: x, direction: t }, half, sixth) =
        (*column, N::HALF * h, h * N::of(1.0 / 6.0));
    let k1 = first.response(x, t, graded, qop);
    let halfway = add_scaled(x, half, add_scaled(t, N::HALF * half, k1));
    let k2 = middle.response(halfway, add_scaled(t, half, k1), graded, qop);
    let k3 = middle.response(halfway, add_scaled(t, half, k2), graded, qop);
    let k4 =
        last.response(add_scaled(x, h, add_scaled(t, half, k3)), add_scaled(t, h, k3), graded, qop);
    let early = k1.plus(k2.plus(k3));
    let position = add_scaled(x, h, add_scaled(t, sixth, early));
    let direction = add_scaled(t, sixth, early.plus(k2.plus(k3)).plus(k4));
    *column = N::select(wanted, Variation { position, direction }, *column);
}
