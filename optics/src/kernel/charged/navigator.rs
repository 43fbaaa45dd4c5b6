//! Takes curved tracks through a tree of volumes.

use navray_core::Real;
use navray_core::algebra::{Vector3, add_scaled, cast, norm, norm_l1};
use navray_geometry::flat::Facet;
use navray_navigation::{Curve, Navigator, Passage, Status, Track};
use navray_solids::tree::{Stop, WorldView};
use navray_solids::{NONE, VolumeId};

/// A corner takes a few stops that hardly move the track. This many mean that it is stuck.
const MAX_STALLS: u32 = 256;

/// The navigator of tracks in GDML geometry. It cuts each step to where its curve is within a
/// sagitta of its chord, and looks for faces along that chord.
///
/// The track stays on its curve, while the volume follows the chain of chords. Each chord aims at
/// the curve again, so the two never drift apart. A face is reported as a portal that is entered,
/// with the plane that touches it.
#[derive(Clone, Copy)]
pub struct ChordNavigator<'a, R: Real> {
    world: WorldView<'a, R>,
    sagitta: R,
    portals: bool,
    volume: VolumeId,
    /// The end of the chain of chords, which is in that volume.
    point: Vector3<f64>,
    /// From there to the track, once it has moved.
    gap: Vector3<f64>,
    /// The present chord, and the face that it meets.
    direction: Vector3<R>,
    length: f64,
    stop: Stop,
    normal: Vector3<R>,
    stalls: u32,
}

impl<'a, R: Real> ChordNavigator<'a, R> {
    /// A track may miss what it enters by less than `sagitta` mm, which is positive.
    #[inline(always)]
    pub fn new(world: WorldView<'a, R>, sagitta: R) -> Self {
        Self {
            world,
            sagitta,
            portals: false,
            volume: VolumeId::NONE,
            point: Vector3::zeros(),
            gap: Vector3::zeros(),
            direction: Vector3::z(),
            length: 0.0,
            stop: Stop { distance: f64::INFINITY, body: NONE },
            normal: Vector3::z(),
            stalls: 0,
        }
    }

    #[inline(always)]
    fn move_to(&mut self, point: Vector3<f64>) {
        self.gap -= point - self.point;
        self.point = point;
    }
}

impl<R: Real> Navigator<R> for ChordNavigator<'_, R> {
    #[inline(always)]
    fn start(&mut self, _track: &mut Track<R>, portals: bool) -> Option<Passage> {
        self.portals = portals;
        None
    }

    #[inline(always)]
    fn prepare(&mut self, track: &mut Track<R>) -> R {
        if track.is_displaced() || self.volume == VolumeId::NONE {
            (self.point, self.gap) = (cast(track.position()), Vector3::zeros());
            self.volume =
                VolumeId(self.world.locate(self.point, track.direction() * track.sense()));
            track.set_volume(self.volume.0);
            if self.volume == VolumeId::NONE {
                track.stop(Status::OutsideWorld);
            }
        }
        self.world.span()
    }

    #[inline(always)]
    fn next_stop(&mut self, curve: &Curve<R>) -> R {
        // The sag up to a fraction u is at most u² times the whole.
        let sag = curve.sag(R::ONE);
        let mut fraction = if sag > self.sagitta { (self.sagitta / sag).sqrt() } else { R::ONE };
        let shift: Vector3<f64> = cast(curve.shift(fraction));
        // A step as short as the gap leaves it open, or its chord could point backward.
        let chord = if norm_l1(shift) > 4.0 * norm_l1(self.gap) { shift + self.gap } else { shift };
        self.length = norm(chord);
        self.direction = cast(chord * self.length.moderate_recip());
        self.stop = self.world.trace(self.volume, self.point, self.direction, R::of(self.length));
        if self.stop.distance < self.length {
            fraction *= R::of(self.stop.distance / self.length);
        }
        self.gap += cast::<R, f64>(curve.shift(fraction));
        fraction
    }

    #[inline(always)]
    fn arrive(&mut self, track: &mut Track<R>, distance: R, _reached: bool) -> Option<Passage> {
        let stalls = core::mem::take(&mut self.stalls);
        if !(self.stop.distance < self.length && track.is_alive()) {
            self.move_to(add_scaled(self.point, self.length, cast(self.direction)));
            return None;
        }
        let interface = self.world.cross(self.volume, self.point, self.direction, self.stop);
        if stalls == MAX_STALLS {
            track.stop(Status::Lost);
        } else if distance.abs() < interface.far_offset.max(-interface.near_offset) {
            self.stalls = stalls + 1;
        }
        let beyond = VolumeId(interface.beyond);
        let crosses = beyond != self.volume;
        self.move_to(if crosses { interface.far_point() } else { interface.point });
        if interface.is_world_edge() {
            track.stop(Status::LeftWorld);
        }
        (self.volume, self.normal) = (beyond, interface.normal);
        if crosses && !track.is_displaced() {
            track.set_volume(self.volume.0);
        }
        (crosses && self.portals).then_some(Passage::Entering)
    }

    #[inline(always)]
    fn surface(&self) -> Facet<R> {
        Facet::curvilinear(cast(self.point + self.gap), self.normal)
    }
}
