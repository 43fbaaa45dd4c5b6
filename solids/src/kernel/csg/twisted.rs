//! The twisted side of a hexahedron: a hyperbolic paraboloid.

use navray_core::algebra::{Vector2, Vector3};
use navray_core::{Real, Record};

use super::point::{Face, Point};
use super::ray::{Ray, Span};

/// At each height z, what lies to the left of the line through `corner` + z `corner_slope` along
/// `edge` + z `edge_slope`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Record)]
pub struct Twisted<R: Real> {
    pub corner: Vector2<R>,
    pub corner_slope: Vector2<R>,
    pub edge: Vector2<R>,
    pub edge_slope: Vector2<R>,
}

#[inline(always)]
fn wedge(a: Vector2<f64>, b: Vector2<f64>) -> f64 {
    Real::mul_add(a.x, b.y, -a.y * b.x)
}

#[inline(always)]
fn wide<R: Real>(vector: Vector2<R>) -> Vector2<f64> {
    Vector2::new(vector.x.to_f64(), vector.y.to_f64())
}

impl<R: Real> Twisted<R> {
    /// The way from the corner to a point, and the edge, at the point's height.
    #[inline(always)]
    fn section(&self, at: Vector3<R>) -> (Vector2<f64>, Vector2<f64>) {
        let z = at.z.to_f64();
        let corner = wide(self.corner) + wide(self.corner_slope) * z;
        (wide(Vector2::new(at.x, at.y)) - corner, wide(self.edge) + wide(self.edge_slope) * z)
    }

    /// This works in `f64`, since the coefficients cancel for a ray from afar.
    #[inline(always)]
    pub(crate) fn span(&self, ray: &Ray<R>) -> Span<R> {
        let ((offset, edge), ray) = (self.section(ray.origin), ray.cast::<f64>());
        let step = ray.direction;
        let drift = Vector2::new(step.x, step.y) - wide(self.corner_slope) * step.z;
        let turn = wide(self.edge_slope) * step.z;
        let (a, c) = (wedge(drift, turn), wedge(offset, edge));
        let b = 0.5 * (wedge(drift, edge) + wedge(offset, turn));
        // An end that rounds to `now` is over, though it is later in `f64`.
        let now = ray.now + ray.now * R::EPSILON.to_f64();
        let span = Ray { now, ..ray }.under_parabola([a, b, c], 0.0, Span::all_if(true));
        Span { near: R::of(span.near), far: R::of(span.far) }
    }

    #[inline(always)]
    pub(crate) fn face(&self, point: &Point<R>) -> Face<R> {
        let ((offset, edge), turn) = (self.section(point.at), wide(self.edge_slope));
        let rise = wedge(offset, turn) - wedge(wide(self.corner_slope), edge);
        let gradient = Vector3::new(R::of(edge.y), R::of(-edge.x), R::of(rise));
        let shear = wedge(wide(self.corner_slope), turn).abs();
        let bend = R::of(0.5 * (turn.x.abs() + turn.y.abs()) + shear);
        // The rounding of the edge's direction acts over the way from the corner.
        let reach = R::of(offset.x.abs() + offset.y.abs())
            + (self.corner_slope.x.abs() + self.corner_slope.y.abs()) * point.at.z.abs();
        let point = point.about(Vector3::new(reach, reach, R::ZERO));
        point.level(R::of(wedge(offset, edge)), gradient, bend)
    }
}
