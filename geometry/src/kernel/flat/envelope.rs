//! A quick test, the same for every shape, of whether and where a step may cross a facet.

use navray_core::algebra::{Vector3, norm_l1};
use navray_core::lanes::Number;
use navray_core::{Real, either};

use super::{DetectorView, Envelope, FacetId, Layout};
use crate::kernel::shape::Frame;
use crate::kernel::transform::Transform;

/// What a curve's chord tells of its crossings with a facet.
#[doc(hidden)]
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Approach<N: Number> {
    /// No crossing comes before this fraction of the chord; infinity if there is none.
    pub earliest: N,
    /// Whether the curve is too straight to cross twice.
    pub at_most_once: N::Mask,
}

/// The straight line from `start` by `shift` that stands in for a curve. The curve stays within
/// `margin` mm of its matching point, and its derivative by the fraction within 7 margins of `shift`.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct Chord<N> {
    pub start: Vector3<N>,
    pub shift: Vector3<N>,
    pub margin: N,
}

navray_core::lanewise!(Chord { start, shift, margin });

impl<R: Real, L: Layout> DetectorView<'_, R, L> {
    /// Bounds a curve's crossings with one of its [`candidates`](Self::candidates).
    #[doc(hidden)]
    #[inline(always)]
    pub fn approach(&self, candidate: FacetId, chord: &Chord<R>) -> Approach<R> {
        let facet = self.facets.at_or_last(candidate.index());
        facet.envelope.approach(&facet.transform, chord, self.has_frame(Frame::Line))
    }
}

impl<N: Number> Envelope<N> {
    /// `wires` is false where the caller knows at compile time that there are none.
    #[inline(always)]
    pub(crate) fn approach(
        &self,
        transform: &Transform<N>,
        chord: &Chord<N>,
        wires: bool,
    ) -> Approach<N> {
        let (Self { half_x, taper, half_y, half_z }, Chord { start, shift, margin }) =
            (*self, *chord);
        let (from, along) = (transform.to_local(start), transform.vector_to_local(shift));
        // On the chord the level is `offset` + `rise` u, and on the curve within `doubt` of that.
        let [offset, rise, doubt] = either!(
            N,
            half_z.above(N::ZERO),
            if wires {
                let width = along.x.abs() + along.y.abs();
                [
                    from.x.mul_add(along.x, from.y * along.y),
                    along.x.mul_add(along.x, along.y * along.y),
                    margin * N::of(7.0).mul_add(half_x + N::TWO * half_y, width),
                ]
            } else {
                [from.z, along.z, N::INFINITY]
            },
            [from.z, along.z, margin]
        );
        let inverse = rise.moderate_recip();
        let (fraction, error) = (-offset * inverse, doubt * inverse.abs());
        let slack = N::TWO * error.mul_add(norm_l1(shift), margin);
        let (x, y, z) = (
            fraction.mul_add(along.x, from.x),
            fraction.mul_add(along.y, from.y),
            fraction.mul_add(along.z, from.z),
        );
        // Only an endless envelope can give NaN, and its slack rules nothing out.
        let mut beyond = (x.abs() - taper.mul_add(y, half_x)).sorted(y.abs() - half_y)[1];
        if wires {
            beyond = N::select(half_z.above(N::ZERO), beyond.sorted(z.abs() - half_z)[1], beyond);
        }
        let misses = (fraction - N::HALF).abs().above(N::HALF + error) | beyond.above(slack);
        let earliest = N::select(misses, N::INFINITY, (fraction - error).max(N::ZERO));
        Approach { earliest, at_most_once: error.below(N::of(0.125)) }
    }
}
