//! Straight lines through a geometry, with no physics.

use navray_core::algebra::{Vector3, cast, norm, unit};
use navray_core::{DeviceCopy, Kernel, Random, Real, Record, View, ViewMut};
use navray_navigation::{Actor, Status, propagate};
use navray_solids::mesh::AssemblyView;
use navray_solids::tree::WorldView;

use super::Navigable;
use crate::kernel::photon::boundary::Boundary;
use crate::kernel::photon::flag::Flag;
use crate::kernel::photon::opticks::OpticksPhoton;
use crate::kernel::photon::state::Photon;
use crate::kernel::photon::stepper::Straight;

kernels! {
    rays_in_world<R> = ScanRays<'_, R, WorldView<'_, R>>;
    rays_in_scene<R> = ScanRays<'_, R, AssemblyView<'_>>;
}

/// Shorter segments of a ray, in mm, are rounding in the geometry's file, and join the next one.
const SHORTEST: f64 = 1e-7;

/// The part of a ray that is in one volume.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Record)]
pub struct Segment<R: Real> {
    /// From the ray's start to this segment's end, in mm.
    pub distance: f64,
    /// The unit normal there, out of the volume; zero at the world's edge.
    pub normal: Vector3<R>,
    spare: R,
    /// The volume; among meshes, its material.
    pub volume: u32,
    /// Its material.
    pub material: u32,
}

/// How a ray ended.
#[repr(C)]
#[derive(Clone, Copy, Debug, Record)]
pub(crate) struct RayEnd {
    pub segments: u32,
    pub status: u32,
}

/// Follows each ray for at most `segments_per_ray` segments.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub(crate) struct ScanRays<'a, R: Real, G: Navigable<R>> {
    pub geometry: G,
    pub rays: View<'a, OpticksPhoton>,
    pub segments: ViewMut<'a, Segment<R>>,
    pub ends: ViewMut<'a, RayEnd>,
    pub segments_per_ray: u32,
}

impl<R: Real, G: Navigable<R>> Kernel for ScanRays<'_, R, G> {
    #[inline(always)]
    fn run(&self, index: u32) {
        let ray = self.rays.at(index);
        let start = cast(Vector3::from(ray.position));
        let direction = cast(unit(cast::<f32, f64>(ray.direction.into())));
        let random = Random::new(0, 0, 0);
        let mut photon = Photon::new(Flag::Torch, start, direction, direction, R::ONE, random);
        if !(norm(start) + norm(direction).to_f64()).is_finite() {
            photon.end(Flag::Aborted, Status::BadStart);
        }
        let first = index * self.segments_per_ray;
        let row = self.segments.slice(first..first + self.segments_per_ray);
        let mut recorder = SegmentRecorder { row, start, count: 0, reached: 0.0 };
        let mut workspace = G::Workspace::default();
        propagate(
            &mut photon,
            &Straight,
            &mut self.geometry.navigator(&mut workspace),
            &mut recorder,
        );
        if photon.status == Status::LeftWorld {
            recorder.note(&photon, Vector3::zeros());
        }
        self.ends.set(index, RayEnd { segments: recorder.count, status: photon.status as u32 });
    }
}

struct SegmentRecorder<'a, R: Real> {
    row: ViewMut<'a, Segment<R>>,
    start: Vector3<f64>,
    count: u32,
    reached: f64,
}

impl<R: Real> SegmentRecorder<'_, R> {
    #[inline(always)]
    fn note(&mut self, photon: &Photon<R>, normal: Vector3<R>) {
        let distance = norm(photon.position - self.start);
        if distance - self.reached >= SHORTEST {
            let (volume, material) = (photon.volume(), photon.material());
            // Adding zero turns -0 into 0.
            let normal = normal.add_scalar(R::ZERO);
            self.row
                .set(self.count, Segment { distance, normal, spare: R::ZERO, volume, material });
            (self.count, self.reached) = (self.count + 1, distance);
        }
    }
}

impl<R: Real> Actor<R, Photon<R>> for SegmentRecorder<'_, R> {
    #[inline(always)]
    fn before_step(&mut self, photon: &mut Photon<R>) {
        if self.count == self.row.len() {
            photon.status = Status::PathLimit;
        }
    }

    #[inline(always)]
    fn at_surface(&mut self, photon: &mut Photon<R>, boundary: &Boundary<R>) {
        self.note(photon, boundary.normal);
    }
}
