//! Actors watch a track and may change it. A tuple of actors is an actor that runs them in order,
//! an `Option` is one that may be absent, and `&mut` lends one to a chain.

mod aborters;
mod filled_step;
pub(crate) mod recorder;
pub(crate) mod surface_material;
mod tracer;
mod volume_material;

pub(crate) use aborters::StopAt;
pub use aborters::{LoopLimit, MomentumLimit, PathLimit, StepLimit};
use navray_core::Real;
pub(crate) use recorder::MATERIAL_SKIPPED;
pub use recorder::{Hit, HitRecorder, Recording};
pub use surface_material::{Sampling, SurfaceInteraction};
pub use tracer::{MaterialStep, MaterialTotals, MaterialTracer};
pub use volume_material::{BulkEffects, VolumeInteraction};

use crate::kernel::track::Track;
use crate::kernel::traveller::Traveller;

/// Something that happens along a track, or a photon's path. One actor serves one, and holds its own state.
/// Mark its methods `#[inline(always)]`, as in any kernel.
pub trait Actor<R: Real, T: Traveller<R> = Track<R>> {
    /// Whether it needs to see portals. If one actor does, all see them.
    #[inline(always)]
    fn wants_portals(&self) -> bool {
        false
    }

    /// The place to [stop](Track::stop) the track or to [limit its step](Track::limit_step).
    #[inline(always)]
    fn before_step(&mut self, _track: &mut T) {}

    /// The track has gone `distance` mm, which is negative when going backward. If the step ended
    /// on a surface, [`at_surface`](Self::at_surface) comes next, so leave the position as it is.
    #[inline(always)]
    fn after_step(&mut self, _track: &mut T, _distance: R) {}

    /// The track is on a surface, and so is its covariance. Both may be changed. It is called even
    /// if the track has just ended there.
    #[inline(always)]
    fn at_surface(&mut self, _track: &mut T, _crossing: &T::Crossing) {}
}

impl<R: Real, T: Traveller<R>> Actor<R, T> for () {}

impl<R: Real, T: Traveller<R>, A: Actor<R, T>> Actor<R, T> for &mut A {
    #[inline(always)]
    fn wants_portals(&self) -> bool {
        A::wants_portals(self)
    }

    #[inline(always)]
    fn before_step(&mut self, track: &mut T) {
        A::before_step(self, track);
    }

    #[inline(always)]
    fn after_step(&mut self, track: &mut T, distance: R) {
        A::after_step(self, track, distance);
    }

    #[inline(always)]
    fn at_surface(&mut self, track: &mut T, crossing: &T::Crossing) {
        A::at_surface(self, track, crossing);
    }
}

impl<R: Real, T: Traveller<R>, A: Actor<R, T>> Actor<R, T> for Option<A> {
    #[inline(always)]
    fn wants_portals(&self) -> bool {
        self.as_ref().is_some_and(A::wants_portals)
    }

    #[inline(always)]
    fn before_step(&mut self, track: &mut T) {
        if let Some(actor) = self {
            actor.before_step(track);
        }
    }

    #[inline(always)]
    fn after_step(&mut self, track: &mut T, distance: R) {
        if let Some(actor) = self {
            actor.after_step(track, distance);
        }
    }

    #[inline(always)]
    fn at_surface(&mut self, track: &mut T, crossing: &T::Crossing) {
        if let Some(actor) = self {
            actor.at_surface(track, crossing);
        }
    }
}

macro_rules! impl_for_tuples {
    ([$($done:tt)*]) => {};
    ([$($actor:ident $place:tt)*] $next:ident $next_place:tt $($rest:tt)*) => {
        impl_for_tuples!(@chain $($actor $place)* $next $next_place);
        impl_for_tuples!([$($actor $place)* $next $next_place] $($rest)*);
    };
    (@chain $($actor:ident $place:tt)+) => {
        impl<R: Real, T: Traveller<R>, $($actor: Actor<R, T>),+> Actor<R, T> for ($($actor,)+) {
            #[inline(always)]
            fn wants_portals(&self) -> bool {
                $(self.$place.wants_portals())||+
            }

            #[inline(always)]
            fn before_step(&mut self, track: &mut T) {
                $(self.$place.before_step(track);)+
            }

            #[inline(always)]
            fn after_step(&mut self, track: &mut T, distance: R) {
                $(self.$place.after_step(track, distance);)+
            }

            #[inline(always)]
            fn at_surface(&mut self, track: &mut T, crossing: &T::Crossing) {
                $(self.$place.at_surface(track, crossing);)+
            }
        }
    };
}

impl_for_tuples!([] A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7);
