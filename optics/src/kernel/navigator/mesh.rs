//! Takes photons through meshes.

use navray_core::Real;
use navray_core::algebra::{Vector3, add_scaled, cast, dot};
use navray_navigation::{Navigator, Passage, Status};
use navray_solids::mesh::{AssemblyView, Face, Hit, Workspace};
use navray_solids::{MaterialId, NONE};

use super::{Navigable, Place};
use crate::kernel::photon::boundary::{Boundary, Side};
use crate::kernel::photon::flag::Flag;
use crate::kernel::photon::flight::Flight;
use crate::kernel::photon::location::VolumeOrMaterial;
use crate::kernel::photon::state::Photon;

/// The navigator for mesh scenes. As in Chroma, a photon's material is the one on its side of the
/// triangle ahead, and with none ahead it is lost. Its volume is its material.
struct MeshNavigator<'a, 'work, R: Real> {
    meshes: AssemblyView<'a>,
    workspace: &'work mut Workspace,
    start: Vector3<f64>,
    hit: Hit,
    /// The longest step that surely ends short of the triangle.
    free_path: R,
    boundary: Boundary<R>,
}

impl<'a, 'work, R: Real> MeshNavigator<'a, 'work, R> {
    /// A navigator for one photon after another.
    #[inline(always)]
    pub fn new(meshes: AssemblyView<'a>, workspace: &'work mut Workspace) -> Self {
        let (start, boundary) = (Vector3::zeros(), nowhere());
        Self { meshes, workspace, start, hit: Hit::MISS, free_path: R::ZERO, boundary }
    }
}

#[inline(always)]
fn nowhere<R: Real>() -> Boundary<R> {
    Boundary::between(NONE, NONE, Vector3::zeros())
}

impl<R: Real> Navigator<R, Photon<R>> for MeshNavigator<'_, '_, R> {
    #[inline(always)]
    fn start(&mut self, _photon: &mut Photon<R>, _portals: bool) -> Option<Passage> {
        None
    }

    #[inline(always)]
    fn prepare(&mut self, photon: &mut Photon<R>) -> R {
        // Set on every path, so that they hold no registers from one step to the next.
        (self.boundary, self.free_path, self.start) = (nowhere(), R::ZERO, photon.position);
        self.hit = self.meshes.first_hit(self.workspace, photon.position, photon.direction);
        if self.hit.is_miss() {
            (photon.volume, photon.material) = (VolumeOrMaterial::NONE, MaterialId::NONE);
            photon.end(Flag::Missed, Status::LeftWorld);
            return R::ZERO;
        }
        let face = self.meshes.face(self.hit);
        photon.material = MaterialId(face.near);
        photon.volume = VolumeOrMaterial::of_material(photon.material);
        let free_path = self.meshes.free_path(self.hit, photon.direction, face.clearance);
        self.free_path = R::of(free_path) * (R::ONE - R::EPSILON);
        R::TWO.mul_add(self.free_path, R::ONE)
    }

    #[inline(always)]
    fn next_stop(&mut self, flight: &Flight<R>) -> R {
        flight.stop_at(self.free_path)
    }

    #[inline(always)]
    fn arrive(&mut self, photon: &mut Photon<R>, _distance: R, reached: bool) -> Option<Passage> {
        if !(reached && photon.is_alive()) || photon.has_retreated() {
            return None;
        }
        let (face, hit_point) = (
            self.meshes.face(self.hit),
            self.meshes.hit_point(self.hit, self.start, photon.direction),
        );
        photon.position = hit_point.point;
        // Actors tell the sides apart by the sign of this cosine, so rounding must not decide it.
        let normal = cast(hit_point.normal);
        let lacking = R::of(16.0) * R::EPSILON - dot(normal, photon.direction);
        let Face { near, far, .. } = face;
        let offset = R::of(face.clearance);
        self.boundary = Boundary {
            normal: add_scaled(normal, lacking.max(R::ZERO), photon.direction),
            near: Side { volume: near, material: near, offset: -offset },
            far: Side { volume: far, material: far, offset },
            surface: face.surface,
            sensor: face.sensor,
            index: face.kind,
            entering: self.hit.entering,
            upper_half: hit_point.upper_half,
        };
        Some(Passage::Hit)
    }

    #[inline(always)]
    fn surface(&self) -> Boundary<R> {
        self.boundary
    }
}

impl<R: Real> Navigable<R> for AssemblyView<'_> {
    type Workspace = Workspace;

    #[inline(always)]
    fn navigator(self, workspace: &mut Workspace) -> impl Navigator<R, Photon<R>> {
        MeshNavigator::new(self, workspace)
    }

    #[inline(always)]
    fn place(self, point: Vector3<f64>) -> Place {
        // Along no axis or diagonal, where the gaps and the faces of a design tend to line up.
        let direction = Vector3::new(0.36_f32, 0.48, 0.8);
        let hit = self.first_hit(&mut Workspace::new(), point, direction);
        if hit.is_miss() {
            return Place::NOWHERE;
        }
        let material = self.face(hit).near;
        Place { volume: material, material }
    }
}
