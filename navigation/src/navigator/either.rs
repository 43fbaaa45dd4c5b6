//! A choice between two navigators at run time.

use navray_core::Real;
use navray_geometry::flat::Facet;

use super::{Crossing, Navigator, Passage};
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

macro_rules! chosen {
    ($either:ident.$method:ident($($argument:expr),*)) => {
        if $either.uses_first { $either.first.$method($($argument),*) } else { $either.second.$method($($argument),*) }
    };
}

impl<R: Real, A: Navigator<R>, B: Navigator<R>> Navigator<R> for Either<A, B> {
    #[inline(always)]
    fn start(&mut self, track: &mut Track<R>, portals: bool) -> Option<Passage> {
        chosen!(self.start(track, portals))
    }

    #[inline(always)]
    fn prepare(&mut self, track: &mut Track<R>) -> R {
        chosen!(self.prepare(track))
    }

    #[inline(always)]
    fn next_stop(&mut self, curve: &Curve<R>) -> R {
        chosen!(self.next_stop(curve))
    }

    #[inline(always)]
    fn arrive(&mut self, track: &mut Track<R>, distance: R, reached: bool) -> Option<Passage> {
        chosen!(self.arrive(track, distance, reached))
    }

    #[inline(always)]
    fn surface(&self) -> Facet<R> {
        chosen!(self.surface())
    }

    #[inline(always)]
    fn confirm(&self, track: &Track<R>, crossing: &Crossing<R>) -> bool {
        chosen!(self.confirm(track, crossing))
    }
}
