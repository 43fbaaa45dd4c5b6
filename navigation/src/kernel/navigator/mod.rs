//! Navigators find where a step's curve first meets a surface.

mod direct;
mod exit;
mod roots;
mod routed;
mod target;
mod volume;

pub use direct::DirectNavigator;
use navray_core::algebra::{Vector3, norm_l1};
use navray_core::{DeviceCopy, Real};
use navray_geometry::flat::Facet;
pub(crate) use routed::{Route, Routed};
pub use target::Toward;
pub use volume::{NearMisses, VolumeNavigator};

use crate::kernel::status::Status;
use crate::kernel::track::Track;
use crate::kernel::traveller::Traveller;

/// Decides where each step ends. One navigator serves one track.
// No method returns an `Option` of anything large: in a loop, the unwritten content of a `None`
// would hold GPU registers all the way round.
pub trait Navigator<R: Real, T: Traveller<R> = Track<R>> {
    /// Called first. Says how the track is on a surface, if it starts on one. Portals need be
    /// reported only if `portals` is set.
    fn start(&mut self, track: &mut T, portals: bool) -> Option<Passage>;

    /// Called before each step. Returns a length in mm beyond which a step is of no use.
    fn prepare(&mut self, track: &mut T) -> R;

    /// The fraction of `curve` at which it first meets something, or infinity.
    fn next_stop(&mut self, curve: &T::Path) -> R;

    /// The track has gone `distance` mm, and has `reached` that stop or fallen short of any. Says
    /// how it is on a surface, if the actors are to see one.
    fn arrive(&mut self, track: &mut T, distance: R, reached: bool) -> Option<Passage>;

    /// The surface that `start` or `arrive` has just reported.
    fn surface(&self) -> T::Surface;

    /// The last word on whether the actors see a crossing, once the covariance is on its surface.
    #[inline(always)]
    fn confirm(&self, _track: &T, _crossing: &T::Crossing) -> bool {
        true
    }
}

/// How a track meets a surface.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, DeviceCopy)]
#[non_exhaustive]
pub enum Passage {
    /// Within its mask.
    Hit = 0,
    /// Outside its mask. No material is crossed.
    NearMiss = 1,
    /// It is a portal of the volume that the track leaves.
    Leaving = 2,
    /// It is a portal of the volume that the track enters.
    Entering = 3,
    /// It is a target that belongs to no detector.
    Target = 4,
    /// It is on the way between two surfaces of a route. Its material is crossed, but it gives no hit.
    Unlisted = 5,
}

impl Passage {
    /// Whether the surface's material acts. At a boundary only one of the two portals counts: that
    /// of the volume which the particle enters.
    #[inline(always)]
    pub(crate) fn has_material<R: Real>(self, track: &Track<R>) -> bool {
        match self {
            Self::Hit | Self::Unlisted => true,
            Self::Entering => !track.is_backward(),
            Self::Leaving => track.is_backward() && track.status() != Status::LeftWorld,
            Self::NearMiss | Self::Target => false,
        }
    }

    /// The passage with this code.
    pub fn from_code(code: u32) -> Option<Self> {
        [Self::Hit, Self::NearMiss, Self::Leaving, Self::Entering, Self::Target, Self::Unlisted]
            .get(code as usize)
            .copied()
    }
}

/// A surface that a track is on.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Crossing<R: Real> {
    /// The surface, by the mask that the track meets.
    pub facet: Facet<R>,
    /// How it meets it.
    pub passage: Passage,
}

impl<R: Real> Crossing<R> {
    /// A crossing from its parts.
    #[inline(always)]
    pub fn new(facet: Facet<R>, passage: Passage) -> Self {
        Self { facet, passage }
    }
}

/// How far rounding can leave a track from the surface that it stopped on after `distance` mm. A
/// surface within this band counts as being at the track's position.
#[inline(always)]
fn rounding_band<R: Real>(position: Vector3<R>, distance: R) -> R {
    R::TWO * R::EPSILON * (norm_l1(position) + distance.abs() + R::of(32.0))
}

/// The surface that the track just stopped on may be this many bands away.
const WIDE: f64 = 16.0;
