//! Navigators find where a step's curve first meets a surface.

mod direct;
pub(crate) mod exit;
pub(crate) mod recent;
pub(crate) mod roots;
mod routed;
pub(crate) mod search;
pub(crate) mod target;
pub(crate) mod volume;

pub use direct::DirectNavigator;
use navray_core::Real;
use navray_core::algebra::{Vector3, norm_l1};
use navray_core::lanes::Number;
pub(crate) use routed::{Route, RouteNavigator};
pub(crate) use target::TargetNavigator;
pub use volume::{NearMisses, VolumeNavigator};

pub use crate::kernel::crossing::{Crossing, Passage};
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

/// How far rounding can leave a track from the surface that it stopped on after `distance` mm. A
/// surface within this band counts as being at the track's position.
#[inline(always)]
pub(crate) fn rounding_band<N: Number>(position: Vector3<N>, distance: N) -> N {
    N::TWO * N::EPSILON * (norm_l1(position) + distance.abs() + N::of(32.0))
}

/// The surface that the track just stopped on may be this many bands away.
const WIDE: f64 = 16.0;
