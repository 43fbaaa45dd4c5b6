//! The first triangle on a ray, and what the ray finds there.

use navray_core::Real;
use navray_core::algebra::{Vector3, add_scaled, cast, cross, dot, norm_l1};
use navray_geometry::flat::NONE;

use super::AssemblyView;
use super::records::{InstanceRecord, Sides};
use super::search::{Candidate, Search, Workspace};
use crate::kernel::triangle::Ray;

/// A hit point keeps this many clearances from its triangle's edges, so that a point one clearance
/// above it is clear of a neighbour that folds back to within a milliradian.
const EDGE_CLEARANCES: f64 = 4096.0;
/// A step that ends in the bulk keeps this many clearances from the plane of the triangle ahead.
/// It is below 1, since a ray may start one clearance from that plane.
const SKIM_CLEARANCES: f64 = 1.0 / 16.0;
/// Hits that are fewer clearances apart are at one place.
const TWIN_CLEARANCES: f64 = 64.0;
/// A ray that grazes an edge or a corner is traced again with this added to its direction. That is
/// a million times `f64`'s rounding, and far within the search's slack.
const TILT: [f64; 3] = [1.3e-10, -2.3e-10, 1.7e-10];

/// The first triangle on a ray.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    /// In units of the direction's length: above 0, and infinite if there is no triangle.
    pub distance: f64,
    /// The copy of a mesh that it belongs to.
    pub instance: u32,
    /// Whether the ray comes from its outer side.
    pub entering: bool,
    triangle: u32,
    /// A triangle of another instance at the same place.
    twin: Spot,
}

/// One side of a triangle of one instance.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Spot {
    instance: u32,
    triangle: u32,
    entering: bool,
}

impl Spot {
    const NONE: Self = Self { instance: NONE, triangle: NONE, entering: false };
}

impl Hit {
    /// No triangle.
    pub const MISS: Self = Self {
        distance: f64::INFINITY,
        instance: NONE,
        entering: false,
        triangle: NONE,
        twin: Spot::NONE,
    };

    /// Whether there is no triangle.
    #[inline(always)]
    pub fn is_miss(&self) -> bool {
        self.instance == NONE
    }

    /// Keeps the nearer of this and `other`, and notes if they are at one place. Returns whether
    /// the ray both enters and leaves one instance there, in an order that rounding may have set.
    #[inline(always)]
    fn weigh(&mut self, other: Self, clearance: f64) -> bool {
        let gap = (other.distance - self.distance).abs();
        let are_together =
            gap < TWIN_CLEARANCES * Real::mul_add(other.distance, f64::EPSILON, clearance);
        let are_twins = are_together && other.instance != self.instance;
        let grazes = are_together && !are_twins && other.entering != self.entering;
        if other.distance < self.distance {
            *self = Self { twin: if are_twins { self.spot() } else { Spot::NONE }, ..other };
        } else if are_twins {
            self.twin = other.spot();
        }
        grazes
    }

    #[inline(always)]
    fn spot(self) -> Spot {
        Spot { instance: self.instance, triangle: self.triangle, entering: self.entering }
    }
}

/// What a ray finds at a triangle.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Face {
    /// The material that the ray comes from.
    pub near: u32,
    /// The material beyond.
    pub far: u32,
    /// The optical surface, or [`NONE`].
    pub surface: u32,
    /// The number of the triangle's [`Sides`] among the assembly's, below 2^15.
    pub kind: u32,
    /// The sensor that it belongs to, or [`NONE`].
    pub sensor: u32,
    /// This far from it, in mm, a point's side is safe from rounding: 2^-44 of its coordinates.
    pub clearance: f64,
}

impl Face {
    /// Two faces at one place as one, without the material between them. A ray meets the first
    /// surface that either has.
    #[inline(always)]
    fn then(self, next: Self) -> Self {
        let coated = if self.surface == NONE { next } else { self };
        let clearance = 2.0 * TWIN_CLEARANCES * Real::max(self.clearance, next.clearance);
        Self { near: self.near, far: next.far, clearance, ..coated }
    }
}

/// Where a ray meets a triangle.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct HitPoint {
    /// In its plane and just clear of its edges, in mm. One [`Face::clearance`] along the normal
    /// from here is beyond the triangle, and one against it is on the ray's side.
    pub point: Vector3<f64>,
    /// The unit normal, which points to the far side.
    pub normal: Vector3<f64>,
    /// Whether the point has z ≥ 0 in the mesh's own frame.
    pub upper_half: bool,
}

impl AssemblyView<'_> {
    /// The first triangle ahead of `origin`. The direction's length must be near 1.
    #[inline(always)]
    pub fn first_hit<R: Real>(
        &self,
        workspace: &mut Workspace,
        origin: Vector3<f64>,
        direction: Vector3<R>,
    ) -> Hit {
        let (mut search, mut first) = (Search::new(self.root, origin, cast(direction)), Hit::MISS);
        let mut is_tilted = false;
        // A second round is rare: it takes a dozen triangles at one place, or a graze.
        while !search.has_ended() {
            let found = search.gather(self, workspace);
            let tilt = if is_tilted { Vector3::from(TILT) } else { Vector3::zeros() };
            let (ray, mut grazes) = (Ray::new(origin, cast(direction) + tilt), false);
            for &candidate in &workspace.candidates[..found] {
                let (hit, clearance) = self.test(&ray, candidate);
                if hit.distance > 0.0 {
                    grazes |= first.weigh(hit, clearance);
                }
            }
            search.limit = Real::min(first.distance as f32 * (1.0 + f32::EPSILON), search.limit);
            if grazes && !is_tilted {
                (first, is_tilted) = (Hit::MISS, true);
                search.restart(self.root);
            }
        }
        first
    }

    /// What the ray finds at a hit. Where two instances touch, it goes from the one's material
    /// straight to the other's. Panics for a miss.
    #[inline(always)]
    pub fn face(&self, hit: Hit) -> Face {
        let face = self.lone_face(hit.spot());
        if hit.twin.instance == NONE {
            return face;
        }
        // Rounding cannot order them, but their materials can. If not, a ray leaves before it enters.
        let twin = self.lone_face(hit.twin);
        let (leads, follows) = (face.far == twin.near, twin.far == face.near);
        let is_first = if leads == follows { !hit.entering } else { leads };
        if is_first { face.then(twin) } else { twin.then(face) }
    }

    #[inline(always)]
    fn lone_face(&self, Spot { instance, triangle, entering }: Spot) -> Face {
        let (InstanceRecord { sensor, clearance, .. }, kind) =
            (self.instances.at(instance), self.triangles.at(triangle).kind);
        let Sides { inner, outer, surface } = self.kinds.at(kind);
        let (near, far) = if entering { (outer, inner) } else { (inner, outer) };
        Face { near, far, surface, kind, sensor: sensor.0, clearance }
    }

    /// How far the ray that gave `hit` can go, in mm, and surely stay on its side of the triangle.
    /// `clearance` is the [`Face`]'s. Panics for a miss.
    #[inline(always)]
    pub fn free_path<R: Real>(&self, hit: Hit, direction: Vector3<R>, clearance: f64) -> f64 {
        let (instance, own) = (self.instances.at(hit.instance), self.own_corners(hit.triangle));
        let (_, first, second) = instance.place_edges(own);
        let area = cross(first, second);
        // A ray that skims the plane is within rounding of it long before it gets there.
        let (approach, skim) = (dot(area, cast(direction)).abs(), SKIM_CLEARANCES * norm_l1(area));
        let margin = if approach < skim { clearance * skim / approach } else { clearance };
        Real::max(hit.distance - margin, 0.0)
    }

    /// Where the ray that gave `hit` meets its triangle. Panics for a miss.
    #[inline(always)]
    pub fn hit_point<R: Real>(
        &self,
        hit: Hit,
        origin: Vector3<f64>,
        direction: Vector3<R>,
    ) -> HitPoint {
        let (instance, own) = (self.instances.at(hit.instance), self.own_corners(hit.triangle));
        let (corner, first, second) = instance.place_edges(own);
        let area = cross(first, second);
        let inverse = dot(area, area).moderate_sqrt().moderate_recip();
        let normal = area * inverse;

        let on_ray = add_scaled(origin, hit.distance, cast(direction));
        let from_corner = on_ray - corner;
        let mut v = dot(cross(from_corner, second), normal) * inverse;
        let mut w = dot(cross(first, from_corner), normal) * inverse;
        let least =
            EDGE_CLEARANCES * instance.clearance * (norm_l1(first) + norm_l1(second)) * inverse;
        let (u, is_sliver) = (1.0 - v - w, !(least < 0.25));
        if Real::min(Real::min(u, v), w) < least {
            let (u, v_inside, w_inside) =
                (Real::max(u, least), Real::max(v, least), Real::max(w, least));
            let scale = (u + v_inside + w_inside).moderate_recip();
            (v, w) = (v_inside * scale, w_inside * scale);
        }
        let point = add_scaled(add_scaled(corner, v, first), w, second);
        let is_backward = hit.entering == (instance.mirrored == 0);
        let normal = if is_backward { -normal } else { normal };
        HitPoint {
            point: if is_sliver { on_ray } else { point },
            // A triangle that is narrower than the clearance has no normal to speak of.
            normal: if least < EDGE_CLEARANCES { normal } else { cast(direction) },
            upper_half: Real::mul_add(
                w,
                own[2].z - own[0].z,
                Real::mul_add(v, own[1].z - own[0].z, own[0].z),
            ) >= 0.0,
        }
    }

    /// Also gives the clearance. Corners are placed one by one, so that neighbours agree on them
    /// to the last bit.
    #[inline(always)]
    fn test(&self, ray: &Ray<f64>, Candidate { instance, triangle, .. }: Candidate) -> (Hit, f64) {
        let (frame, [a, b, c]) = (self.instances.at(instance), self.own_corners(triangle));
        let hit = ray.hit([frame.place(a), frame.place(b), frame.place(c)]);
        let entering = hit.entering == (frame.mirrored == 0);
        (
            Hit { distance: hit.distance, instance, entering, triangle, twin: Spot::NONE },
            frame.clearance,
        )
    }

    #[inline(always)]
    fn own_corners(&self, triangle: u32) -> [Vector3<f64>; 3] {
        let [a, b, c] = self.triangles.at(triangle).vertices;
        [self.vertices.at(a).point, self.vertices.at(b).point, self.vertices.at(c).point]
    }
}
