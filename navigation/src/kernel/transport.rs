//! Carries a covariance from surface to surface.
//!
//! Between surfaces only the Jacobian from the last surface's parameters to position and direction
//! changes. The covariance itself is formed when the track meets the next surface.

use navray_core::algebra::{
    Componentwise, Matrix6, Vector3, add_scaled, cross, dot, norm_l1, perp, perp_squared,
};
use navray_core::lanes::{Mask, Number};
use navray_core::{Real, either};
use navray_geometry::flat::SurfaceFrame;
use navray_geometry::shape::Frame;

use crate::kernel::kinematics::Kinematics;
use crate::kernel::parameters::{Covariance, for_six};

/// The least sin θ, and the least radius in mm of a polar frame, that an angle is measured at. On
/// the axis an azimuth's variance would be infinite.
const NEAR_AXIS: f64 = 1e-7;

/// How a track's position and direction change with one of its parameters on the last surface.
#[derive(Clone, Copy, Debug)]
pub struct Variation<N: Number> {
    /// The derivative of the position, at the same path length.
    pub position: Vector3<N>,
    /// The derivative of the direction.
    pub direction: Vector3<N>,
}

/// The Jacobian from the last surface's parameters to the track's state: what a stepper transports.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Variations<N: Number> {
    /// By `loc0`, `loc1`, `phi`, `theta` and `qop`. Nothing but the time depends on the time.
    pub columns: [Variation<N>; 5],
    /// The derivative of q/p by its earlier value; 1 in vacuum.
    pub qop_by_qop: N,
    /// The derivative of the time by the earlier q/p.
    pub time_by_qop: N,
}

navray_core::lanewise!(Variation { position, direction });
navray_core::lanewise!(Variations { columns, qop_by_qop, time_by_qop });

/// The unit vectors along which phi and theta turn a direction, and sin θ.
#[inline(always)]
fn angle_axes<N: Number>(direction: Vector3<N>) -> (Vector3<N>, Vector3<N>, N) {
    let sin_theta = perp_squared(direction).moderate_sqrt();
    let inverse = sin_theta.moderate_recip();
    let [cos_phi, sin_phi] = N::select(
        sin_theta.above(N::of(1e-14)),
        [direction.x * inverse, direction.y * inverse],
        [N::ONE, N::ZERO],
    );
    let along_theta = Vector3::new(direction.z * cos_phi, direction.z * sin_phi, -sin_theta);
    (Vector3::new(-sin_phi, cos_phi, N::ZERO), along_theta, sin_theta.max(N::of(NEAR_AXIS)))
}

/// 1/sin²θ, by which a scattering angle's variance enters that of phi.
#[inline(always)]
pub(crate) fn phi_weight<N: Number>(direction: Vector3<N>) -> N {
    perp_squared(direction).max(N::of(NEAR_AXIS * NEAR_AXIS)).moderate_recip()
}

/// The axes of a surface's coordinates at one point.
#[derive(Clone, Copy)]
pub(crate) struct LocalAxes<N: Number> {
    /// The unit vectors along which `loc0` and `loc1` rise.
    pub units: [Vector3<N>; 2],
    /// The mm that one unit of each coordinate spans.
    pub scales: [N; 2],
    /// On a wire, `loc0` over the sine of the angle to it.
    lever: N,
}

navray_core::lanewise!(LocalAxes { units, scales, lever });

impl<N: Number> LocalAxes<N> {
    #[inline(always)]
    pub fn of(surface: &SurfaceFrame<N>, position: Vector3<N>, direction: Vector3<N>) -> Self {
        let transform = &surface.transform;
        either!(
            N,
            surface.is(Frame::Cartesian),
            Self {
                units: [transform.x_axis, transform.y_axis],
                scales: [N::ONE; 2],
                lever: N::ZERO
            },
            either!(
                N,
                surface.is(Frame::Line),
                {
                    let (sideways, sine) = surface.drift_direction(direction);
                    let lever = dot(position.minus(transform.origin), sideways)
                        / sine.max(N::of(NEAR_AXIS));
                    Self { units: [sideways, transform.z_axis], scales: [N::ONE; 2], lever }
                },
                Self::around_axis(surface, position)
            )
        )
    }

    /// Those of a polar or a cylindrical frame.
    #[inline(always)]
    fn around_axis(surface: &SurfaceFrame<N>, position: Vector3<N>) -> Self {
        let (transform, polar) = (&surface.transform, surface.is(Frame::Polar));
        let local = transform.to_local(position);
        let radius = perp(local);
        let inverse = radius.moderate_recip();
        let [cos, sin] = N::select(
            radius.above(N::of(1e-15)),
            [local.x * inverse, local.y * inverse],
            [N::ONE, N::ZERO],
        );
        let around = add_scaled(transform.y_axis.times(cos), -sin, transform.x_axis);
        let outward = add_scaled(transform.x_axis.times(cos), sin, transform.y_axis);
        let radius = radius.max(N::of(NEAR_AXIS));
        let first_scale = N::select(surface.is(Frame::ConcentricCylinder), radius, N::ONE);
        Self {
            units: N::select(polar, [outward, around], [around, transform.z_axis]),
            scales: [first_scale, N::select(polar, radius, N::ONE)],
            lever: N::ZERO,
        }
    }
}

impl<N: Number> Variations<N> {
    /// At the start, where each parameter changes the track as its column says.
    #[inline(always)]
    pub fn new(columns: [Variation<N>; 5]) -> Self {
        Self { columns, qop_by_qop: N::ONE, time_by_qop: N::ZERO }
    }

    /// The lanes that are `wanted` cross a jump of the field with this `normal`, where their
    /// curvature falls by `change`. A varied track gets there later, and has the old curvature for
    /// that much longer.
    #[doc(hidden)]
    #[inline(always)]
    pub fn cross_jump(
        &mut self,
        normal: Vector3<N>,
        direction: Vector3<N>,
        change: Vector3<N>,
        wanted: N::Mask,
    ) {
        /// The least cosine of incidence for which that is linear.
        const GRAZING: f64 = 1e-3;
        let approach = dot(normal, direction);
        let wanted = wanted & approach.abs().above(N::of(GRAZING) * norm_l1(normal));
        if wanted.any() {
            let inverse = approach.moderate_recip();
            for index in 0..5 {
                let Variation { position, direction } = self.columns[index];
                let turned = add_scaled(direction, -dot(normal, position) * inverse, change);
                self.columns[index].direction = N::select(wanted, turned, direction);
            }
        }
    }

    /// The Jacobian of a track that is on `surface`.
    #[doc(hidden)]
    #[inline(always)]
    pub fn on(surface: &SurfaceFrame<N>, position: Vector3<N>, direction: Vector3<N>) -> Self {
        let LocalAxes { units, scales, lever } = LocalAxes::of(surface, position, direction);
        let (along_phi, along_theta, sin_theta) = angle_axes(direction);
        let zero = Vector3::new(N::ZERO, N::ZERO, N::ZERO);
        let mut columns = [Variation { position: zero, direction: zero }; 5];
        (columns[0].position, columns[1].position) =
            (units[0].times(scales[0]), units[1].times(scales[1]));
        (columns[2].direction, columns[3].direction) = (along_phi.times(sin_theta), along_theta);
        let wire = surface.is(Frame::Line);
        if wire.any() {
            // A wire's `loc0` axis turns with the track.
            let third = cross(units[1], units[0]);
            for angle in 2..4 {
                let shift = third.times(lever * dot(columns[angle].direction, units[0]));
                columns[angle].position = N::select(wire, shift, zero);
            }
        }
        Self::new(columns)
    }

    /// The lanes that are `wanted` have gone `distance` mm.
    #[doc(hidden)]
    #[inline(always)]
    pub fn go_on(&mut self, state: &Kinematics<N>, distance: N, wanted: N::Mask) {
        let later =
            (distance * state.inverse_beta_slope).mul_add(self.qop_by_qop, self.time_by_qop);
        self.time_by_qop = N::select(wanted, later, self.time_by_qop);
    }

    /// The columns of the Jacobian from the last surface's parameters to those on `surface`,
    /// without the time's, which is trivial.
    #[doc(hidden)]
    #[inline(always)]
    pub fn onto(&self, surface: &SurfaceFrame<N>, state: &Kinematics<N>) -> [[N; 6]; 5] {
        let Kinematics {
            position,
            direction,
            curvature,
            qop_rate: [qop_rate, _],
            inverse_beta,
            ..
        } = *state;
        let LocalAxes { units, scales, .. } = LocalAxes::of(surface, position, direction);
        let (along_phi, along_theta, sin_theta) = angle_axes(direction);
        let duals = either!(
            N,
            surface.is(Frame::Cartesian),
            units,
            [
                units[0].times(scales[0].moderate_recip()),
                units[1].times(scales[1].moderate_recip())
            ]
        );
        let phi_dual = along_phi.times(sin_theta.moderate_recip());

        // A varied track meets the surface after a slightly different path. On a wire the condition
        // is that the offset from the wire be square to the direction.
        let (wire, offset) = (surface.is(Frame::Line), position.minus(surface.transform.origin));
        let normal = either!(N, wire, surface.across(direction), cross(units[0], units[1]));
        let mut rises = [dot(normal, direction); 6];
        for k in 0..5 {
            rises[k] = dot(normal, self.columns[k].position);
        }
        if wire.any() {
            let offset = surface.across(offset);
            for_six!(k, {
                let turn = if k < 5 { self.columns[k % 5].direction } else { curvature };
                rises[k] = N::select(wire, rises[k] + dot(offset, turn), rises[k]);
            });
        }
        let approach = rises[5];
        let delay = -approach.abs().max(N::of(NEAR_AXIS)).copysign(approach).moderate_recip();

        let mut jacobian = [[N::ZERO; 6]; 5];
        for k in 0..5 {
            let column = &self.columns[k];
            let path = rises[k] * delay;
            let (shift, turn) = (
                add_scaled(column.position, path, direction),
                add_scaled(column.direction, path, curvature),
            );
            let (qop, time) = (path * qop_rate, path * inverse_beta);
            let (qop, time) =
                if k == 4 { (qop + self.qop_by_qop, time + self.time_by_qop) } else { (qop, time) };
            jacobian[k] = [
                dot(duals[0], shift),
                dot(duals[1], shift),
                dot(phi_dual, turn),
                dot(along_theta, turn),
                qop,
                time,
            ];
        }
        jacobian
    }
}

/// A track's uncertainty.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Transport<N: Number> {
    /// On the last surface.
    pub covariance: Covariance<N>,
    pub variations: Variations<N>,
}

navray_core::lanewise!(Transport { covariance, variations });

impl<N: Number> Transport<N> {
    /// Moves the covariance of the lanes that are `wanted` to the `surface` that they have reached.
    /// Returns the Jacobian as [`Variations::onto`] does.
    #[inline(always)]
    pub fn project(
        &mut self,
        surface: &SurfaceFrame<N>,
        state: &Kinematics<N>,
        wanted: N::Mask,
    ) -> [[N; 6]; 5] {
        let (jacobian, old) = (self.variations.onto(surface, state), self.covariance);
        for_six!(row, {
            let (mut mixed, mut scale) =
                ([N::ZERO; 6], if row == 5 { old[(5, 5)] } else { N::ZERO });
            for_six!(column, {
                mixed[column] = jacobian[0][row] * old[(0, column)];
                for k in 1..5 {
                    mixed[column] = jacobian[k][row].mul_add(old[(k, column)], mixed[column]);
                }
                if row == 5 {
                    mixed[column] = mixed[column] + old[(5, column)];
                }
                if column < 5 && (row, column) != (4, 4) {
                    let entry = jacobian[column % 5][row];
                    scale = (entry * entry).mul_add(old[(column, column)], scale);
                }
            });
            for_six!(
                column,
                if column >= row {
                    let mut sum = mixed[0] * jacobian[0][column];
                    for k in 1..5 {
                        sum = mixed[k].mul_add(jacobian[k][column], sum);
                    }
                    if column == 5 {
                        sum = sum + mixed[5];
                    }
                    // Where parameters are almost fully correlated, rounding could make the matrix
                    // indefinite. This adds as much as rounding can take away; q/p is only copied.
                    if column == row {
                        sum = (N::of(8.0) * N::EPSILON).mul_add(scale, sum);
                    }
                    self.covariance[(row, column)] = N::select(wanted, sum, old[(row, column)]);
                }
            );
        });
        jacobian
    }
}

#[inline(always)]
pub(crate) fn identity<R: Real>() -> Matrix6<R> {
    let mut columns = [[R::ZERO; 6]; 6];
    for_six!(i, columns[i][i] = R::ONE);
    columns.into()
}
