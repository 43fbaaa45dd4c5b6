//! A quick test, the same for every shape, of whether and where a step may cross a facet.

use navray_core::Real;
use navray_core::algebra::{Vector3, norm_l1};

use super::{DetectorView, Envelope, Facet, Layout};
use crate::kernel::shape::Frame;

/// What a curve's chord tells of its crossings with a facet.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Approach<R> {
    /// No crossing comes before this fraction of the chord; infinity if there is none.
    pub earliest: R,
    /// Whether the curve is too straight to cross twice.
    pub at_most_once: bool,
}

impl<R: Real, L: Layout> DetectorView<'_, R, L> {
    /// Bounds the crossings of a curve that goes from `start` by `shift`. The curve must stay within
    /// `margin` mm of the matching point of that chord, and its derivative by the fraction within
    /// 7 margins of `shift`.
    #[doc(hidden)]
    #[inline(always)]
    pub fn approach(
        &self,
        facet: &Facet<R>,
        start: Vector3<R>,
        shift: Vector3<R>,
        margin: R,
    ) -> Approach<R> {
        let Envelope { half_x, taper, half_y, half_z } = facet.envelope;
        let (from, along) =
            (facet.transform.to_local(start), facet.transform.vector_to_local(shift));
        // On the chord the level is `offset` + `rise` u, and on the curve within `doubt` of that.
        let (mut offset, mut rise, mut doubt) = (from.z, along.z, margin);
        if half_z > R::ZERO {
            doubt = R::INFINITY;
            if self.has_frame(Frame::Line) {
                (offset, rise) = (
                    from.x.mul_add(along.x, from.y * along.y),
                    along.x.mul_add(along.x, along.y * along.y),
                );
                doubt = margin
                    * R::of(7.0).mul_add(half_x + R::TWO * half_y, along.x.abs() + along.y.abs());
            }
        }
        let inverse = rise.moderate_recip();
        let (fraction, error) = (-offset * inverse, doubt * inverse.abs());
        let slack = R::TWO * error.mul_add(norm_l1(shift), margin);
        let (x, y, z) = (
            fraction.mul_add(along.x, from.x),
            fraction.mul_add(along.y, from.y),
            fraction.mul_add(along.z, from.z),
        );
        // An endless envelope may give NaN, which rules nothing out.
        let misses = ((fraction - R::HALF).abs() > R::HALF + error)
            | (x.abs() - taper.mul_add(y, half_x) > slack)
            | (y.abs() - half_y > slack)
            | (z.abs() - half_z > slack);
        let earliest = if misses { R::INFINITY } else { (fraction - error).max(R::ZERO) };
        Approach { earliest, at_most_once: error < R::of(0.125) }
    }
}
