//! Which side of a solid a point is on, and which face is next to it.

use navray_core::Real;
use navray_core::algebra::{Vector3, dot};
use navray_geometry::flat::NONE;

use super::flat::{self, Cuboid, Guard};
use super::helicoid::Helicoid;
use super::mesh::Mesh;
use super::program::{Hold, Op, Query, flag, kind};
use super::quadric::Quadric;
use super::torus::Torus;
use super::twisted::Twisted;
use super::{SolidRef, Solids};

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
        // A long ray can stop beyond an edge by far more than the blur there.
        let clear = face.blur.mul_add(R::of(CROWD_BLURS), face.distance) < -inner.distance;
        Face { alone: face.alone & clear, ..face }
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

/// Looks among the primitives for the face whose distance is most like `target`.
struct Search<R: Real> {
    point: Vector3<R>,
    target: R,
    best: Face<R>,
}

impl<R: Real> Search<R> {
    #[inline(always)]
    fn new(point: Vector3<R>, target: R) -> Self {
        let best = Face { distance: R::INFINITY, normal: Vector3::z(), blur: R::ZERO, alone: true };
        Self { point, target, best }
    }

    #[inline(always)]
    fn miss(&self, face: Face<R>) -> R {
        (face.distance - self.target).abs()
    }

    #[inline(always)]
    fn consider(&mut self, face: Face<R>) {
        let best = self.best;
        let gap = self.miss(face) - self.miss(best);
        let (winner, rival) = if gap < R::ZERO { (face, best) } else { (best, face) };
        // Parts may share a face, which is then no rival to itself.
        let same = (face.distance == best.distance) & (face.normal.x == best.normal.x);
        let same = same & (face.normal.y == best.normal.y) & (face.normal.z == best.normal.z);
        self.best = winner.beside(rival, if same & rival.alone { R::INFINITY } else { gap });
    }
}

impl<R: Real> Query<R> for Search<R> {
    #[inline(always)]
    fn visit<const RARE: bool>(&mut self, solids: &Solids<'_, R>, op: &Op<R>) -> Option<Hold<R>> {
        let mut point = Point { at: self.point, sizes: magnitudes(self.point) };
        if op.frame != NONE {
            point = solids.frames.at(op.frame).point_to_local(self.point);
        }
        let mut face = match op.kind() {
            kind::QUADRIC => op.shape::<Quadric<R>>().face(&point, op.has(flag::CONE)),
            kind::BOX | kind::GUARD => op.shape::<Cuboid<R>>().face(&point),
            kind::TORUS if RARE => op.shape::<Torus<R>>().face(&point),
            kind::TWISTED if RARE => op.shape::<Twisted<R>>().face(&point),
            kind::HELICOID if RARE => op.shape::<Helicoid<R>>().face(&point),
            kind::MESH if RARE => Mesh::of(solids, op).face(&point, op.shape()),
            _ => flat::face(solids.planes, op.first..op.first + op.count, &point),
        };
        if op.kind() == kind::GUARD {
            if face.distance <= R::ZERO {
                return None;
            }
            face.distance += op.shape::<Guard<R>>().margin;
        }
        if op.frame != NONE {
            face = solids.frames.at(op.frame).face_to_global(face);
        }
        if op.has(flag::NEGATE) {
            (face.distance, face.normal) = (-face.distance, -face.normal);
        }
        self.consider(face);
        Some(Hold::exactly(-face.distance))
    }
}

impl<R: Real> Solids<'_, R> {
    /// The face that decides which side of the solid `point` is on.
    #[inline(always)]
    pub fn nearest<const RARE: bool>(&self, solid: SolidRef, point: Vector3<R>) -> Face<R> {
        // On the surface the closest face of any primitive decides. Elsewhere that one may be
        // hidden, and a second pass looks for the right one: cheaper than a stack of faces.
        let (mut target, mut again) = (R::ZERO, true);
        loop {
            let mut search = Search::new(point, target);
            target = -self.run::<RARE>(solid, &mut search).signed;
            if search.best.distance == target || !again {
                return Face { alone: search.best.alone & again, ..search.best };
            }
            again = false;
        }
    }

    /// The `distance` of [`nearest`](Self::nearest) alone, at less cost.
    #[inline(always)]
    pub fn signed_distance<const RARE: bool>(&self, solid: SolidRef, point: Vector3<R>) -> R {
        -self.run::<RARE>(solid, &mut Search::new(point, R::ZERO)).signed
    }
}
