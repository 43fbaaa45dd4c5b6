//! Makes and joins boxes.

use navray_core::algebra::Vector3;

use crate::kernel::bounds::Bounds;

impl Bounds {
    /// Holds nothing.
    pub const EMPTY: Self = Self {
        low: Vector3::new(f64::INFINITY, f64::INFINITY, f64::INFINITY),
        high: Vector3::new(-f64::INFINITY, -f64::INFINITY, -f64::INFINITY),
    };

    /// The least box that holds these points.
    pub fn around(points: impl IntoIterator<Item = Vector3<f64>>) -> Self {
        points
            .into_iter()
            .fold(Self::EMPTY, |all, point| all.union(Self { low: point, high: point }))
    }

    /// The least box that holds both.
    pub fn union(self, other: Self) -> Self {
        Self { low: self.low.inf(&other.low), high: self.high.sup(&other.high) }
    }

    /// The part that lies in both.
    pub fn intersection(self, other: Self) -> Self {
        Self { low: self.low.sup(&other.low), high: self.high.inf(&other.high) }
    }

    /// Whether it holds no point.
    pub fn is_empty(self) -> bool {
        (0..3).any(|axis| !(self.low[axis] <= self.high[axis]))
    }

    /// The same box with each face moved out by `margin`.
    pub fn grown(self, margin: f64) -> Self {
        Self { low: self.low.add_scalar(-margin), high: self.high.add_scalar(margin) }
    }

    /// The middle.
    pub fn centre(self) -> Vector3<f64> {
        (self.low + self.high) / 2.0
    }

    /// The length along each axis.
    pub fn size(self) -> Vector3<f64> {
        self.high - self.low
    }

    /// The largest magnitude of any coordinate in it.
    pub fn reach(self) -> f64 {
        self.low.amax().max(self.high.amax())
    }

    /// All eight corners.
    pub fn corners(self) -> [Vector3<f64>; 8] {
        std::array::from_fn(|corner| {
            Vector3::from_fn(|axis, _| [self.low, self.high][corner >> axis & 1][axis])
        })
    }

    /// The least box that holds this one when it is placed in `frame`.
    pub fn placed(self, frame: &navray_geometry::Transform) -> Self {
        if self.is_empty() {
            return Self::EMPTY;
        }
        Self::around(self.corners().map(|corner| frame.to_global(corner)))
    }
}
