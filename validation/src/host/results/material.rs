//! The result of a validation of material.

use std::fmt;

use navray_navigation::Start;
use navray_navigation::actor::MaterialTotals;

/// The material along one track, from both sides.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct MaterialRow {
    /// The track's label.
    pub track_id: u64,
    /// Its pseudorapidity at the start.
    pub eta: f64,
    /// Its azimuth at the start, in radians.
    pub phi: f64,
    /// What the truth scan adds up.
    pub scan: MaterialTotals<f64>,
    /// What the navigator adds up.
    pub navigator: MaterialTotals<f64>,
    /// Whether the two differ by more than a tiny sideways move of the true track explains.
    pub faulty: bool,
    /// Whether they differ, but by no more than that.
    pub undecidable: bool,
}

/// The paths in radiation and interaction lengths, on one line.
impl fmt::Display for MaterialRow {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lengths = |sums: MaterialTotals<f64>| {
            format!("{:.6e} X0, {:.6e} L0", sums.path_in_x0, sums.path_in_l0)
        };
        write!(out, "scan {}; navigator {}", lengths(self.scan), lengths(self.navigator))
    }
}

/// How the navigator's material compares with the truth scan's.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct MaterialReport {
    /// One for each track that starts in a volume, in order.
    pub rows: Vec<MaterialRow>,
    /// The first faulty ones, each with the shell command that replays it.
    pub faulty: Vec<(MaterialRow, String)>,
    /// Where those begin.
    pub faulty_starts: Vec<Start<f64>>,
    /// The tracks that start in no volume, or whose start is bad.
    pub not_started: u64,
}

impl MaterialReport {
    /// Whether some track was tested, and none is faulty.
    pub fn passed(&self) -> bool {
        !self.rows.is_empty() && !self.rows.iter().any(|row| row.faulty)
    }
}
