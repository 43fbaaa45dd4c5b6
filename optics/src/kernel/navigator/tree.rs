//! Takes photons through a tree of volumes.

use navray_core::Real;
use navray_core::algebra::Vector3;
use navray_navigation::{Navigator, Passage, Status};
use navray_solids::bvh::Stack;
use navray_solids::tree::{Interface, Stop, WorldView};
use navray_solids::{MaterialId, NONE, VolumeId};

use super::{Navigable, Place};
use crate::kernel::photon::boundary::{Boundary, Side};
use crate::kernel::photon::flag::Flag;
use crate::kernel::photon::flight::Flight;
use crate::kernel::photon::location::VolumeOrMaterial;
use crate::kernel::photon::state::Photon;

/// The navigator for GDML geometry.
pub(crate) struct TreeNavigator<'a, 'work, R: Real, const RARE: bool, const THIN: bool> {
    world: WorldView<'a, R, RARE, THIN>,
    stack: &'work mut Stack,
    volume: VolumeId,
    start: Vector3<f64>,
    pub stop: Stop,
    pub interface: Interface<R>,
    /// Stops in a row that were no crossing and hardly moved the photon.
    pub stalls: u32,
}

/// A corner takes a few stalls. This many mean a solid that is thinner than its own rounding.
const MAX_STALLS: u32 = 256;

impl<R: Real, const RARE: bool, const THIN: bool> Navigable<R> for WorldView<'_, R, RARE, THIN> {
    const HAS_LONG_STEPS: bool = true;
    const IS_TUNED: bool = !(RARE && THIN);
    const IS_REGROUPED: bool = RARE;

    type Workspace = Stack;

    #[inline(always)]
    fn navigator(self, stack: &mut Stack) -> impl Navigator<R, Photon<R>> {
        TreeNavigator::new(self, stack)
    }

    #[inline(always)]
    fn place(self, point: Vector3<f64>) -> Place {
        match self.locate(point, Vector3::z()) {
            NONE => Place::NOWHERE,
            volume => Place { volume, material: self.material(volume) },
        }
    }
}

impl<'a, 'work, R: Real, const RARE: bool, const THIN: bool>
    TreeNavigator<'a, 'work, R, RARE, THIN>
{
    #[inline(always)]
    pub fn new(world: WorldView<'a, R, RARE, THIN>, stack: &'work mut Stack) -> Self {
        Self {
            world,
            stack,
            volume: VolumeId::NONE,
            start: Vector3::zeros(),
            stop: Stop { distance: f64::INFINITY, body: NONE },
            interface: Interface::NOWHERE,
            stalls: 0,
        }
    }

    /// What [`arrive`](Navigator::arrive) does once `interface` is known.
    #[inline(always)]
    pub fn pass(&mut self, photon: &mut Photon<R>, distance: R, reached: bool) -> Option<Passage> {
        let stalls = core::mem::take(&mut self.stalls);
        if !meets_face(photon, reached) {
            return None;
        }
        photon.position = self.interface.point;
        if self.interface.is_world_edge() {
            photon.end(Flag::Missed, Status::LeftWorld);
        } else if VolumeId(self.interface.beyond) != self.volume {
            return Some(Passage::Hit);
        } else if stalls == MAX_STALLS {
            photon.end(Flag::Aborted, Status::Lost);
        } else if distance < R::of(64.0) * self.interface.far_offset {
            self.stalls = stalls + 1;
        }
        None
    }
}

#[inline(always)]
fn meets_face<R: Real>(photon: &Photon<R>, reached: bool) -> bool {
    reached && photon.is_alive() && !photon.has_retreated()
}

impl<R: Real, const RARE: bool, const THIN: bool> Navigator<R, Photon<R>>
    for TreeNavigator<'_, '_, R, RARE, THIN>
{
    #[inline(always)]
    fn start(&mut self, photon: &mut Photon<R>, _portals: bool) -> Option<Passage> {
        if photon.volume == VolumeOrMaterial::NONE {
            let volume = VolumeId(self.world.locate(photon.position, photon.direction));
            photon.volume = VolumeOrMaterial::of_volume(volume);
        }
        if photon.volume == VolumeOrMaterial::NONE {
            photon.end(Flag::Missed, Status::OutsideWorld);
        }
        None
    }

    #[inline(always)]
    fn prepare(&mut self, photon: &mut Photon<R>) -> R {
        self.volume = photon.volume.as_volume();
        photon.material = MaterialId(self.world.material(self.volume));
        self.world.span()
    }

    #[inline(always)]
    fn next_stop(&mut self, flight: &Flight<R>) -> R {
        let Flight { start, direction, length } = *flight;
        self.start = start;
        self.stop = self.world.trace_with(self.stack, self.volume, start, direction, length);
        flight.stop_at(R::of(self.stop.distance))
    }

    #[inline(always)]
    fn arrive(&mut self, photon: &mut Photon<R>, distance: R, reached: bool) -> Option<Passage> {
        // Set on every path, so that it holds no registers from one step to the next.
        self.interface = Interface::NOWHERE;
        if meets_face(photon, reached) {
            self.interface = self.world.cross(self.volume, self.start, photon.direction, self.stop);
        }
        self.pass(photon, distance, reached)
    }

    #[inline(always)]
    fn surface(&self) -> Boundary<R> {
        let Self { world, volume, stop, interface, .. } = *self;
        let side = |volume: VolumeId, offset| Side {
            volume: volume.0,
            material: world.material(volume),
            offset,
        };
        let (body, beyond) = (VolumeId(stop.body), VolumeId(interface.beyond));
        let coating = world.coating(volume, beyond);
        Boundary {
            normal: interface.normal,
            near: side(volume, interface.near_offset),
            far: side(beyond, interface.far_offset),
            surface: coating.surface.0,
            sensor: coating.sensor.0,
            index: world.boundary(body),
            entering: body != volume,
            upper_half: interface.height >= R::ZERO,
        }
    }
}
