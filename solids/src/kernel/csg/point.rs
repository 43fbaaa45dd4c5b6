//! A point near a primitive, and the face that it finds.

use navray_core::Real;
use navray_core::algebra::{Vector3, dot};

/// Half the thickness that Geant4 gives a surface, in mm.
pub(crate) const TOLERANCE: f64 = 0.5e-9;
/// Covers a face's own numbers, its equation, and the rounding of a point that is moved off it.
pub(crate) const BLUR_EPSILONS: f64 = 4.0;
/// Faces within this many blurs of one another are not alone.
const CROWD_BLURS: f64 = 4.0;

/// The face that decides which side of a solid a point is on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Face<R: Real> {
    /// In mm, negative inside. It is right to first order near the surface, and may fall short of
    /// the true distance elsewhere.
    pub distance: R,
    /// Points outwards, and has length 1.
    pub normal: Vector3<R>,
    /// How far rounding may move the face along its normal, in mm.
    pub blur: R,
    /// False if another face is about as near or nearer, as at an edge or where parts are flush.
    pub alone: bool,
}

impl<R: Real> Face<R> {
    /// Faces that are further apart than this do not crowd one another, at a point of this size.
    #[inline(always)]
    pub(crate) fn crowd_at(size: R) -> R {
        R::of(CROWD_BLURS) * blur_of(size)
    }

    /// The [`outer`](Self::outer) of this and others that do not crowd it, the highest at `next`.
    #[inline(always)]
    pub(crate) fn above(self, next: R) -> Self {
        // A long ray can stop beyond an edge by far more than the blur there.
        Self { alone: self.blur.mul_add(R::of(CROWD_BLURS), self.distance) < -next, ..self }
    }

    /// Takes note of a rival whose distance differs by `gap`.
    #[inline(always)]
    pub(crate) fn beside(self, rival: Self, gap: R) -> Self {
        let blur = self.blur.max(rival.blur);
        let crowded = gap.abs() <= blur * R::of(CROWD_BLURS);
        Self { blur: if crowded { blur } else { self.blur }, alone: self.alone & !crowded, ..self }
    }

    /// The face of what lies under both.
    #[inline(always)]
    pub(crate) fn outer(self, other: Self) -> Self {
        let gap = self.distance - other.distance;
        let (outer, inner) = if gap >= R::ZERO { (self, other) } else { (other, self) };
        let face = outer.beside(inner, gap);
        Face { alone: face.alone & face.above(inner.distance).alone, ..face }
    }
}

/// A point in a primitive's frame.
#[derive(Clone, Copy)]
pub struct Point<R: Real> {
    pub at: Vector3<R>,
    /// For each coordinate, the sum of the magnitudes of the terms that made it.
    pub sizes: Vector3<R>,
}

impl<R: Real> Point<R> {
    #[inline(always)]
    pub fn new(at: Vector3<R>) -> Self {
        Self { at, sizes: magnitudes(at) }
    }

    /// No face here has the blur of a greater size.
    #[inline(always)]
    pub fn size(&self) -> R {
        self.sizes.x + self.sizes.y + self.sizes.z
    }

    /// The same point, measured from `centre`.
    #[inline(always)]
    pub fn about(&self, centre: Vector3<R>) -> Self {
        Self { at: self.at - centre, sizes: self.sizes + magnitudes(centre) }
    }

    #[inline(always)]
    pub fn face(&self, distance: R, normal: Vector3<R>) -> Face<R> {
        Face { distance, normal, blur: blur_of(dot(magnitudes(normal), self.sizes)), alone: true }
    }

    /// The nearer face of the slab in which one coordinate lies from `low` to `high`.
    #[inline(always)]
    pub fn slab(&self, axis: usize, low: R, high: R) -> Face<R> {
        let (below, above) = (low - self.at[axis], self.at[axis] - high);
        let mut normal = Vector3::new(R::ZERO, R::ZERO, R::ZERO);
        normal[axis] = if below > above { -R::ONE } else { R::ONE };
        Face { distance: below.max(above), normal, blur: blur_of(self.sizes[axis]), alone: true }
    }

    /// The face where a quadratic function is zero, from its value and gradient here. Along no
    /// line does half its second derivative, taken towards zero, exceed `bend`.
    #[inline(always)]
    pub fn level(&self, value: R, gradient: Vector3<R>, bend: R) -> Face<R> {
        let squared = dot(gradient, gradient);
        let slope = squared.moderate_sqrt();
        let steepest = (R::of(4.0) * bend).mul_add(value.abs(), squared).moderate_sqrt();
        let distance = R::TWO * value * (slope + steepest).moderate_recip();
        let level = squared < R::of(1e-30);
        self.face(distance, if level { Vector3::x() } else { gradient * slope.moderate_recip() })
    }
}

#[inline(always)]
fn blur_of<R: Real>(size: R) -> R {
    size.mul_add(R::EPSILON * R::of(BLUR_EPSILONS), R::of(TOLERANCE))
}

#[inline(always)]
pub fn magnitudes<R: Real>(vector: Vector3<R>) -> Vector3<R> {
    Vector3::new(vector.x.abs(), vector.y.abs(), vector.z.abs())
}
