//! Where a ray enters or leaves a solid.

use navray_core::Real;
use navray_core::algebra::Vector3;
use navray_geometry::flat::NONE;

use super::flat::{self, Cuboid};
use super::helicoid::Helicoid;
use super::mesh::Mesh;
use super::profile::Profile;
use super::program::{Containment, Op, Query, flag, kind};
use super::quadric::Quadric;
use super::ray::Ray;
use super::torus::Torus;
use super::twisted::Twisted;
use super::{SolidRef, Solids, called};

impl<R: Real> Query<R> for Ray<R> {
    #[inline(always)]
    fn visit<const RARE: bool>(
        &mut self,
        solids: &Solids<'_, R>,
        op: &Op<R>,
    ) -> Option<Containment<R>> {
        let mut ray = Self { open: op.has(flag::NEGATE), ..*self };
        if op.frame != NONE {
            let frame = solids.frames.at(op.frame);
            let (origin, direction) =
                (frame.to_local(ray.origin), frame.vector_to_local(ray.direction));
            ray = Self { now: ray.now, open: ray.open, ..Self::new(origin, direction, ray.limit) };
        }
        let span = match op.kind() {
            kind::QUADRIC => op.shape::<Quadric<R>>().span(&ray),
            kind::BOX | kind::GUARD => op.shape::<Cuboid<R>>().span(&ray),
            kind::PROFILE if RARE => Profile::of(solids, op).span(&ray),
            kind::MESH if RARE => {
                let (mesh, scale) = (Mesh::of(solids, op), op.shape());
                let containment = called(
                    #[inline(always)]
                    move || mesh.containment(&ray, scale),
                );
                return Some(containment.negated_if(ray.open));
            }
            kind::TORUS | kind::TWISTED | kind::HELICOID if RARE => {
                let op = *op;
                called(
                    #[inline(always)]
                    move || match op.kind() {
                        kind::TORUS => op.shape::<Torus<R>>().span(&ray),
                        kind::TWISTED => op.shape::<Twisted<R>>().span(&ray),
                        _ => op.shape::<Helicoid<R>>().span(&ray),
                    },
                )
            }
            _ => flat::span(solids.planes, op.first..op.first + op.count, &ray),
        };
        let enters = (op.kind() == kind::GUARD) & span.outlasts(ray.now) & (span.near < ray.limit);
        if enters { None } else { Some(span.containment(ray.now).negated_if(ray.open)) }
    }
}

impl<R: Real> Solids<'_, R> {
    /// The least path length, 0 or more, just after which the ray's state differs from `inside`;
    /// infinity if there is none before `limit`.
    ///
    /// There is no tolerance along the ray. One that runs within a flat face counts as inside.
    #[inline(always)]
    pub fn distance<const RARE: bool>(
        &self,
        solid: SolidRef,
        origin: Vector3<R>,
        direction: Vector3<R>,
        inside: bool,
        limit: R,
    ) -> R {
        let mut ray = Ray::new(origin, direction, limit);
        loop {
            let containment = self.run::<RARE>(solid, &mut ray);
            let until = containment.negated_if(!inside).signed;
            // This also ends the walk of a ray that is not a number.
            if !(until > ray.now) {
                return ray.now;
            }
            if !(until < limit) {
                return R::INFINITY;
            }
            if containment.exact {
                return until;
            }
            ray.now = until;
        }
    }

    /// As [`distance`](Self::distance), for a solid that is a lone box.
    #[inline(always)]
    pub(crate) fn distance_to_box(
        &self,
        solid: SolidRef,
        [origin, direction]: [Vector3<R>; 2],
        inside: bool,
        limit: R,
    ) -> R {
        let ray = Ray::new(origin, direction, limit);
        let until = self.lone_box(solid).span(&ray).containment(R::ZERO).negated_if(!inside).signed;
        if until >= limit && until > R::ZERO { R::INFINITY } else { until.max(R::ZERO) }
    }

    #[inline(always)]
    pub(crate) fn lone_box(&self, solid: SolidRef) -> Cuboid<R> {
        self.ops.at(solid.first_op).shape()
    }
}
