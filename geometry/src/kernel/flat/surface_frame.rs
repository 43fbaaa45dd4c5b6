//! A surface without its mask, which may be another in each lane.

use navray_core::algebra::{Componentwise, Vector3, add_scaled, cross, dot, norm, perp};
use navray_core::either;
use navray_core::lanes::{Integer, Number};

use crate::kernel::shape::Frame;
use crate::kernel::transform::Transform;

/// An unbounded surface in its place. Methods without docs are those of [`Facet`](super::Facet).
#[derive(Clone, Copy)]
pub struct SurfaceFrame<N: Number> {
    /// Where it is.
    pub transform: Transform<N>,
    /// In mm, if it is a cylinder.
    pub radius: N,
    /// The [`Frame`]'s number.
    pub(crate) code: N::Integer,
}

#[allow(missing_docs)]
impl<N: Number> SurfaceFrame<N> {
    /// Whether it has this frame.
    #[inline(always)]
    pub fn is(&self, frame: Frame) -> N::Mask {
        self.code.equals(N::Integer::splat(frame as i32))
    }

    /// Whether it is a plane, with either kind of coordinates.
    #[inline(always)]
    pub fn is_plane(&self) -> N::Mask {
        self.code.below(N::Integer::splat(Frame::Cylinder as i32))
    }

    #[inline(always)]
    pub fn across(&self, vector: Vector3<N>) -> Vector3<N> {
        add_scaled(vector, -dot(vector, self.transform.z_axis), self.transform.z_axis)
    }

    #[inline(always)]
    pub fn normal(&self, point: Vector3<N>) -> Vector3<N> {
        either!(
            N,
            self.is_plane(),
            self.transform.z_axis,
            self.across(point.minus(self.transform.origin)).times(N::ONE / self.radius)
        )
    }

    #[inline(always)]
    pub fn drift_direction(&self, direction: Vector3<N>) -> (Vector3<N>, N) {
        let sideways = cross(self.transform.z_axis, direction);
        let (sine, x_axis) = (norm(sideways), self.transform.x_axis);
        (either!(N, sine.above(N::of(1e-15)), sideways.times(N::ONE / sine), x_axis), sine)
    }

    #[inline(always)]
    pub fn coordinates(&self, point: Vector3<N>, direction: Vector3<N>) -> [N; 2] {
        let local = self.transform.to_local(point);
        either!(
            N,
            self.is(Frame::Cartesian),
            [local.x, local.y],
            either!(
                N,
                self.is(Frame::Line),
                [
                    dot(point.minus(self.transform.origin), self.drift_direction(direction).0),
                    local.z
                ],
                {
                    let phi = local.y.atan2(local.x);
                    let arc = N::select(self.is(Frame::Cylinder), self.radius * phi, phi);
                    either!(N, self.is(Frame::Polar), [perp(local), phi], [arc, local.z])
                }
            )
        )
    }

    /// The length in mm of a track that crosses here, in a slab of this `thickness` or, on a wire,
    /// in a rod of that radius.
    #[inline(always)]
    pub fn path_through(&self, thickness: N, point: Vector3<N>, direction: Vector3<N>) -> N {
        let [depth, slant] = either!(
            N,
            self.is(Frame::Line),
            {
                let (sideways, sine) = self.drift_direction(direction);
                let miss = dot(point.minus(self.transform.origin), sideways).abs();
                let chord = N::TWO * ((thickness - miss) * (thickness + miss)).sqrt();
                [N::select(miss.at_least(thickness), N::ZERO, chord), sine]
            },
            [thickness, dot(self.normal(point), direction).abs()]
        );
        // The floor keeps the path of a track that lies in the surface finite.
        depth * slant.max(N::of(1e-7)).moderate_recip()
    }
}
