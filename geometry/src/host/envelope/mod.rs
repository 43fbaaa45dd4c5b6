//! Bounds that stay close around tilted and hollow bodies, for the checks of geometries.
//!
//! Boxes along the axes would not do: those of tilted wires, or of nested tubes, all meet. A test
//! here may say that two things meet when they do not, but never the reverse.

mod extent;
mod tree;

use navray_core::algebra::Vector3;

pub use self::extent::Extent;
use self::extent::{DISTANCE, RADIUS};
pub use self::tree::EnvelopeTree;
use crate::Transform;

type Point = Vector3<f64>;

/// Covers the rounding of a change of frame, as a share of the lengths in it.
const ROUNDING: f64 = 1e-12;

/// An [`Extent`] in a frame of its own.
#[derive(Clone, Copy, Debug)]
pub struct Envelope {
    /// Orthonormal.
    frame: Transform,
    extent: Extent,
    /// How far the extent has been grown.
    margin: f64,
}

impl Envelope {
    /// Holds `extent` as placed by `frame`, which need be only [nearly rigid](Transform::is_rigid).
    pub fn new(frame: &Transform, extent: Extent) -> Self {
        let square = frame.squared_up();
        let skew = length(square.x_axis - frame.x_axis)
            + length(square.y_axis - frame.y_axis)
            + length(square.z_axis - frame.z_axis);
        let (centre, half) = extent.centre_and_half();
        let reach = if extent.is_empty() { 0.0 } else { length(centre.abs() + half) };
        let margin = 2.0 * skew * reach + ROUNDING * (reach + length(frame.origin));
        Self { frame: square, extent: extent.grown(margin), margin }
    }

    /// The envelope of a part of the extent that this one was made from.
    #[inline]
    pub fn part(&self, extent: Extent) -> Self {
        Self { extent: extent.grown(self.margin), ..*self }
    }

    /// See [`Extent::grown`].
    #[inline]
    pub fn grown(&self, margin: f64) -> Self {
        Self { extent: self.extent.grown(margin), ..*self }
    }

    /// An extent that holds it in another orthonormal frame.
    #[inline]
    pub fn seen_from(&self, viewer: &Transform) -> Extent {
        let Self { frame, extent, .. } = self;
        if extent.is_empty() {
            return Extent::EMPTY;
        }
        let (origin, z) =
            (turned(viewer, frame.origin - viewer.origin), turned(viewer, frame.z_axis));
        let (x, y) = (turned(viewer, frame.x_axis), turned(viewer, frame.y_axis));
        let (own_centre, own_half) = extent.centre_and_half();
        let on_axis = origin + z * own_centre.z;
        let centre = on_axis + x * own_centre.x + y * own_centre.y;
        let half = x.abs() * own_half.x + y.abs() * own_half.y + z.abs() * own_half.z;
        let (near, far) = ((centre.abs() - half).sup(&Point::zeros()), centre.abs() + half);

        // The triangle inequality bounds each radius by its own, and by how far the axes part.
        let ([least, most], shift) =
            (radii_along(on_axis, z, [-own_half.z, own_half.z]), length(origin));
        let (low, high) = (&extent.low, &extent.high);
        let inner = (z.z.abs() * low[RADIUS] - most).max(least - high[RADIUS]);
        let nearest = (low[DISTANCE] - shift).max(shift - high[DISTANCE]);
        // A round body's box would otherwise depend on how it is turned about its own axis.
        let round = Point::from_fn(|i, _| {
            high[RADIUS] * (x[i] * x[i] + y[i] * y[i]).sqrt() + z[i].abs() * own_half.z
        });
        Extent::cuboid(centre - half, centre + half)
            .cut(0, [on_axis.x - round.x, on_axis.x + round.x])
            .cut(1, [on_axis.y - round.y, on_axis.y + round.y])
            .cut(2, [on_axis.z - round.z, on_axis.z + round.z])
            .cut(RADIUS, [inner.max(across(near)), (high[RADIUS] + most).min(across(far))])
            .cut(DISTANCE, [nearest.max(length(near)), (high[DISTANCE] + shift).min(length(far))])
    }

    /// Whether the two may share a point.
    #[inline]
    pub fn meets(&self, other: &Self) -> bool {
        if self.seen_from(&other.frame).misses(&other.extent)
            || other.seen_from(&self.frame).misses(&self.extent)
        {
            return false;
        }
        // Two rods that pass one another are apart only at right angles to both.
        let way = self.long_axis().cross(&other.long_axis());
        let apart = |one: &Self, other: &Self, way: Point| one.reach(way) + other.reach(-way) < 0.0;
        !apart(self, other, way) && !apart(other, self, way)
    }

    /// No more than the distance to `point`, and not positive if it holds that point.
    #[inline]
    pub fn distance(&self, point: Point) -> f64 {
        let at = turned(&self.frame, point - self.frame.origin);
        let (values, Extent { low, high }) =
            ([at.x, at.y, at.z, across(at), length(at)], &self.extent);
        (0..5).fold(0.0, |most, i| (low[i] - values[i]).max(values[i] - high[i]).max(most))
    }

    /// No more than the multiple of `step` at which a ray first meets it; `None` if it misses.
    #[inline]
    pub fn entry(&self, start: Point, step: Point) -> Option<f64> {
        let Self { frame, extent: Extent { low, high }, .. } = self;
        let (start, step) = (turned(frame, start - frame.origin), turned(frame, step));
        let (mut enter, mut leave) = (0.0_f64, f64::INFINITY);
        for axis in 0..3 {
            let (below, above) = (low[axis] - start[axis], high[axis] - start[axis]);
            if step[axis] != 0.0 {
                let (one, other) = (below / step[axis], above / step[axis]);
                (enter, leave) = (enter.max(one.min(other)), leave.min(one.max(other)));
            } else if below > 0.0 || above < 0.0 {
                return None;
            }
        }
        if enter > leave {
            return None;
        }
        let [least, most] = radii_along(start, step, [enter, leave]);
        let misses = most < low[RADIUS] || least > high[RADIUS];
        (!misses).then_some(enter)
    }

    #[inline]
    fn centre(&self) -> Point {
        let (Transform { origin, x_axis, y_axis, z_axis }, at) =
            (self.frame, self.extent.centre_and_half().0);
        origin + x_axis * at.x + y_axis * at.y + z_axis * at.z
    }

    #[inline]
    fn long_axis(&self) -> Point {
        let Transform { x_axis, y_axis, z_axis, .. } = self.frame;
        [x_axis, y_axis, z_axis][self.extent.centre_and_half().1.imax()]
    }

    /// No less than the scalar product of `way` with any of its points.
    #[inline]
    fn reach(&self, way: Point) -> f64 {
        let (own, (centre, half)) = (turned(&self.frame, way), self.extent.centre_and_half());
        let of_box = own.component_mul(&centre) + own.abs().component_mul(&half);
        let sideways = (of_box.x + of_box.y).min(self.extent.high[RADIUS] * across(own));
        way.dot(&self.frame.origin) + sideways + of_box.z
    }
}

/// The least and the greatest distance from the z axis, between two multiples of `step`.
#[inline]
fn radii_along(start: Point, step: Point, [from, to]: [f64; 2]) -> [f64; 2] {
    let radius = |path: f64| across(start + step * path);
    // Along the axis this is not a number, and `max` takes the other value.
    let closest = -start.xy().dot(&step.xy()) / step.xy().dot(&step.xy());
    [radius(closest.max(from).min(to)), radius(from).max(radius(to))]
}

// The kernels' algebra has fused products, which on the host are calls and several times slower.

#[inline]
fn turned(frame: &Transform, vector: Point) -> Point {
    Point::new(frame.x_axis.dot(&vector), frame.y_axis.dot(&vector), frame.z_axis.dot(&vector))
}

#[inline]
fn across(vector: Point) -> f64 {
    (vector.x * vector.x + vector.y * vector.y).sqrt()
}

#[inline]
fn length(vector: Point) -> f64 {
    vector.dot(&vector).sqrt()
}
