//! What the propagation loop needs of the thing that it moves.

use navray_core::Real;
use navray_geometry::flat::Facet;

use crate::kernel::crossing::{Crossing, Passage};
use crate::kernel::curve::Curve;
use crate::kernel::status::Status;
use crate::kernel::track::Track;

/// What [`propagate`](crate::propagate) moves: a [`Track`] or an optical photon.
///
/// [`Stepper`](crate::Stepper), [`Navigator`](crate::Navigator) and [`Actor`](crate::Actor) take it
/// as their last parameter, which is a track unless stated. Only the loop calls these methods.
pub trait Traveller<R: Real> {
    /// The path of one step, which a stepper gives and a navigator searches.
    type Path;
    /// A surface, as a navigator reports it.
    type Surface;
    /// A surface, as actors see it.
    type Crossing;

    /// Whether it is under way.
    fn is_under_way(&self) -> bool;

    /// Begins a step of at most `length` mm, which actors may shorten.
    fn open_step(&mut self, length: R);

    /// The length to ask of the stepper. It ends a traveller that has taken too many steps.
    fn close_step(&mut self) -> R;

    /// Goes along `path` to `fraction`, and returns the signed distance.
    fn follow(&mut self, path: &Self::Path, fraction: R) -> R;

    /// It has reached `surface`.
    fn meet(&mut self, surface: Self::Surface, passage: Passage) -> Self::Crossing;

    /// The actors have seen the crossing, and it goes on from there.
    fn leave(&mut self, crossing: &Self::Crossing);
}

/// Nothing takes more steps, whatever its actors do, so no kernel runs for ever.
pub const MAX_STEPS: u32 = 10_000_000;

impl<R: Real> Traveller<R> for Track<R> {
    type Path = Curve<R>;
    type Surface = Facet<R>;
    type Crossing = Crossing<R>;

    #[inline(always)]
    fn is_under_way(&self) -> bool {
        self.is_alive()
    }

    #[inline(always)]
    fn open_step(&mut self, length: R) {
        self.step_limit = length;
    }

    #[inline(always)]
    fn close_step(&mut self) -> R {
        if self.steps >= MAX_STEPS {
            self.stop(Status::StepLimit);
        }
        self.step_limit * self.sense()
    }

    #[inline(always)]
    fn follow(&mut self, curve: &Curve<R>, fraction: R) -> R {
        self.steps += 1;
        self.go_along(curve, fraction)
    }

    #[inline(always)]
    fn meet(&mut self, facet: Facet<R>, passage: Passage) -> Crossing<R> {
        if self.steps > 0 {
            self.arrive(&facet);
        }
        Crossing::new(facet, passage)
    }

    #[inline(always)]
    fn leave(&mut self, crossing: &Crossing<R>) {
        self.past_start_material = false;
        self.depart(&crossing.facet);
    }
}
