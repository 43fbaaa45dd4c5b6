//! The result of a validation of navigation.

use super::{Fault, FaultKind, FaultyTrack, Residuals};

/// How often each thing happened.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counts {
    /// The tracks.
    pub tracks: u64,
    /// The surfaces that the true tracks cross, with both portals at each boundary.
    pub crossings: u64,
    /// Those that the navigator missed.
    pub missed: u64,
    /// The surfaces that it added.
    pub extra: u64,
    /// Those that it reported too early.
    pub out_of_order: u64,
    /// Those that it reported too far from the true track.
    pub displaced: u64,
    /// The crossings of portals whose links are wrong.
    pub unpaired: u64,
    /// The tracks that it gave up.
    pub unfinished: u64,
    /// The tracks with any of those six faults.
    pub faulty: u64,
    /// The tracks with a disagreement that a tiny sideways move of the true track would undo.
    pub undecidable: u64,
    /// The tracks that start in no volume, which test nothing.
    pub outside_world: u64,
    /// Those whose start is not finite, has no momentum or names no surface of the detector.
    pub bad_starts: u64,
}

impl Counts {
    /// Each count with its name in summaries.
    pub fn named(mut self) -> [(&'static str, u64); 12] {
        self.fields().map(|(name, count)| (name, *count))
    }

    fn fields(&mut self) -> [(&'static str, &mut u64); 12] {
        macro_rules! with_names {
            ($($field:ident)+) => { [$((stringify!($field), &mut self.$field)),+] };
        }
        with_names!(
            tracks outside_world bad_starts crossings missed extra out_of_order displaced unpaired
            unfinished undecidable faulty
        )
    }

    /// Counts one track's faults, and returns whether any is decidable.
    pub(crate) fn add(&mut self, faults: &[Fault]) -> bool {
        let count = |kind| faults.iter().filter(|fault| fault.kind == kind).count() as u64;
        self.missed += count(FaultKind::Missed);
        self.extra += count(FaultKind::Extra);
        self.out_of_order += count(FaultKind::OutOfOrder);
        self.displaced += count(FaultKind::Displaced);
        self.unpaired += count(FaultKind::Unpaired);
        self.unfinished += count(FaultKind::Unfinished);
        let undecidable = count(FaultKind::Undecidable);
        let faulty = undecidable < faults.len() as u64;
        self.undecidable += u64::from(undecidable > 0);
        self.faulty += u64::from(faulty);
        faulty
    }
}

/// How the navigator compares with the truth.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct NavigationReport {
    /// Over all tracks.
    pub counts: Counts,
    /// The first faulty tracks, in order.
    pub faulty: Vec<FaultyTrack>,
    /// The first tracks whose only disagreements are undecidable.
    pub undecidable: Vec<FaultyTrack>,
    /// The distances between true and recorded positions on the same surface.
    pub residuals: Residuals,
}

impl NavigationReport {
    /// Whether some track was tested, and none is faulty.
    pub fn passed(&self) -> bool {
        let Counts { tracks, faulty, outside_world, bad_starts, .. } = self.counts;
        faulty == 0 && tracks > outside_world + bad_starts
    }

    /// Adds the report of later tracks, and keeps up to `listed` tracks in each list.
    pub(crate) fn merge(&mut self, later: Self, listed: usize) {
        let sums = self.counts.fields().into_iter().zip(later.counts.named());
        sums.for_each(|((_, sum), (_, count))| *sum += count);
        self.residuals.merge(&later.residuals);
        for (list, more) in
            [(&mut self.faulty, later.faulty), (&mut self.undecidable, later.undecidable)]
        {
            list.extend(more.into_iter().take(listed.saturating_sub(list.len())));
        }
    }
}
