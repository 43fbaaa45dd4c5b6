//! Bodies of revolution with many sections, in which a query finds its own few.
//!
//! A profile is the points with r ≤ f(z), where f is a chain of edges along which z never falls.
//! A complete binary tree of [`Band`]s lies over the chain: band 1 holds all edges, band k holds
//! bands 2k and 2k + 1, and the second half of the bands hold one edge each.

use navray_core::algebra::{Vector3, perp_squared};
use navray_core::{Real, Record, View};

use super::point::{Face, Point};
use super::program::Op;
use super::quadric::Quadric;
use super::ray::{Ray, Span};
use super::{Solids, grazing};

/// A ray is clear of a band if it keeps this many epsilons of its coordinates away.
const CLEAR_EPSILONS: f64 = 32.0;
/// A band is not opened for a point that is this share of its coordinates away, and further than
/// the band is wide. Its distance is then good enough, and the centre of a ball need not try all edges.
const FAR: f64 = 1e-2;
/// Of two edges whose common corner is nearest, the one that faces the point wins by this weight.
const FACING: f64 = 0.99;

/// The box in (r, z) around some edges. One that reaches no radius holds no face.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Record)]
pub struct Band<R: Real> {
    pub low_z: R,
    pub high_z: R,
    pub least_r: R,
    pub most_r: R,
}

/// A cone or a flat ring, measured from its narrow end, where rounding matters most.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Record)]
pub struct Edge<R: Real> {
    pub r: R,
    pub z: R,
    /// The unit vector in (r, z) from there to the other end.
    pub way: [R; 2],
    pub length: R,
    /// 1 if the body is to the left of that way, and -1 if to the right.
    pub side: R,
    /// Those of the cone's [`Quadric`], across the axis and along it.
    pub scales: [R; 2],
}

/// One profile's tree and edges.
pub struct Profile<'a, R: Real> {
    bands: View<'a, Band<R>>,
    edges: View<'a, Edge<R>>,
    /// Of its edges. It has twice as many bands, which begin at twice this index.
    first: u32,
    /// A power of two.
    count: u32,
}

impl<R: Real> Edge<R> {
    #[inline(always)]
    fn cone(&self) -> Quadric<R> {
        let ([across, along], zero) = (self.scales, R::ZERO);
        Quadric {
            centre: Vector3::new(zero, zero, self.z),
            scales: Vector3::new(across, across, along),
            waist: across * self.r,
            sign: -R::ONE,
            constant: zero,
            linear: zero,
            low_z: -R::INFINITY,
            high_z: R::INFINITY,
        }
    }

    /// How far a point is above its line, and along that.
    #[inline(always)]
    fn offsets(&self, r: R, z: R) -> [R; 2] {
        let ([way_r, way_z], r, z) = (self.way, r - self.r, z - self.z);
        [self.side * way_z.mul_add(r, -way_r * z), way_r.mul_add(r, way_z * z)]
    }
}

/// The band that follows `band` and all that it holds, or 1 after the last.
#[inline(always)]
fn after(band: u32) -> u32 {
    (band + 1) >> (band + 1).trailing_zeros()
}

/// The band that is as far from the other end of its level, if the chain is read `downwards`.
#[inline(always)]
fn mirrored(band: u32, downwards: bool) -> u32 {
    if downwards { band ^ (u32::MAX >> 1 >> band.leading_zeros()) } else { band }
}

impl<'a, R: Real> Profile<'a, R> {
    #[inline(always)]
    pub(crate) fn of(solids: &Solids<'a, R>, op: &Op<R>) -> Self {
        Self { bands: solids.bands, edges: solids.edges, first: op.first, count: op.count }
    }

    #[inline(always)]
    fn band(&self, band: u32) -> Band<R> {
        self.bands.at(2 * self.first + band)
    }

    #[inline(always)]
    fn edge(&self, band: u32) -> Edge<R> {
        self.edges.at(self.first + band - self.count)
    }

    /// The band of the edge that spans a height, or else of one at the nearer end.
    #[inline(always)]
    fn section_at(&self, z: R) -> u32 {
        let mut band = 1;
        while band < self.count {
            band = 2 * band + u32::from(z >= self.band(2 * band).high_z);
        }
        band
    }

    /// How far a point is beyond the body's radius at its own height.
    #[inline(always)]
    fn excess(&self, section: u32, r: R, z: R) -> R {
        let (band, edge) = (self.band(section), self.edge(section));
        let is_spanned = (band.low_z <= z) & (z < band.high_z);
        let excess = edge.offsets(r, z)[0] * edge.way[1].abs().moderate_recip();
        if is_spanned { excess } else { R::INFINITY }
    }

    /// The height by which a level ray picks its section. Within a flat ring, that is the wider
    /// section, or the narrower if the ray is `open`.
    #[inline(always)]
    fn level_of(&self, ray: &Ray<R>) -> R {
        let rounding = R::TWO * Ray::rounding(ray.origin.z.abs());
        let (mut level, mut least) = (ray.origin.z, R::INFINITY);
        for side in 0..2 {
            let z = ray.origin.z + if side == 0 { -rounding } else { rounding };
            let excess = self.excess(self.section_at(z), R::ZERO, z);
            let rank = if ray.open { -excess } else { excess };
            if rank <= least {
                (level, least) = (z, rank);
            }
        }
        level
    }

    /// The first stretch inside that is not over. Only the end of it that comes next is sure.
    ///
    /// Neighbouring bands agree to the last bit on where the ray passes from one to the other, so it
    /// cannot slip between two cones, nor take their seam for a face.
    #[inline(always)]
    pub(crate) fn span(&self, ray: &Ray<R>) -> Span<R> {
        let (origin, direction, huge) = (ray.origin, ray.direction, R::of(1e30));
        let (level, inverse) = if direction.z.abs() > grazing() {
            (origin.z, ray.inverse.z)
        } else {
            (self.level_of(ray), huge)
        };
        let (downwards, end) = (inverse < R::ZERO, ray.limit.min(huge));
        let closest = -origin.x.mul_add(direction.x, origin.y * direction.y)
            * perp_squared(direction).moderate_recip();
        let size = origin.x.abs() + origin.y.abs();

        let mut inside = Span::<R>::all_if(false);
        let mut next = 1;
        loop {
            let index = mirrored(next, downwards);
            let band = self.band(index);
            let ends = [(band.low_z - level) * inverse, (band.high_z - level) * inverse];
            let slab = Span { near: ends[0].min(ends[1]), far: ends[0].max(ends[1]) };
            let has_entered = inside.far > ray.now;
            if (slab.near >= end) | has_entered & (slab.near > inside.far) {
                break;
            }
            if slab.outlasts(ray.now) {
                let (from, to) = (slab.near.max(ray.now), slab.far.min(end));
                let [first, last, least] = [
                    squared_radius(ray, from),
                    squared_radius(ray, to),
                    squared_radius(ray, closest.clamp(from, to)),
                ];
                let margin =
                    (R::of(CLEAR_EPSILONS) * R::EPSILON).mul_add(size + band.most_r, R::of(1e-8));
                let (within, without) =
                    ((band.least_r - margin).max(R::ZERO), band.most_r + margin);
                let mut part = Span::all_if(false);
                if first.max(last) < within * within {
                    part = slab;
                } else if (least <= without * without) & (band.most_r > R::ZERO) {
                    if next < self.count {
                        next *= 2;
                        continue;
                    }
                    part = self.edge(index).cone().span_within(ray, slab);
                }
                if part.outlasts(ray.now) {
                    if has_entered & (part.near > inside.far) {
                        break;
                    }
                    inside =
                        Span { near: if has_entered { inside.near } else { part.near }, ..part };
                    if inside.near > ray.now {
                        break;
                    }
                }
            }
            next = after(next);
            if next == 1 {
                break;
            }
        }
        inside
    }

    /// Searches up and down the chain from the point's own section, until the heights alone are too
    /// far apart.
    #[inline(always)]
    pub(crate) fn face(&self, point: &Point<R>) -> Face<R> {
        let (r, z) = (perp_squared(point.at).moderate_sqrt(), point.at.z);
        let inverse = r.moderate_recip();
        let x = if r > R::of(1e-14) { point.at.x * inverse } else { R::ONE };
        let outwards = [x, if r > R::of(1e-14) { point.at.y * inverse } else { R::ZERO }];
        let (section, size) = (
            self.section_at(z),
            point.size() + self.band(1).high_z.abs().max(self.band(1).low_z.abs()),
        );
        let (crowd, far) = (Face::crowd_at(R::TWO * size), R::of(FAR) * size);

        let mut best = point.face(R::INFINITY, Vector3::z());
        let (mut best_rank, mut rival) = (R::INFINITY, best);
        let (mut next, mut downwards, mut sight) = (section, false, R::INFINITY);
        loop {
            let index = mirrored(next, downwards);
            let band = self.band(index);
            let apart_z = (band.low_z - z).max(z - band.high_z).max(R::ZERO);
            let apart_r = (band.least_r - r).max(r - band.most_r).max(R::ZERO);
            let apart = apart_r.mul_add(apart_r, apart_z * apart_z);
            if (apart <= sight * sight) & (band.most_r > R::ZERO) {
                let width = (band.high_z - band.low_z).max(band.most_r - band.least_r).max(far);
                if (next < self.count) & (apart < width * width) {
                    next *= 2;
                    continue;
                }
                let is_edge = next >= self.count;
                let edge = self.edge(index << (index.leading_zeros() - self.count.leading_zeros()));
                let [height, along] = edge.offsets(r, z);
                let beyond = (-along).max(along - edge.length).max(R::ZERO);
                let squared = if is_edge { height.mul_add(height, beyond * beyond) } else { apart };
                let rank =
                    squared - if is_edge { R::of(1.0 - FACING) * height * height } else { R::ZERO };
                let (across, up) = (edge.side * edge.way[1], -edge.side * edge.way[0]);
                let normal = Vector3::new(across * outwards[0], across * outwards[1], up);
                let centre = Vector3::new(R::ZERO, R::ZERO, edge.z);
                let face = point.about(centre).face(squared.moderate_sqrt(), normal);
                let (winner, loser) = if rank < best_rank { (face, best) } else { (best, face) };
                (best, best_rank) = (winner, rank.min(best_rank));
                rival = if loser.distance < rival.distance { loser } else { rival };
                sight = best.distance + crowd;
            }
            next = if apart_z > sight { 1 } else { after(next) };
            if (next == 1) & !downwards {
                (next, downwards) = (after(mirrored(section, true)), true);
            }
            if next == 1 {
                break;
            }
        }
        let face = best.beside(rival, (rival.distance - best.distance).max(R::ZERO));
        let distance = best.distance.min(rival.distance);
        Face {
            distance: if self.excess(section, r, z) < R::ZERO { -distance } else { distance },
            ..face
        }
    }
}

#[inline(always)]
fn squared_radius<R: Real>(ray: &Ray<R>, length: R) -> R {
    let x = length.mul_add(ray.direction.x, ray.origin.x);
    let y = length.mul_add(ray.direction.y, ray.origin.y);
    x.mul_add(x, y * y)
}
