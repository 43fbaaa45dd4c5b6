//! A trajectory's point in the coordinates of a surface.

use core::f64::consts::TAU;

use navray_core::algebra::{Componentwise, Vector3, add_scaled, dot, unit};
use navray_core::lanes::Number;
use navray_core::{Real, either};
use navray_geometry::flat::SurfaceFrame;
use navray_geometry::shape::Frame;
use navray_navigation::internals::Kinematics;
use navray_navigation::{BoundParameters, Particle};

use super::flight::{axes, drift, variations};
use super::for_five;
use super::information::{Information, dot5};
use super::records::{Point, Prior};

/// About the path in mm from a point to a surface. It is exact for a straight track, unless the
/// surface is a cylinder.
#[inline(always)]
pub fn distance_to<N: Number>(
    surface: &SurfaceFrame<N>,
    position: Vector3<N>,
    direction: Vector3<N>,
) -> N {
    let (offset, normal) = (position.minus(surface.transform.origin), surface.transform.z_axis);
    let [height, slope] =
        either!(N, surface.is_plane(), [dot(offset, normal), dot(direction, normal)], {
            let (across, heading) = (surface.across(offset), surface.across(direction));
            let squares = N::HALF * (-surface.radius).mul_add(surface.radius, dot(across, across));
            let outward = dot(across, heading);
            N::select(surface.is(Frame::Line), [outward, dot(heading, heading)], [squares, outward])
        });
    -height * slope.abs().max(N::of(1e-12)).copysign(slope).moderate_recip()
}

/// The difference of two values, the short way round if they repeat with a positive `period`.
#[inline(always)]
pub fn difference<N: Number>(a: N, b: N, period: N) -> N {
    let plain = a - b;
    either!(
        N,
        period.above(N::ZERO),
        (-period).mul_add((plain / period + N::HALF).floor(), plain),
        plain
    )
}

/// The periods of a surface's coordinates, or 0.
#[inline(always)]
pub fn periods<N: Number>(surface: &SurfaceFrame<N>) -> [N; 2] {
    let (turn, none) = (N::of(TAU), N::ZERO);
    let arc = N::select(surface.is(Frame::Cylinder), turn * surface.radius, none);
    [
        N::select(surface.is(Frame::ConcentricCylinder), turn, arc),
        N::select(surface.is(Frame::Polar), turn, none),
    ]
}

/// The parameters where the track through a point meets a surface close by.
pub struct Bound<R> {
    pub parameters: BoundParameters<R>,
    /// Their derivatives by the deviation at the point, by rows.
    pub jacobian: [[R; 5]; 5],
    /// In mm from the point.
    pub path: R,
}

impl<R: Real> Bound<R> {
    /// The deviation is along the axes of `basis`.
    #[inline(always)]
    pub fn of(
        point: &Point<R>,
        basis: Vector3<R>,
        surface: &SurfaceFrame<R>,
        particle: Particle<R>,
    ) -> Self {
        let mut state =
            Kinematics::new(particle, point.position, point.direction, point.qop, point.time);
        let mut varied = variations(axes(basis));
        state.curvature = point.curvature;
        for _ in 0..3 {
            let mut distance = distance_to(surface, state.position, state.direction);
            if surface.is(Frame::Line) {
                // Far from the line, the track's turning matters as much as its motion.
                let offset = surface.across(state.position - surface.transform.origin);
                let heading = surface.across(state.direction);
                let (straight, bend) = (dot(heading, heading), dot(offset, state.curvature));
                distance *=
                    straight / (straight + bend).max(R::of(0.1).mul_add(straight, R::of(1e-30)));
            }
            drift(&mut state, &mut varied, distance);
            state.direction = unit(state.direction);
        }
        let (columns, mut jacobian) = (varied.onto(surface, &state), [[R::ZERO; 5]; 5]);
        for_five!(i, for_five!(k, jacobian[i][k] = columns[k][i]));
        let parameters = state.parameters(surface.coordinates(state.position, state.direction));
        Self { parameters, jacobian, path: state.path }
    }

    /// What a prior on the same surface says about the deviation.
    #[inline(always)]
    pub fn constrained(&self, prior: &Prior<R>, surface: &SurfaceFrame<R>) -> Information<R> {
        let (BoundParameters { loc0, loc1, phi, theta, qop, .. }, [a, b]) =
            (self.parameters, periods(surface));
        let (own, periods) = ([loc0, loc1, phi, theta, qop], [a, b, R::of(TAU), R::ZERO, R::ZERO]);
        let (mut residuals, mut rows) = ([R::ZERO; 5], [[R::ZERO; 6]; 5]);
        for_five!(i, residuals[i] = difference(prior.parameters[i], own[i], periods[i]));
        for_five!(i, {
            for_five!(k, {
                let [a, b, c, d, e] = &self.jacobian;
                rows[i][k] = dot5(&prior.root[i], &[a[k], b[k], c[k], d[k], e[k]]);
            });
            rows[i][5] = dot5(&prior.root[i], &residuals);
        });
        rows
    }
}

impl<N: Number> Point<N> {
    /// The point of the trajectory that has this deviation.
    #[inline(always)]
    pub fn moved(&self, deviation: &[N; 5]) -> Self {
        let ([u, v], [a, b, c, d, qop]) = (axes(self.direction), *deviation);
        Self {
            position: add_scaled(add_scaled(self.position, a, u), b, v),
            direction: unit(add_scaled(add_scaled(self.direction, c, u), d, v)),
            qop: self.qop + qop,
            ..*self
        }
    }
}
