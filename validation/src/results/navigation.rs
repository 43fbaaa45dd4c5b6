//! The result of a validation of navigation.

use super::{FaultyTrack, Residuals};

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
    /// The tracks that it gave up.
    pub unfinished: u64,
    /// The tracks with any of those five faults.
    pub faulty: u64,
    /// The tracks with a disagreement that a tiny sideways move of the true track would undo.
    pub undecidable: u64,
    /// The tracks that start in no volume, which test nothing.
    pub outside_world: u64,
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
        self.counts.faulty == 0 && self.counts.tracks > self.counts.outside_world
    }
}
