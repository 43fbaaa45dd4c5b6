//! A choice between two navigators at run time.

use navray_core::Real;

use super::{Crossing, Navigator};
use crate::{Curve, Track};

/// Holds both navigators: an enum would overlay their fields, and push them out of registers.
pub struct Either<A, B> {
    uses_first: bool,
    first: A,
    second: B,
}

impl<A, B> Either<A, B> {
    #[inline(always)]
    pub fn new(uses_first: bool, first: A, second: B) -> Self {
        Self { uses_first, first, second }
    }
}

impl<R: Real, A: Navigator<R>, B: Navigator<R, Goal = ()>> Navigator<R> for Either<A, B> {
    /// `None` for the second navigator's.
    type Goal = Option<A::Goal>;

    #[inline(always)]
    fn start(&mut self, track: &mut Track<R>, portals: bool) -> Option<Crossing<R>> {
        if self.uses_first {
            self.first.start(track, portals)
        } else {
            self.second.start(track, portals)
        }
    }

    #[inline(always)]
    fn prepare(&mut self, track: &mut Track<R>) -> R {
        if self.uses_first { self.first.prepare(track) } else { self.second.prepare(track) }
    }

    #[inline(always)]
    fn next_stop(&self, curve: &Curve<R>) -> Option<(R, Self::Goal)> {
        if self.uses_first {
            self.first.next_stop(curve).map(|(fraction, goal)| (fraction, Some(goal)))
        } else {
            self.second.next_stop(curve).map(|(fraction, ())| (fraction, None))
        }
    }

    #[inline(always)]
    fn arrive(
        &mut self,
        track: &mut Track<R>,
        distance: R,
        goal: Option<Self::Goal>,
    ) -> Option<Crossing<R>> {
        if self.uses_first {
            self.first.arrive(track, distance, goal.flatten())
        } else {
            self.second.arrive(track, distance, goal.map(drop))
        }
    }

    #[inline(always)]
    fn confirm(&self, track: &Track<R>, crossing: &Crossing<R>) -> bool {
        if self.uses_first {
            self.first.confirm(track, crossing)
        } else {
            self.second.confirm(track, crossing)
        }
    }
}
