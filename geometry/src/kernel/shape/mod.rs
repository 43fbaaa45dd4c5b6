//! The shapes of surfaces, and the trait through which users add their own.

mod planar;
mod quadrilateral;
mod round;
pub(crate) mod set;

use navray_core::algebra::{Vector2, Vector3};
use navray_core::{Pod, Real};
pub use planar::{Annulus, Rectangle, Ring, Trapezoid};
pub use quadrilateral::{PolarQuadrilateral, Quadrilateral};
pub use round::{ConcentricCylinder, Cylinder, DriftCell, Straw};
pub use set::{ShapeSet, StockShapes};

/// The most fields that a shape may have.
pub const MAX_PARAMETERS: usize = 8;

/// The unbounded surface that a shape is cut from, with its coordinates `loc0` and `loc1`.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, navray_core::DeviceCopy)]
pub enum Frame {
    /// The local plane z = 0, with coordinates x and y.
    Cartesian,
    /// The local plane z = 0, with coordinates r and phi.
    Polar,
    /// A cylinder around the local z axis, with coordinates r phi and z. The shape's first field
    /// is the radius.
    Cylinder,
    /// A cylinder around the global z axis, with coordinates phi and z. The shape's first field is
    /// the radius.
    ConcentricCylinder,
    /// The local z axis, which a track meets where it comes closest. The coordinates are the
    /// distance, positive along (wire × track direction), and z.
    Line,
}

impl Frame {
    /// Whether the surface is a plane.
    #[inline(always)]
    pub fn is_plane(self) -> bool {
        matches!(self, Self::Cartesian | Self::Polar)
    }

    /// Whether the surface is a cylinder of either kind.
    #[inline(always)]
    pub fn is_cylinder(self) -> bool {
        matches!(self, Self::Cylinder | Self::ConcentricCylinder)
    }
}

/// The part of a [`Frame`]'s surface that exists.
///
/// A shape is a `#[derive(Record)]` struct of at most [`MAX_PARAMETERS`] fields, all of type `R`.
/// Its methods take points in the surface's local x, y and z, which are on the unbounded surface.
pub trait Shape<R: Real>: Pod {
    /// Tells this shape from all others, and appears in messages.
    const NAME: &'static str;
    /// The unbounded surface.
    const FRAME: Frame;

    /// About how far `point` lies beyond the edge, in mm; zero or negative if it is on the shape.
    fn excess(&self, point: Vector3<R>) -> R;

    /// Whether `point` is on the shape or its edge. Override it if that is cheaper than the excess.
    #[inline(always)]
    fn contains(&self, point: Vector3<R>) -> bool {
        self.excess(point) <= R::ZERO
    }

    /// A region that holds every point that the shape contains. The tighter, the faster the search.
    fn hull(&self) -> Hull<R>;

    /// The rule that the fields break, if any, such as "half lengths must not be negative".
    fn fault(&self) -> Option<&'static str> {
        None
    }
}

/// A prism along the local z axis, cut to a range of distances from that axis.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hull<R: Real> {
    /// The corners of a convex cross-section, in order around it.
    pub corners: [Vector2<R>; 4],
    /// The lowest and the highest z.
    pub z: [R; 2],
    /// The least and the greatest distance from the z axis.
    pub radii: [R; 2],
}

impl<R: Real> Hull<R> {
    /// A convex quadrilateral in the plane z = 0.
    pub fn quadrilateral(corners: [[R; 2]; 4]) -> Self {
        Self { corners: corners.map(Vector2::from), z: [R::ZERO; 2], radii: [R::ZERO, R::INFINITY] }
    }

    /// A rectangle around the origin in the plane z = 0.
    pub fn rectangle(half_x: R, half_y: R) -> Self {
        Self::quadrilateral([
            [-half_x, -half_y],
            [half_x, -half_y],
            [half_x, half_y],
            [-half_x, half_y],
        ])
    }

    /// A ring around the origin in the plane z = 0.
    pub fn ring(inner_radius: R, outer_radius: R) -> Self {
        Self { radii: [inner_radius, outer_radius], ..Self::rectangle(outer_radius, outer_radius) }
    }

    /// The same cross-section from `min_z` to `max_z`.
    pub fn extruded(self, min_z: R, max_z: R) -> Self {
        Self { z: [min_z, max_z], ..self }
    }

    /// The prism's corners.
    pub fn vertices(&self) -> [Vector3<R>; 8] {
        core::array::from_fn(|i| self.corners[i % 4].push(self.z[i / 4]))
    }
}

/// `rule`, unless `values` never fall.
fn unless_ordered<R: Real>(values: &[R], rule: &'static str) -> Option<&'static str> {
    (!values.is_sorted()).then_some(rule)
}
