//! An actor watches one track, and may change or end it.

use navray::prelude::*;

/// Counts hits, and ends a track once it has enough.
pub struct Trigger<'a> {
    /// How many hits are enough.
    pub needed: u32,
    /// This track's hits so far.
    pub hits: u32,
    /// All tracks' hits on each surface.
    pub occupancy: ViewMut<'a, u32>,
}

impl<R: Real> Actor<R> for Trigger<'_> {
    #[inline(always)]
    fn at_surface(&mut self, track: &mut Track<R>, crossing: &Crossing<R>) {
        if crossing.facet.kind() == SurfaceKind::Sensitive && crossing.passage == Passage::Hit {
            self.occupancy.fetch_add(crossing.facet.surface(), 1);
            self.hits += 1;
            if self.hits == self.needed {
                track.stop(Status::ReachedTarget);
            }
        }
    }
}
