//! Tessellated solids. A point is inside if a ray from it leaves more often than it enters.

use navray_core::algebra::{Vector3, add_scaled, cross, dot, norm_l1};
use navray_core::{Real, Record, View};

use super::Solids;
use super::point::{Face, Point};
use super::program::{Containment, Op};
use super::ray::Ray;
use crate::kernel::bvh::node::Node;
use crate::kernel::bvh::stack::Stack;
use crate::kernel::bvh::walk::{PointWalk, RayWalk};
use crate::kernel::triangle;

/// Rounding may move a hit far along a ray whose cosine to the facet's normal is below this.
const GRAZING: f64 = 0.02;
/// It moves any other hit by fewer epsilons of the coordinates than this.
pub const WINDOW_EPSILONS: f64 = 2048.0;

/// A triangle and its outward unit normal.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Record)]
pub struct Facet<R: Real> {
    pub corners: [Vector3<R>; 3],
    pub normal: Vector3<R>,
}

/// The lengths that go with one mesh.
#[repr(C)]
#[derive(Clone, Copy, Debug, Record)]
pub struct MeshScale<R: Real> {
    /// The largest magnitude of any coordinate.
    pub reach: R,
    /// Facets that are further than this from a point are not looked for.
    pub sight: R,
    /// The share of the coordinates within which two hits on a ray may have swapped. It is infinite
    /// for a mesh of several shells: they may overlap, so that a first hit tells nothing.
    pub window: R,
}

/// One mesh's tree and facets.
pub struct Mesh<'a, R: Real> {
    nodes: View<'a, Node>,
    facets: View<'a, Facet<R>>,
    root: u32,
    first_facet: u32,
}

impl<R: Real> Facet<R> {
    #[inline(always)]
    fn distance(&self, point: Vector3<R>) -> R {
        let (mut over, mut squared) = (true, R::INFINITY);
        for side in 0..3 {
            let corner = self.corners[side];
            let (edge, offset) = (self.corners[(side + 1) % 3] - corner, point - corner);
            over &= dot(cross(edge, offset), self.normal) > R::ZERO;
            let share =
                (dot(offset, edge) * dot(edge, edge).moderate_recip()).clamp(R::ZERO, R::ONE);
            let miss = add_scaled(offset, -share, edge);
            squared = squared.min(dot(miss, miss));
        }
        if over { dot(self.normal, point - self.corners[0]).abs() } else { squared.moderate_sqrt() }
    }
}

impl<'a, R: Real> Mesh<'a, R> {
    #[inline(always)]
    pub(crate) fn of(solids: &Solids<'a, R>, op: &Op<R>) -> Self {
        Self { nodes: solids.nodes, facets: solids.facets, root: op.count, first_facet: op.first }
    }

    /// The first hit tells the ray's state, unless rounding may have swapped it with another, as at
    /// a grazed edge. Then all hits are counted.
    #[inline(always)]
    pub(crate) fn containment(&self, ray: &Ray<R>, scale: MeshScale<R>) -> Containment<R> {
        let (test, length) =
            (triangle::Ray::new(ray.origin, ray.direction), norm_l1(ray.direction));
        let mut window =
            scale.window * (scale.reach + norm_l1(ray.origin)) * length.moderate_recip();
        let mut stack = Stack::default();
        loop {
            let mut walk = RayWalk::new(self.root, ray.origin, ray.direction);
            let mut first = triangle::Hit { distance: R::INFINITY, entering: true };
            let (mut winding, mut behind, mut second, mut grazes) =
                (0, -R::INFINITY, R::INFINITY, false);
            loop {
                let leaf = walk.next(self.nodes, &mut stack, first.distance + window);
                if leaf.count == 0 {
                    break;
                }
                for index in leaf.first..leaf.first + leaf.count {
                    let facet = self.facets.at(self.first_facet + index);
                    let hit = test.hit(facet.corners);
                    if hit.distance == R::INFINITY {
                        continue;
                    }
                    grazes |= dot(facet.normal, ray.direction).abs() < R::of(GRAZING) * length;
                    if hit.distance > ray.now {
                        winding += if hit.entering { -1 } else { 1 };
                        second = second.min(hit.distance.max(first.distance));
                        first = if hit.distance < first.distance { hit } else { first };
                    } else {
                        behind = behind.max(hit.distance);
                    }
                }
            }
            let first_winding = i32::from(!first.entering);
            if window < R::INFINITY && first.distance < R::INFINITY {
                if grazes || (second - first.distance).min(first.distance - behind) < window {
                    window = R::INFINITY;
                    continue;
                }
                winding = first_winding;
            }
            let signed = if winding > 0 { first.distance } else { -first.distance };
            return Containment { signed, exact: winding == first_winding };
        }
    }

    #[inline(always)]
    pub(crate) fn face(&self, point: &Point<R>, scale: MeshScale<R>) -> Face<R> {
        // The triangle test mixes all coordinates of corners that may lie right across the mesh.
        let size = point.size() + R::TWO * scale.reach;
        let even = Point { at: point.at, sizes: Vector3::new(size, size, size) };
        let mut best = even.face(scale.sight, Vector3::z());
        let mut walk = PointWalk::new(self.root, point.at, scale.sight);
        loop {
            let leaf = walk.next(self.nodes);
            if leaf.count == 0 {
                break;
            }
            for index in leaf.first..leaf.first + leaf.count {
                let facet = self.facets.at(self.first_facet + index);
                let face =
                    Face { distance: facet.distance(point.at), normal: facet.normal, ..best };
                let gap = face.distance - best.distance;
                let (winner, rival) =
                    if gap < R::ZERO { (Face { alone: true, ..face }, best) } else { (best, face) };
                best = winner.beside(rival, gap);
            }
        }
        let ray = Ray::new(point.at, best.normal, R::INFINITY);
        Face { distance: best.distance.copysign(-self.containment(&ray, scale).signed), ..best }
    }
}
