//! Which of a step's candidates it meets first.
//!
//! The chord nearly always settles which comes first, and only that one is solved exactly. The
//! lanes of a warp or of a vector then do so together. If it is missed, or another may be as early,
//! all that may be are solved in the order of the bins.

use navray_core::Real;
use navray_core::algebra::Vector3;
use navray_core::lanes::{Integer, Number};
use navray_geometry::flat::{Approach, DetectorView, Facet, FacetId, Layout};

/// The least fraction of the chord at which the facet `index` may be met, or infinity. The track
/// has crossed the surface `last` most recently.
#[inline(always)]
pub fn earliest<N: Number>(approach: &Approach<N>, index: N::Integer, last: N::Integer) -> N {
    let just_left = index.equals(last) & approach.at_most_once & approach.earliest.equals(N::ZERO);
    N::select(just_left, N::INFINITY, approach.earliest)
}

/// The candidate that may be met soonest, and how soon it and any other may be.
#[derive(Clone, Copy)]
pub struct Shortlist<R> {
    pub best: FacetId,
    nearest: R,
    runner_up: R,
}

impl<R: Real> Shortlist<R> {
    pub const EMPTY: Self =
        Self { best: FacetId::NONE, nearest: R::INFINITY, runner_up: R::INFINITY };

    #[inline(always)]
    pub fn with(self, index: FacetId, earliest: R) -> Self {
        let Self { best, nearest, runner_up } = self;
        let earliest = if index == best { R::INFINITY } else { earliest };
        let [sooner, later] = earliest.sorted(nearest);
        Self {
            best: if earliest < nearest { index } else { best },
            nearest: sooner,
            runner_up: later.sorted(runner_up)[0],
        }
    }

    /// Whether no other candidate can come before `first`. The chord ends at the fraction `end`.
    #[inline(always)]
    pub fn is_settled(&self, first: &First<R>, end: R) -> bool {
        (self.runner_up == R::INFINITY) | (first.fraction < self.runner_up * end)
    }
}

/// The first crossing of those that have been solved.
#[derive(Clone, Copy)]
pub struct First<R> {
    /// Infinity if there is none.
    pub fraction: R,
    pub facet: FacetId,
    /// Ties go to the lower surface, and among a surface's masks to one that is hit.
    rank: u32,
}

impl<R: Real> First<R> {
    pub const NONE: Self = Self { fraction: R::INFINITY, facet: FacetId::NONE, rank: u32::MAX };

    /// Its surface's index.
    #[inline(always)]
    pub fn surface(&self) -> u32 {
        self.rank / 2
    }

    /// Whether it is outside its mask.
    #[inline(always)]
    pub fn is_near_miss(&self) -> bool {
        self.rank & 1 == 1
    }

    /// Whether a crossing at this fraction of the step could take its place.
    #[inline(always)]
    pub fn yields_to(&self, fraction: R) -> bool {
        fraction <= self.fraction.min(R::ONE)
    }

    /// Takes a crossing that it [yields to](Self::yields_to), if that is within `reach` mm of its mask.
    #[inline(always)]
    pub fn offer<L: Layout>(
        &mut self,
        detector: &DetectorView<'_, R, L>,
        (index, facet): (FacetId, &Facet<R>),
        (fraction, point): (R, Vector3<R>),
        reach: R,
    ) {
        let hit = detector.contains(facet, point);
        if hit || reach > R::ZERO && detector.excess(facet, point) <= reach {
            *self = self.or(Self {
                fraction,
                facet: index,
                rank: 2 * facet.surface() + u32::from(!hit),
            });
        }
    }

    /// The earlier of the two.
    #[inline(always)]
    pub fn or(self, other: Self) -> Self {
        let ties = (other.fraction == self.fraction) & (other.rank < self.rank);
        if (other.fraction < self.fraction) | ties { other } else { self }
    }
}
