//! Flat shapes with any four corners. Several masks of them make any convex polygon.

use navray_core::algebra::{Vector3, perp};
use navray_core::{Real, Record};

use super::{Frame, Hull, Shape};

type Corners<R> = [[R; 2]; 4];

/// How far `point` is on the right of the line from `from` to `to`, in mm; -∞ if they coincide.
#[inline(always)]
fn past_edge<R: Real>(from: [R; 2], to: [R; 2], point: Vector3<R>) -> R {
    let edge = Vector3::new(to[0] - from[0], to[1] - from[1], R::ZERO);
    let (area, length) = (edge.y * (point.x - from[0]) - edge.x * (point.y - from[1]), perp(edge));
    if length > R::ZERO { area / length } else { -R::INFINITY }
}

#[inline(always)]
fn excess<R: Real>([a, b, c, d]: Corners<R>, point: Vector3<R>) -> R {
    let first = past_edge(a, b, point).max(past_edge(b, c, point));
    first.max(past_edge(c, d, point)).max(past_edge(d, a, point))
}

fn fault<R: Real>(corners: Corners<R>) -> Option<&'static str> {
    let beyond = corners.map(|[x, y]| excess(corners, Vector3::new(x, y, R::ZERO)));
    let is_convex = beyond.iter().all(|&beyond| beyond.abs() <= R::of(1e-6));
    let [a, b, c, d] = corners;
    let twice_area = (c[0] - a[0]) * (d[1] - b[1]) - (c[1] - a[1]) * (d[0] - b[0]);
    (!(is_convex && twice_area > R::ZERO))
        .then_some("the corners must go counter-clockwise around a convex area")
}

macro_rules! quadrilateral {
    ($(#[$doc:meta])* $shape:ident, $name:literal, $frame:ident) => {
        $(#[$doc])*
        #[repr(C)]
        #[derive(Clone, Copy, Debug, PartialEq, Record)]
        pub struct $shape<R = f64> {
            /// The local x and y of each, in mm, counter-clockwise. A triangle repeats one.
            pub corners: [[R; 2]; 4],
        }

        impl<R: Real> Shape<R> for $shape<R> {
            const NAME: &'static str = $name;
            const FRAME: Frame = Frame::$frame;

            #[inline(always)]
            fn excess(&self, point: Vector3<R>) -> R {
                excess(self.corners, point)
            }

            fn hull(&self) -> Hull<R> {
                Hull::quadrilateral(self.corners)
            }

            fn fault(&self) -> Option<&'static str> {
                fault(self.corners)
            }
        }
    };
}

quadrilateral! {
    /// A convex quadrilateral, whose `loc0` and `loc1` are x and y.
    Quadrilateral, "quadrilateral", Cartesian
}

quadrilateral! {
    /// A convex quadrilateral, whose `loc0` and `loc1` are r and phi.
    PolarQuadrilateral, "polar quadrilateral", Polar
}
