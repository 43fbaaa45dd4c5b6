//! The first surface that each lane's step meets.
//!
//! Candidates are screened, and then solved, a vector at a time whichever lanes they belong to. All
//! that pass the screen are solved, and then chosen from as [`Shortlist`] has it.

use navray_core::Real;
use navray_core::lanes::{Integer, LanesIn, Lanewise, MOST_LANES, Mask, Wide};
use navray_geometry::flat::{Chord, FacetId};
use navray_geometry::in_lanes::Pairs;

use super::apart;
use super::bundle::Bundle;
use crate::kernel::navigator::Passage;
use crate::kernel::navigator::roots::{FacetLevel, Level};
use crate::kernel::navigator::search::{First, Shortlist, earliest};

/// The memory of the search.
pub struct Search<R> {
    pairs: Pairs,
    survivors: Vec<Survivor<R>>,
    shortlists: [Shortlist<R>; MOST_LANES],
}

impl<R: Real> Default for Search<R> {
    fn default() -> Self {
        let shortlists = [Shortlist::EMPTY; MOST_LANES];
        Self { pairs: Pairs::default(), survivors: Vec::new(), shortlists }
    }
}

/// A candidate that a lane's chord does not rule out.
#[derive(Clone, Copy)]
struct Survivor<R> {
    lane: u8,
    /// Whether the step is too long to solve for it.
    unsure: bool,
    facet: FacetId,
    earliest: R,
    crossing: First<R>,
}

impl<R: Real, W: Wide<Scalar = R>> Bundle<'_, R, W> {
    /// Brings the stops of the lanes that are `searching` forward to any surface before them.
    #[inline(always)]
    pub fn find_surfaces(&mut self, searching: u32) {
        let (end, chords) = apart!({
            let Self { kernel, curve, recent, stops, search, .. } = &mut *self;
            let end = recent.just_past(curve, stops.fraction);
            let chords = recent.chord(curve, &curve.sample(end), W::ZERO);
            search.pairs.find(&kernel.detector, &stops.volumes, &chords, searching);
            (end, chords)
        });
        let promising = apart!(self.screen(&chords));
        for first in (0..self.search.survivors.len()).step_by(W::LANES) {
            apart!(self.solve(first, end));
        }
        apart!(self.choose(promising, end));
    }

    /// Returns the lanes that have survivors.
    #[inline(always)]
    fn screen(&mut self, chords: &Chord<W>) -> u32 {
        let (Search { pairs, survivors, shortlists }, mut promising) = (&mut self.search, 0);
        survivors.clear();
        *shortlists = [Shortlist::EMPTY; MOST_LANES];
        for first in (0..pairs.count()).step_by(W::LANES) {
            let [lanes, facets] = pairs.from::<W>(first);
            let chords = W::permute(*chords, lanes);
            let approach = self.kernel.detector.facets_in_lanes::<W>(&facets).approach(&chords);
            let just_crossed = W::permuted_integers(self.recent.surfaces[0], lanes);
            let earliest = earliest(&approach, facets, just_crossed);
            let valid = (1 << (pairs.count() - first).min(W::LANES)) - 1;
            for pair in LanesIn(valid & W::bits(earliest.below(W::INFINITY))) {
                let (lane, earliest) =
                    (lanes.lane(pair) as usize % MOST_LANES, earliest.lane(pair));
                let facet = FacetId::new(facets.lane(pair) as u32);
                survivors.push(Survivor {
                    lane: lane as u8,
                    unsure: false,
                    facet,
                    earliest,
                    crossing: First::NONE,
                });
                shortlists[lane] = shortlists[lane].with(facet, earliest);
                promising |= 1 << lane;
            }
        }
        promising
    }

    /// Solves a vector of survivors, from the one at `first` on.
    #[inline(always)]
    fn solve(&mut self, first: usize, end: W) {
        let (detector, survivors) = (&self.kernel.detector, &mut self.search.survivors[first..]);
        // Spare lanes repeat the last, and so take no branch of their own.
        let last = survivors.len().min(W::LANES) - 1;
        let [lanes, indices, ..] = W::transposed_integers(
            #[inline(always)]
            |place| {
                let Survivor { lane, facet, .. } = survivors[place.min(last)];
                [lane.into(), facet.index() as i32, 0, 0]
            },
        );
        let (curve, recent) = (W::permute(self.curve, lanes), self.recent.permuted(lanes));
        let facets = detector.facets_in_lanes::<W>(&indices);
        let (surface_indices, surfaces) = facets.surfaces::<W>();
        let (start, level) =
            (recent.start_on(surface_indices, &surfaces), FacetLevel::new(surfaces, &curve, true));
        let ends = level.ends(&curve, &curve.sample(end.permuted(lanes)));
        let (all, unsure) =
            ((2 << last) - 1, W::bits(level.may_turn_twice(&curve, ends, recent.band)));
        for place in LanesIn(all & unsure) {
            survivors[place].unsure = true;
        }
        let (mut wanted, mut second) = (W::mask(all & !unsure), W::Mask::NONE);
        while wanted.any() {
            let fractions;
            (fractions, second) = level.crossing(&curve, ends, start, second, wanted);
            let points = curve.position(fractions);
            for place in LanesIn(W::bits(wanted & fractions.at_most(W::ONE))) {
                let Survivor { facet, crossing, .. } = &mut survivors[place];
                let at = (fractions.lane(place), points.extract(place));
                crossing.offer(detector, (*facet, facets.at(place)), at, R::ZERO);
            }
            wanted = second;
        }
    }

    #[inline(always)]
    fn choose(&mut self, promising: u32, end: W) {
        let (Search { survivors, shortlists, .. }, stops) = (&self.search, &mut self.stops);
        // The spare place takes what is not a lane's best.
        let (mut firsts, mut unsettled) = ([First::NONE; MOST_LANES + 1], 0);
        for survivor in survivors {
            let lane = usize::from(survivor.lane) % MOST_LANES;
            let is_best = survivor.facet == shortlists[lane].best;
            firsts[if is_best { lane } else { MOST_LANES }] = survivor.crossing;
            let is_settled = shortlists[lane].is_settled(&survivor.crossing, end.lane(lane));
            unsettled |= u32::from(is_best & !is_settled) << lane;
            stops.retries |= u32::from(is_best & survivor.unsure) << lane;
        }
        for survivor in if unsettled == 0 { &[] } else { &survivors[..] } {
            let lane = usize::from(survivor.lane) % MOST_LANES;
            if (unsettled & 1 << lane != 0)
                & firsts[lane].yields_to(survivor.earliest * end.lane(lane))
            {
                firsts[lane] = firsts[lane].or(survivor.crossing);
                stops.retries |= u32::from(survivor.unsure) << lane;
            }
        }
        let mut fractions = stops.fraction;
        for lane in LanesIn(promising) {
            fractions.set_lane(lane, firsts[lane].fraction);
            stops.surface.set_lane(lane, firsts[lane].surface() as i32);
            self.facet.set_lane(lane, firsts[lane].facet.index() as i32);
            self.passages[lane] = Passage::Hit;
            stops.hits |= u32::from(firsts[lane].fraction <= R::ONE) << lane;
        }
        stops.hits &= !stops.retries;
        stops.fraction = W::select(W::mask(stops.hits), fractions, stops.fraction);
    }
}
