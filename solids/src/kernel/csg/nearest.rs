//! Which side of a solid a point is on, and which face is next to it.

use navray_core::Real;
use navray_core::algebra::Vector3;
use navray_geometry::flat::NONE;

use super::flat::{self, Cuboid, Guard};
use super::helicoid::Helicoid;
use super::mesh::Mesh;
use super::point::{Face, Point};
use super::profile::Profile;
use super::program::{Containment, Op, Query, flag, kind};
use super::quadric::Quadric;
use super::torus::Torus;
use super::twisted::Twisted;
use super::{SolidRef, Solids, called};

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
    fn visit<const RARE: bool>(
        &mut self,
        solids: &Solids<'_, R>,
        op: &Op<R>,
    ) -> Option<Containment<R>> {
        let mut point = Point::new(self.point);
        if op.frame != NONE {
            point = solids.frames.at(op.frame).point_to_local(self.point);
        }
        let mut face = match op.kind() {
            kind::QUADRIC => op.shape::<Quadric<R>>().face(&point, op.has(flag::CONE)),
            kind::BOX | kind::GUARD => op.shape::<Cuboid<R>>().face(&point).0,
            kind::PROFILE if RARE => Profile::of(solids, op).face(&point),
            kind::TORUS | kind::TWISTED | kind::HELICOID | kind::MESH if RARE => {
                let (mesh, op) = (Mesh::of(solids, op), *op);
                called(
                    #[inline(always)]
                    move || match op.kind() {
                        kind::TORUS => op.shape::<Torus<R>>().face(&point),
                        kind::TWISTED => op.shape::<Twisted<R>>().face(&point),
                        kind::HELICOID => op.shape::<Helicoid<R>>().face(&point),
                        _ => mesh.face(&point, op.shape()),
                    },
                )
            }
            _ => flat::face(solids.planes, op.first..op.first + op.count, &point).0,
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
        Some(Containment::exactly(-face.distance))
    }
}

impl<R: Real> Solids<'_, R> {
    /// The face that decides which side of the solid `point` is on.
    #[inline(always)]
    pub fn nearest<const RARE: bool>(&self, solid: SolidRef, point: Vector3<R>) -> Face<R> {
        self.nearest_within::<RARE>(solid, point, R::INFINITY)
    }

    /// The same, but of a face that is further than `sight`, only the distance need be right.
    #[inline(always)]
    pub(crate) fn nearest_within<const RARE: bool>(
        &self,
        solid: SolidRef,
        point: Vector3<R>,
        sight: R,
    ) -> Face<R> {
        // On the surface the closest face of any primitive decides. Elsewhere that one may be
        // hidden, and a second pass looks for the right one: cheaper than a stack of faces.
        let (mut target, mut again) = (R::ZERO, true);
        loop {
            let mut search = Search::new(point, target);
            target = -self.run::<RARE>(solid, &mut search).signed;
            if search.best.distance == target || !again {
                return Face { alone: search.best.alone & again, ..search.best };
            }
            if target.abs() > sight {
                return Face { distance: target, alone: false, ..search.best };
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
