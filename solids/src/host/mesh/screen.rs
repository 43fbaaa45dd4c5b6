//! Makes the screen of a triangle.

use navray_core::algebra::{Vector3, dot};

use crate::kernel::mesh::screen::{Linear, Screen};

impl Screen {
    pub(crate) fn new([a, b, c]: [Vector3<f64>; 3]) -> Self {
        use navray_core::algebra::{cast, cross, norm};

        let normal = cross(b - a, c - a);
        let longest = norm(b - a).max(norm(c - b)).max(norm(a - c));
        if !(norm(normal) / longest > 1e-7 * longest + 1e-12) {
            // Too thin to judge. With zeros, a hit is always possible and never certain.
            return navray_core::Zeroable::zeroed();
        }
        let linear =
            |gradient| Linear { gradient: cast(gradient), offset: -dot(gradient, a) as f32 };
        let weights = [cross(c - a, normal), cross(normal, b - a)];
        Self {
            height: linear(normal / longest),
            weights: weights.map(|row| linear(row / dot(normal, normal))),
        }
    }
}
