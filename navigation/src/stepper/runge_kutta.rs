//! The adaptive Runge-Kutta-Nyström stepper of fourth order (Abramowitz and Stegun, 25.5.20).

use core::hint::cold_path;

use navray_core::algebra::{Matrix3, Vector3, add_scaled, cross, dot, norm_l1};
use navray_core::{DeviceCopy, Real};

use super::Stepper;
use crate::field::Field;
use crate::{Curve, Status, Track, Variation};

/// The most that a step may turn about the field, in radians.
const MAX_TURN: f64 = 0.25;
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
        let middle =
            self.field.at(add_scaled(start, half, add_scaled(t, R::HALF * half, k1))) * middle_bend;
        let k2 = cross(add_scaled(t, half, k1), middle);
        let k3 = cross(add_scaled(t, half, k2), middle);
        let last = self.field.at(add_scaled(start, h, add_scaled(t, half, k3))) * last_bend;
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
        let first_field = self.field.at(track.position()) * (track.coupling() * track.qop());
        let mut size = length.abs().min(track.trial_step);
        if !F::UNIFORM {
            size = size.min(self.field.max_step());
        }
        let turn_rate_squared = dot(first_field, first_field);
        if turn_rate_squared * size * size > R::of(MAX_TURN * MAX_TURN) {
            size = R::of(MAX_TURN) / turn_rate_squared.sqrt();
        }
        let mut tries = 0;
        loop {
            let terms = self.terms(track, first_field, size.copysign(length));
            let error = norm_l1(terms[3]);
            tries += 1;
            if error <= R::of(4.0) * self.tolerance && size > R::of(1e-15) {
                // The estimate goes as the fourth power of the length.
                if size == track.trial_step && error < R::of(0.25) * self.tolerance {
                    track.trial_step = R::TWO * size;
                }
            } else if tries < MAX_TRIES {
                cold_path();
                size *= (R::TWO * self.tolerance / error)
                    .sqrt()
                    .sqrt()
                    .clamp(R::of(1.0 / 64.0), R::ONE);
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
        if track.covariance().is_none() {
            return;
        }
        let h = fraction * curve.length();
        let (bends, growth) = (bends(track, h), track.qop_rate[1] * h);
        let stages = [
            self.stage(track.position(), track.direction(), bends[0], track.coupling()),
            self.stage_at(
                curve,
                R::HALF * fraction,
                bends[1],
                track.coupling() * R::HALF.mul_add(growth, R::ONE),
            ),
            self.stage_at(curve, fraction, bends[2], track.coupling() * (R::ONE + growth)),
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
    fn stage_at(&self, curve: &Curve<R>, fraction: R, bend: R, coupling: R) -> Stage<R> {
        self.stage(curve.position(fraction), curve.direction(fraction), bend, coupling)
    }

    #[inline(always)]
    fn stage(&self, position: Vector3<R>, direction: Vector3<R>, bend: R, coupling: R) -> Stage<R> {
        let field = self.field.at(position);
        let gradient = if self.field_gradient {
            self.field.gradient(position)
        } else {
            Matrix3::from([[R::ZERO; 3]; 3])
        };
        let ([x, y, z], lever) = (gradient.data.0, direction * bend);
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
