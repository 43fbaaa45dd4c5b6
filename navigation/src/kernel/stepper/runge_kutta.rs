//! The adaptive Runge-Kutta-Nyström stepper of fourth order (Abramowitz and Stegun, 25.5.20).

use core::hint::cold_path;

use navray_core::algebra::{Vector3, add_scaled, cross, dot, norm_l1};
use navray_core::{DeviceCopy, Real};

use super::Stepper;
use crate::kernel::curve::Curve;
use crate::kernel::field::{Departure, Field, StepStart};
use crate::kernel::status::Status;
use crate::kernel::track::Track;
use crate::kernel::transport::Variation;

/// The most that a step may turn about the field, in radians.
const MAX_TURN: f64 = 0.25;
/// A step shorter than this many mm gets only its share of the tolerance. The errors of a slow
/// looper's many steps then add up to about a micron in a metre.
const FULL_STEP: f64 = 20.0;
/// The most that a step ends beyond a jump of the field, rounding aside, in mm.
const JUMP_DEPTH: f64 = 1e-4;
/// Each try is at least 16% shorter than the last, and most are far shorter.
const MAX_TRIES: u32 = 64;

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

    /// The coefficients of a step's path. Its second derivative is the parabola through the first
    /// stage, the mean of the middle two and the last, so at its end it is the usual step.
    #[inline(always)]
    fn terms(&self, track: &Track<R>, first_field: Vector3<R>, h: R) -> [Vector3<R>; 4] {
        let (start, t, half) = (track.position(), track.direction(), R::HALF * h);
        let [_, middle_bend, last_bend] = bends(track, h);
        let k1 = cross(t, first_field);
        let (field, side) = (&self.field, track.outside_field);
        let middle = add_scaled(start, half, add_scaled(t, R::HALF * half, k1));
        let middle = field.on_side(middle, side) * middle_bend;
        let k2 = cross(add_scaled(t, half, k1), middle);
        let k3 = cross(add_scaled(t, half, k2), middle);
        let last = field.on_side(add_scaled(start, h, add_scaled(t, half, k3)), side) * last_bend;
        let k4 = cross(add_scaled(t, h, k3), last);

        let (twice_middle, sixth) = (k2 + k3, h * h * R::of(1.0 / 6.0));
        let quartic = (k1 + k4 - twice_middle) * sixth;
        [
            t * h,
            k1 * (h * half),
            add_scaled(-quartic, sixth, add_scaled(twice_middle, -R::TWO, k1)),
            quartic,
        ]
    }
}

impl<R: Real, F: Field<R>> RungeKutta<R, F> {
    /// The track is now on the other side of the field's jump, where the field is `tesla`. A varied
    /// track reaches the jump later, and has the old curvature for that much longer.
    #[inline(always)]
    fn cross_jump(&self, track: &mut Track<R>, tesla: Vector3<R>) {
        /// The least cosine of incidence for which that is linear.
        const GRAZING: f64 = 1e-3;
        let (position, direction, has_moved) =
            (track.position(), track.direction(), track.steps() > 0);
        let change = track.curvature() - cross(direction, tesla) * (track.coupling() * track.qop());
        track.outside_field = !track.outside_field;
        let Some(variations) = track.variations_mut().filter(|_| has_moved && self.field_gradient)
        else {
            return;
        };
        let normal = self.field.jump_normal(position);
        let approach = dot(normal, direction);
        if approach.abs() > R::of(GRAZING) * norm_l1(normal) {
            let inverse = approach.moderate_recip();
            for index in 0..5 {
                let column = &mut variations.columns[index];
                let delay = -dot(normal, column.position) * inverse;
                column.direction = add_scaled(column.direction, delay, change);
            }
        }
    }
}

/// The curvature per tesla at the start, the middle and the end of a step.
#[inline(always)]
fn bends<R: Real>(track: &Track<R>, h: R) -> [R; 3] {
    let (first, change) =
        (track.coupling() * track.qop(), track.coupling() * track.qop_rate[0] * h);
    [first, R::HALF.mul_add(change, first), first + change]
}

impl<R: Real, F: Field<R>> Stepper<R> for RungeKutta<R, F> {
    #[inline(always)]
    fn step(&self, track: &mut Track<R>, length: R) -> Curve<R> {
        let (position, bend) = (track.position(), track.coupling() * track.qop());
        let rounding = R::of(4.0) * R::EPSILON * norm_l1(position);
        let StepStart { tesla, max_step, outside } = self.field.begin_step(&Departure {
            position,
            heading: track.direction() * track.sense(),
            bend: bend.abs(),
            depth: rounding + self.tolerance.min(R::of(JUMP_DEPTH)),
        });
        let (first_field, mut size) = (tesla * bend, length.abs().min(track.trial_step));
        if !F::UNIFORM {
            size = size.min(max_step);
            if outside != track.outside_field {
                cold_path();
                self.cross_jump(track, tesla);
            }
        }
        let turn_rate_squared = dot(first_field, first_field);
        if turn_rate_squared * size * size > R::of(MAX_TURN * MAX_TURN) {
            size = R::of(MAX_TURN) / turn_rate_squared.sqrt();
        }
        let mut tries = 0;
        loop {
            let terms = self.terms(track, first_field, size.copysign(length));
            let error = norm_l1(terms[3]);
            let tolerance = self.tolerance * (size * R::of(1.0 / FULL_STEP)).min(R::ONE);
            tries += 1;
            if error <= R::of(4.0) * tolerance && size > R::of(1e-15) {
                // The estimate goes as the fourth power of the length.
                if size == track.trial_step && error < R::of(0.25) * tolerance {
                    track.trial_step = R::TWO * size;
                }
            } else if tries < MAX_TRIES {
                cold_path();
                size *= (R::TWO * tolerance / error).sqrt().sqrt().clamp(R::of(1.0 / 64.0), R::ONE);
                track.trial_step = size;
                continue;
            } else {
                track.stop(Status::StepFailed);
            }
            return Curve::new(track.position(), size.copysign(length), terms)
                .with_spin(turn_rate_squared * size * size);
        }
    }

    /// The same method on the variational equation, with coefficients from the curve itself.
    #[inline(always)]
    fn transport(&self, track: &mut Track<R>, curve: &Curve<R>, fraction: R) {
        // A step goes nowhere at the second portal of a boundary.
        if track.covariance().is_none() || !F::UNIFORM && fraction == R::ZERO {
            return;
        }
        let h = fraction * curve.length();
        let (bends, growth) = (bends(track, h), track.qop_rate[1] * h);
        let stages = [
            self.stage(track, track.position(), track.direction(), bends[0], track.coupling()),
            self.stage_at(
                track,
                curve,
                R::HALF * fraction,
                bends[1],
                track.coupling() * R::HALF.mul_add(growth, R::ONE),
            ),
            self.stage_at(track, curve, fraction, bends[2], track.coupling() * (R::ONE + growth)),
        ];
        let Some(variations) = track.variations_mut() else { return };
        let (columns, graded) = (&mut variations.columns, !F::UNIFORM);
        // In a uniform field, a shifted track is the same track.
        if graded {
            vary(&mut columns[0], &stages, h, graded, None);
            vary(&mut columns[1], &stages, h, graded, None);
        }
        vary(&mut columns[2], &stages, h, graded, None);
        vary(&mut columns[3], &stages, h, graded, None);
        vary(&mut columns[4], &stages, h, graded, Some(variations.qop_by_qop));
    }
}

/// How the curvature at one point responds to changes of the track.
struct Stage<R: Real> {
    /// The field times the curvature per tesla.
    spin: Vector3<R>,
    by_qop: Vector3<R>,
    /// By x, y and z.
    by_position: [Vector3<R>; 3],
}

impl<R: Real, F: Field<R>> RungeKutta<R, F> {
    #[inline(always)]
    fn stage_at(
        &self,
        track: &Track<R>,
        curve: &Curve<R>,
        fraction: R,
        bend: R,
        coupling: R,
    ) -> Stage<R> {
        self.stage(track, curve.position(fraction), curve.direction(fraction), bend, coupling)
    }

    #[inline(always)]
    fn stage(
        &self,
        track: &Track<R>,
        position: Vector3<R>,
        direction: Vector3<R>,
        bend: R,
        coupling: R,
    ) -> Stage<R> {
        let (field, gradient) = self.field.with_gradient(position, track.outside_field);
        let lever = direction * if self.field_gradient { bend } else { R::ZERO };
        let [x, y, z] = gradient.data.0;
        let by_position = [cross(lever, x.into()), cross(lever, y.into()), cross(lever, z.into())];
        Stage { spin: field * bend, by_qop: cross(direction, field) * coupling, by_position }
    }
}

impl<R: Real> Stage<R> {
    #[inline(always)]
    fn response(
        &self,
        shift: Vector3<R>,
        turn: Vector3<R>,
        graded: bool,
        qop: Option<R>,
    ) -> Vector3<R> {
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
fn vary<R: Real>(
    column: &mut Variation<R>,
    [first, middle, last]: &[Stage<R>; 3],
    h: R,
    graded: bool,
    qop: Option<R>,
) {
    let (Variation { position: x, direction: t }, half, sixth) =
        (*column, R::HALF * h, h * R::of(1.0 / 6.0));
    let k1 = first.response(x, t, graded, qop);
    let halfway = add_scaled(x, half, add_scaled(t, R::HALF * half, k1));
    let k2 = middle.response(halfway, add_scaled(t, half, k1), graded, qop);
    let k3 = middle.response(halfway, add_scaled(t, half, k2), graded, qop);
    let k4 =
        last.response(add_scaled(x, h, add_scaled(t, half, k3)), add_scaled(t, h, k3), graded, qop);
    let early = k1 + (k2 + k3);
    column.position = add_scaled(x, h, add_scaled(t, sixth, early));
    column.direction = add_scaled(t, sixth, early + (k2 + k3) + k4);
}
