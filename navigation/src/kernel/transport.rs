//! Carries a covariance from surface to surface.
//!
//! Between surfaces only the Jacobian from the last surface's parameters to position and direction
//! changes. The covariance itself is formed when the track meets the next surface.

use navray_core::Real;
use navray_core::algebra::{Matrix6, Vector3, add_scaled, cross, dot, perp, perp_squared, product};
use navray_geometry::flat::Facet;
use navray_geometry::shape::Frame;

use crate::kernel::parameters::{Covariance, for_six};

/// The least sin θ, and the least radius in mm of a polar frame, that an angle is measured at. On
/// the axis an azimuth's variance would be infinite.
const NEAR_AXIS: f64 = 1e-7;

/// How a track's position and direction change with one of its parameters on the last surface.
#[derive(Clone, Copy, Debug)]
pub struct Variation<R: Real> {
    /// The derivative of the position, at the same path length.
    pub position: Vector3<R>,
    /// The derivative of the direction.
    pub direction: Vector3<R>,
}

/// The Jacobian from the last surface's parameters to the track's state: what a stepper transports.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Variations<R: Real> {
    /// By `loc0`, `loc1`, `phi`, `theta` and `qop`. Nothing but the time depends on the time.
    pub columns: [Variation<R>; 5],
    /// The derivative of q/p by its earlier value; 1 in vacuum.
    pub qop_by_qop: R,
    /// The derivative of the time by the earlier q/p.
    pub time_by_qop: R,
}

/// What a track is doing as it meets a surface.
pub(crate) struct Motion<R: Real> {
    pub position: Vector3<R>,
    pub direction: Vector3<R>,
    /// The derivatives by the path of the direction, q/p and the time.
    pub curvature: Vector3<R>,
    pub qop_rate: R,
    pub inverse_beta: R,
}

/// The unit vectors along which phi and theta turn a direction, and sin θ.
#[inline(always)]
fn angle_axes<R: Real>(direction: Vector3<R>) -> (Vector3<R>, Vector3<R>, R) {
    let sin_theta = perp_squared(direction).moderate_sqrt();
    let inverse = sin_theta.moderate_recip();
    let (cos_phi, sin_phi) = if sin_theta > R::of(1e-14) {
        (direction.x * inverse, direction.y * inverse)
    } else {
        (R::ONE, R::ZERO)
    };
    let along_theta = Vector3::new(direction.z * cos_phi, direction.z * sin_phi, -sin_theta);
    (Vector3::new(-sin_phi, cos_phi, R::ZERO), along_theta, sin_theta.max(R::of(NEAR_AXIS)))
}

/// 1/sin²θ, by which a scattering angle's variance enters that of phi.
#[inline(always)]
pub(crate) fn phi_weight<R: Real>(direction: Vector3<R>) -> R {
    perp_squared(direction).max(R::of(NEAR_AXIS * NEAR_AXIS)).moderate_recip()
}

/// The axes of a surface's coordinates at one point.
pub(crate) struct LocalAxes<R: Real> {
    /// The unit vectors along which `loc0` and `loc1` rise.
    pub units: [Vector3<R>; 2],
    /// The mm that one unit of each coordinate spans.
    pub scales: [R; 2],
    /// On a wire, `loc0` over the sine of the angle to it.
    lever: R,
}

impl<R: Real> LocalAxes<R> {
    #[inline(always)]
    pub fn of(facet: &Facet<R>, position: Vector3<R>, direction: Vector3<R>) -> Self {
        let (transform, frame) = (&facet.transform, facet.frame());
        let mut axes = Self {
            units: [transform.x_axis, transform.y_axis],
            scales: [R::ONE; 2],
            lever: R::ZERO,
        };
        if frame == Frame::Line {
            let (sideways, sine) = facet.drift_direction(direction);
            axes.units = [sideways, transform.z_axis];
            axes.lever = dot(position - transform.origin, sideways) / sine.max(R::of(NEAR_AXIS));
        } else if frame != Frame::Cartesian {
            let local = transform.to_local(position);
            let radius = perp(local);
            let inverse = radius.moderate_recip();
            let (cos, sin) = if radius > R::of(1e-15) {
                (local.x * inverse, local.y * inverse)
            } else {
                (R::ONE, R::ZERO)
            };
            let around = add_scaled(transform.y_axis * cos, -sin, transform.x_axis);
            let radius = radius.max(R::of(NEAR_AXIS));
            (axes.units, axes.scales) = match frame {
                Frame::Polar => (
                    [add_scaled(transform.x_axis * cos, sin, transform.y_axis), around],
                    [R::ONE, radius],
                ),
                Frame::Cylinder => ([around, transform.z_axis], [R::ONE; 2]),
                _ => ([around, transform.z_axis], [radius, R::ONE]),
            };
        }
        axes
    }
}

impl<R: Real> Variations<R> {
    /// The Jacobian of a track that is on `facet`.
    #[inline(always)]
    pub(crate) fn on(facet: &Facet<R>, position: Vector3<R>, direction: Vector3<R>) -> Self {
        let LocalAxes { units, scales, lever } = LocalAxes::of(facet, position, direction);
        let (along_phi, along_theta, sin_theta) = angle_axes(direction);
        let zero = Vector3::new(R::ZERO, R::ZERO, R::ZERO);
        let mut columns = [Variation { position: zero, direction: zero }; 5];
        (columns[0].position, columns[1].position) = (units[0] * scales[0], units[1] * scales[1]);
        (columns[2].direction, columns[3].direction) = (along_phi * sin_theta, along_theta);
        if facet.frame() == Frame::Line {
            // A wire's `loc0` axis turns with the track.
            let third = cross(units[1], units[0]);
            for angle in 2..4 {
                columns[angle].position = third * (lever * dot(columns[angle].direction, units[0]));
            }
        }
        Self { columns, qop_by_qop: R::ONE, time_by_qop: R::ZERO }
    }

    /// The columns of the Jacobian from the last surface's parameters to those on `facet`, without
    /// the time's, which is trivial.
    #[inline(always)]
    fn onto(&self, facet: &Facet<R>, motion: &Motion<R>) -> [[R; 6]; 5] {
        let Motion { position, direction, curvature, qop_rate, inverse_beta } = *motion;
        let LocalAxes { units, scales, .. } = LocalAxes::of(facet, position, direction);
        let (along_phi, along_theta, sin_theta) = angle_axes(direction);
        let duals = if facet.frame() == Frame::Cartesian {
            units
        } else {
            [units[0] * scales[0].moderate_recip(), units[1] * scales[1].moderate_recip()]
        };
        let phi_dual = along_phi * sin_theta.moderate_recip();

        // A varied track meets the surface after a slightly different path. On a wire the condition
        // is that the offset from the wire be square to the direction.
        let wire = facet.frame() == Frame::Line;
        let offset = if wire {
            facet.across(position - facet.transform.origin)
        } else {
            direction * R::ZERO
        };
        let normal = if wire { facet.across(direction) } else { cross(units[0], units[1]) };
        let approach = dot(normal, direction) + dot(offset, curvature);
        let delay = -approach.abs().max(R::of(NEAR_AXIS)).copysign(approach).moderate_recip();

        let mut jacobian = [[R::ZERO; 6]; 5];
        for k in 0..5 {
            let column = &self.columns[k];
            let path = (dot(normal, column.position) + dot(offset, column.direction)) * delay;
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
pub(crate) struct Transport<R: Real> {
    /// On the last surface.
    pub covariance: Covariance<R>,
    pub variations: Variations<R>,
    /// The product of the surface-to-surface Jacobians since it was last restarted.
    pub jacobian: Matrix6<R>,
    pub keeps_jacobian: bool,
}

impl<R: Real> Transport<R> {
    /// Moves the covariance to `facet`, which the track has reached.
    #[inline(always)]
    pub fn project(&mut self, facet: &Facet<R>, motion: &Motion<R>) {
        let (jacobian, old) = (self.variations.onto(facet, motion), self.covariance);
        for_six!(row, {
            let (mut mixed, mut scale) =
                ([R::ZERO; 6], if row == 5 { old[(5, 5)] } else { R::ZERO });
            for_six!(column, {
                mixed[column] = jacobian[0][row] * old[(0, column)];
                for k in 1..5 {
                    mixed[column] = jacobian[k][row].mul_add(old[(k, column)], mixed[column]);
                }
                if row == 5 {
                    mixed[column] += old[(5, column)];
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
                    self.covariance[(row, column)] = if column == 5 { sum + mixed[5] } else { sum };
                }
            );
            // Where parameters are almost fully correlated, rounding could make the matrix
            // indefinite. This adds as much as rounding can take away; q/p itself is only copied.
            self.covariance[(row, row)] =
                (R::of(8.0) * R::EPSILON).mul_add(scale, self.covariance[(row, row)]);
        });
        if self.keeps_jacobian {
            let ([a, b, c, d, e], zero) = (jacobian, R::ZERO);
            self.jacobian = product(
                &Matrix6::from([a, b, c, d, e, [zero, zero, zero, zero, zero, R::ONE]]),
                &self.jacobian,
            );
        }
    }
}

#[inline(always)]
pub(crate) fn identity<R: Real>() -> Matrix6<R> {
    let mut columns = [[R::ZERO; 6]; 6];
    for_six!(i, columns[i][i] = R::ONE);
    columns.into()
}
