//! Shapes on a plane.

use navray_core::algebra::{Vector3, perp, perp_squared};
use navray_core::{Real, Record};

use super::{Frame, Hull, Shape, unless_ordered};

const HALF_LENGTHS: &str = "half lengths must not be negative";
const RADII: &str = "the radii must satisfy 0 <= inner <= outer";

/// A rectangle around the local origin.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Record)]
pub struct Rectangle<R = f64> {
    /// Half the width, in mm.
    pub half_x: R,
    /// Half the length, in mm.
    pub half_y: R,
}

impl<R: Real> Shape<R> for Rectangle<R> {
    const NAME: &'static str = "rectangle";
    const FRAME: Frame = Frame::Cartesian;

    #[inline(always)]
    fn excess(&self, point: Vector3<R>) -> R {
        (point.x.abs() - self.half_x).max(point.y.abs() - self.half_y)
    }

    fn hull(&self) -> Hull<R> {
        Hull::rectangle(self.half_x, self.half_y)
    }

    fn fault(&self) -> Option<&'static str> {
        unless_ordered(&[R::ZERO, self.half_x.min(self.half_y)], HALF_LENGTHS)
    }
}

/// A trapezoid around the local origin, with its parallel sides along x.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Record)]
pub struct Trapezoid<R = f64> {
    /// Half the side at y = `-half_y`, in mm.
    pub half_x_low: R,
    /// Half the side at y = `half_y`, in mm.
    pub half_x_high: R,
    /// Half the distance between those sides, in mm.
    pub half_y: R,
}

impl<R: Real> Trapezoid<R> {
    /// The distance beyond the slanted side, times that side's length.
    #[inline(always)]
    fn past_slant(&self, point: Vector3<R>) -> R {
        let widening = (self.half_x_high - self.half_x_low) * (point.y + self.half_y);
        (point.x.abs() - self.half_x_low).mul_add(R::TWO * self.half_y, -widening)
    }
}

impl<R: Real> Shape<R> for Trapezoid<R> {
    const NAME: &'static str = "trapezoid";
    const FRAME: Frame = Frame::Cartesian;

    #[inline(always)]
    fn excess(&self, point: Vector3<R>) -> R {
        let slant = Vector3::new(self.half_x_high - self.half_x_low, R::TWO * self.half_y, R::ZERO);
        (self.past_slant(point) / perp(slant)).max(point.y.abs() - self.half_y)
    }

    #[inline(always)]
    fn contains(&self, point: Vector3<R>) -> bool {
        (point.y.abs() <= self.half_y) & (self.past_slant(point) <= R::ZERO)
    }

    fn hull(&self) -> Hull<R> {
        let Self { half_x_low: low, half_x_high: high, half_y } = *self;
        Hull::quadrilateral([[-low, -half_y], [low, -half_y], [high, half_y], [-high, half_y]])
    }

    fn fault(&self) -> Option<&'static str> {
        let flat = (self.half_y <= R::ZERO).then_some("the half height must be positive");
        flat.or(unless_ordered(&[R::ZERO, self.half_x_low.min(self.half_x_high)], HALF_LENGTHS))
    }
}

/// A disc around the local origin, with or without a hole.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Record)]
pub struct Ring<R = f64> {
    /// The hole's radius, in mm.
    pub inner_radius: R,
    /// The rim's radius, in mm.
    pub outer_radius: R,
}

impl<R: Real> Shape<R> for Ring<R> {
    const NAME: &'static str = "ring";
    const FRAME: Frame = Frame::Polar;

    #[inline(always)]
    fn excess(&self, point: Vector3<R>) -> R {
        let radius = perp(point);
        let hole = if self.inner_radius > R::ZERO { self.inner_radius } else { -R::INFINITY };
        (hole - radius).max(radius - self.outer_radius)
    }

    #[inline(always)]
    fn contains(&self, point: Vector3<R>) -> bool {
        let squared = perp_squared(point);
        (squared >= self.inner_radius * self.inner_radius)
            & (squared <= self.outer_radius * self.outer_radius)
    }

    fn hull(&self) -> Hull<R> {
        Hull::ring(self.inner_radius, self.outer_radius)
    }

    fn fault(&self) -> Option<&'static str> {
        unless_ordered(&[R::ZERO, self.inner_radius, self.outer_radius], RADII)
    }
}

/// A strip sensor whose straight edges meet at the local origin, while its arcs have another
/// centre. Like detray's, its angles do not wrap: it ends where phi reaches ±π.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Record)]
pub struct Annulus<R = f64> {
    /// The inner arc's radius, in mm.
    pub inner_radius: R,
    /// The outer arc's radius, in mm.
    pub outer_radius: R,
    /// The first straight edge's angle from `mean_phi`.
    pub min_phi: R,
    /// The second straight edge's angle from `mean_phi`.
    pub max_phi: R,
    /// The angle by which the whole sensor is turned.
    pub mean_phi: R,
    /// The x of the arcs' centre before that turn, in mm.
    pub shift_x: R,
    /// The y of the arcs' centre before that turn, in mm.
    pub shift_y: R,
}

impl<R: Real> Shape<R> for Annulus<R> {
    const NAME: &'static str = "annulus";
    const FRAME: Frame = Frame::Polar;

    #[inline(always)]
    fn excess(&self, point: Vector3<R>) -> R {
        let (phi, radius) = (point.y.atan2(point.x) - self.mean_phi, perp(point));
        let (sin, cos) = phi.sin_cos();
        let arc =
            perp(Vector3::new(radius * cos - self.shift_x, radius * sin - self.shift_y, R::ZERO));
        let sideways = (self.min_phi - phi).max(phi - self.max_phi) * radius;
        sideways.max(self.inner_radius - arc).max(arc - self.outer_radius)
    }

    fn hull(&self) -> Hull<R> {
        let shift = perp(Vector3::new(self.shift_x, self.shift_y, R::ZERO));
        let ring = Hull::ring((self.inner_radius - shift).max(R::ZERO), self.outer_radius + shift);
        let half_opening = R::HALF * (self.max_phi - self.min_phi);
        if half_opening > R::ONE {
            return ring;
        }
        let [near, far] = [ring.radii[0], ring.radii[1] / half_opening.sin_cos().1];
        let corners =
            [(near, self.min_phi), (far, self.min_phi), (far, self.max_phi), (near, self.max_phi)];
        let corners = corners.map(|(radius, phi)| {
            let (sin, cos) = (phi + self.mean_phi).sin_cos();
            [radius * cos, radius * sin]
        });
        Hull { radii: ring.radii, ..Hull::quadrilateral(corners) }
    }

    fn fault(&self) -> Option<&'static str> {
        unless_ordered(&[R::ZERO, self.inner_radius, self.outer_radius], RADII)
            .or(unless_ordered(&[self.min_phi, self.max_phi], "min_phi must not exceed max_phi"))
    }
}
