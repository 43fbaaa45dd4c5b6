//! The adaptive stepper for a magnetic field.

use core::hint::cold_path;

use navray_core::algebra::{Componentwise, Vector3, cross, norm_l1};
use navray_core::lanes::Number;
use navray_core::{DeviceCopy, Real};

use super::Stepper;
use super::trial::{MAX_TRIES, Trial};
use super::variational::Grading;
use crate::kernel::curve::Curve;
use crate::kernel::field::{Departure, Field, StepStart};
use crate::kernel::kinematics::Kinematics;
use crate::kernel::status::Status;
use crate::kernel::track::Track;

/// The most that a step ends beyond a jump of the field, rounding aside, in mm.
const JUMP_DEPTH: f64 = 1e-4;

/// Follows d(direction)/ds = (q/p) direction × B.
#[repr(C)]
#[derive(Clone, Copy, Debug, DeviceCopy)]
#[non_exhaustive]
pub struct RungeKutta<R: Real, F> {
    /// The magnetic field.
    pub field: F,
    /// What a step's error estimate aims at, in mm; it may be four times as large. The estimate is
    /// the path's fourth-order term, so the true error is far smaller.
    pub tolerance: R,
    /// Whether the field's gradient enters the Jacobian.
    pub field_gradient: bool,
}

impl<R: Real, F: Field<R>> RungeKutta<R, F> {
    /// A stepper with a tolerance of 1e-4 mm that includes the field's gradient.
    #[inline(always)]
    pub fn new(field: F) -> Self {
        Self { field, tolerance: R::of(1e-4), field_gradient: true }
    }

    /// The track is now on the other side of the field's jump, where the field is `tesla`.
    #[inline(always)]
    pub(crate) fn cross_jump(&self, track: &mut Track<R>, tesla: Vector3<R>) {
        let (position, direction, has_moved) =
            (track.position(), track.direction(), track.steps() > 0);
        let change = track.curvature() - cross(direction, tesla) * (track.coupling() * track.qop());
        track.outside_field = !track.outside_field;
        let Some(variations) = track.variations_mut().filter(|_| has_moved && self.field_gradient)
        else {
            return;
        };
        variations.cross_jump(self.field.jump_normal(position), direction, change, true);
    }
}

/// What a field needs to know of a step in this `sense`, 1 or -1.
#[inline(always)]
pub fn departure<N: Number>(state: &Kinematics<N>, sense: N, tolerance: N) -> Departure<N> {
    let rounding = N::of(4.0) * N::EPSILON * norm_l1(state.position);
    Departure {
        position: state.position,
        heading: state.direction.times(sense),
        bend: (state.coupling() * state.qop).abs(),
        depth: rounding + tolerance.min(N::of(JUMP_DEPTH)),
    }
}

impl<R: Real, F: Field<R>> Stepper<R> for RungeKutta<R, F> {
    #[inline(always)]
    fn step(&self, track: &mut Track<R>, length: R) -> Curve<R> {
        let StepStart { tesla, max_step, outside } =
            self.field.begin_step(&departure(&track.state, track.sense(), self.tolerance));
        if !F::UNIFORM && outside != track.outside_field {
            cold_path();
            self.cross_jump(track, tesla);
        }
        let most = if F::UNIFORM { length.abs() } else { length.abs().min(max_step) };
        let (mut trial, mut tries, side) =
            (Trial::new(&track.state, tesla, most), 0, track.outside_field);
        loop {
            let terms = trial.terms(
                &track.state,
                length,
                #[inline(always)]
                |at| self.field.on_side(at, side),
            );
            tries += 1;
            if trial.judge(&terms, self.tolerance, &mut track.state.trial_step, true) {
                cold_path();
                if tries < MAX_TRIES {
                    trial.size = track.state.trial_step;
                    continue;
                }
                track.stop(Status::StepFailed);
            }
            return trial.curve(&track.state, length, terms);
        }
    }

    #[inline(always)]
    fn transport(&self, track: &mut Track<R>, curve: &Curve<R>, fraction: R) {
        // A step goes nowhere at the second portal of a boundary.
        if track.covariance().is_none() || !F::UNIFORM && fraction == R::ZERO {
            return;
        }
        let (side, grading) =
            (track.outside_field, Grading { uniform: F::UNIFORM, gradient: self.field_gradient });
        track.transport.variations.carry(
            &track.state,
            curve,
            fraction,
            #[inline(always)]
            |at| {
                let (field, gradient) = self.field.with_gradient(at, side);
                let [x, y, z] = gradient.data.0;
                (field, [x.into(), y.into(), z.into()])
            },
            grading,
            true,
        );
    }
}
