//! Ranges of coordinates and radii in one frame.

use std::f64::consts::PI;

use super::{Point, across, length};

/// The place of the distance from the z axis among the ranges, after x, y and z.
pub(super) const RADIUS: usize = 3;
/// That of the distance from the origin.
pub(super) const DISTANCE: usize = 4;

/// The points of a box that lie within a tube about the z axis and a shell about the origin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Extent {
    pub(super) low: [f64; 5],
    pub(super) high: [f64; 5],
}

impl Extent {
    /// Holds nothing.
    pub const EMPTY: Self = Self { low: [f64::INFINITY; 5], high: [f64::NEG_INFINITY; 5] };

    /// The whole of the box with these corners.
    #[inline]
    pub fn cuboid(low: Point, high: Point) -> Self {
        Self {
            low: [low.x, low.y, low.z, 0.0, 0.0],
            high: [high.x, high.y, high.z, f64::INFINITY, f64::INFINITY],
        }
    }

    /// The least that holds these points. It need not hold what lies between them.
    #[inline]
    pub fn around(points: impl IntoIterator<Item = Point>) -> Self {
        points.into_iter().fold(Self::EMPTY, |all, point| {
            let values = [point.x, point.y, point.z, across(point), length(point)];
            all.union(&Self { low: values, high: values })
        })
    }

    /// The whole of its box.
    pub fn filled(&self) -> Self {
        let [low, high] = self.corners();
        Self::cuboid(low, high)
    }

    /// The part whose distance from the z axis is in this range.
    pub fn within_tube(self, radii: [f64; 2]) -> Self {
        self.cut(RADIUS, radii)
    }

    /// The part whose distance from the origin is in this range.
    pub fn within_shell(self, radii: [f64; 2]) -> Self {
        self.cut(DISTANCE, radii)
    }

    #[inline]
    pub(super) fn cut(mut self, range: usize, [low, high]: [f64; 2]) -> Self {
        (self.low[range], self.high[range]) =
            (self.low[range].max(low), self.high[range].min(high));
        self
    }

    /// The least that holds both.
    #[inline]
    pub fn union(mut self, other: &Self) -> Self {
        for range in 0..5 {
            self.low[range] = self.low[range].min(other.low[range]);
            self.high[range] = self.high[range].max(other.high[range]);
        }
        self
    }

    /// Holds all points within `margin` of this one. With a negative margin, it holds all that lie
    /// so deep in this one.
    #[inline]
    pub fn grown(mut self, margin: f64) -> Self {
        for range in 0..5 {
            // The axis and the origin are no faces.
            if range < RADIUS || self.low[range] > 0.0 {
                self.low[range] -= margin;
            }
            self.high[range] += margin;
        }
        self
    }

    /// Whether some range has no value.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.misses(self)
    }

    /// Whether the two have no common value in some range.
    #[inline]
    pub fn misses(&self, other: &Self) -> bool {
        (0..5)
            .any(|range| self.low[range] > other.high[range] || other.low[range] > self.high[range])
    }

    /// Whether each of the other's ranges lies within this one's.
    #[inline]
    pub fn contains(&self, other: &Self) -> bool {
        (0..5).all(|range| {
            self.low[range] <= other.low[range] && other.high[range] <= self.high[range]
        })
    }

    /// The lowest and the highest corner of its box.
    #[inline]
    pub fn corners(&self) -> [Point; 2] {
        let Self { low, high } = self;
        [Point::new(low[0], low[1], low[2]), Point::new(high[0], high[1], high[2])]
    }

    /// The middle of its box, and half of its size.
    #[inline]
    pub fn centre_and_half(&self) -> (Point, Point) {
        let [low, high] = self.corners();
        ((low + high) * 0.5, (high - low) * 0.5)
    }

    /// An estimate. It falls with the share of a thin tube or shell that the box holds, or a tree
    /// would see no gain in halving a ring.
    pub fn volume(&self) -> f64 {
        let size = |range: usize| self.high[range] - self.low[range];
        let between = |range: usize, power| {
            self.high[range].powi(power) - self.low[range].max(0.0).powi(power)
        };
        let [x, y, z] = [size(0), size(1), size(2)];
        let ring = (size(RADIUS) * (x + y)).min(PI * between(RADIUS, 2));
        let shell = size(DISTANCE) * (x * y + y * z + z * x);
        (ring.min(x * y) * z).min(shell).min(4.0 / 3.0 * PI * between(DISTANCE, 3))
    }
}
