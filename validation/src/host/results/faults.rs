//! A track on which the navigator and the truth disagree.

use std::fmt;

use navray_core::algebra::Vector3;
use navray_geometry::SurfaceKind;
use navray_navigation::{Start, Status};

/// A track on a surface, as the truth or the navigator has it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TracePoint {
    /// The surface's index.
    pub surface: u32,
    /// The index of the surface's volume.
    pub volume: u32,
    /// What the surface is for.
    pub kind: SurfaceKind,
    /// From the track's start, in mm.
    pub path: f64,
    /// Global, in mm.
    pub position: Vector3<f64>,
}

/// How the navigator and the truth can disagree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum FaultKind {
    /// The true track crosses a surface that the navigator did not report.
    Missed,
    /// The navigator reported a surface that the true track does not cross.
    Extra,
    /// It reported a surface before one that the true track crosses earlier.
    OutOfOrder,
    /// It reported the right surface, but too far from the true track.
    Displaced,
    /// The volume that a portal names has no portal at that place, or one does that it should name.
    Unpaired,
    /// It gave up, for instance because it ran out of steps.
    Unfinished,
    /// A missed or extra surface that a tiny sideways move of the true track would undo. It fails
    /// no validation.
    Undecidable,
}

impl FaultKind {
    /// The name in summaries.
    pub fn name(self) -> &'static str {
        match self {
            Self::Missed => "missed",
            Self::Extra => "extra",
            Self::OutOfOrder => "out of order",
            Self::Displaced => "displaced",
            Self::Unpaired => "unpaired",
            Self::Unfinished => "unfinished",
            Self::Undecidable => "undecidable",
        }
    }
}

/// One disagreement. It prints as a line for people.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fault {
    /// What is wrong.
    pub kind: FaultKind,
    /// The surface's index, its volume's index and its kind; an unfinished track has none.
    pub surface: Option<(u32, u32, SurfaceKind)>,
    /// From the track's start, in mm.
    pub path: f64,
    /// Global, in mm.
    pub position: Vector3<f64>,
}

impl fmt::Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.kind.name())?;
        if let Some((surface, volume, kind)) = self.surface {
            write!(out, " {kind} {surface} of volume {volume}")?;
        }
        let [x, y, z] = self.position.into();
        write!(out, " at ({x:.3}, {y:.3}, {z:.3}), after {:.3} mm", self.path)
    }
}

/// A track with at least one disagreement.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FaultyTrack {
    /// Its start, as the navigator had it.
    pub start: Start<f64>,
    /// How the navigator ended it.
    pub status: Status,
    /// In order along the track.
    pub faults: Vec<Fault>,
    /// What the true track crosses.
    pub truth: Vec<TracePoint>,
    /// What the navigator reported.
    pub recorded: Vec<TracePoint>,
    /// The shell command that replays it step by step.
    pub replay: String,
}

/// A few lines: the track, its first faults, and the command.
impl fmt::Display for FaultyTrack {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 4;
        writeln!(out, "track {} ({})", self.start.id(), self.status)?;
        // A wrong link is the cause of what else goes wrong, and an undecidable crossing is none.
        let mut faults = self.faults.clone();
        faults.sort_by_key(|fault| {
            (fault.kind != FaultKind::Unpaired, fault.kind == FaultKind::Undecidable)
        });
        faults.iter().take(SHOWN).try_for_each(|fault| writeln!(out, "  {fault}"))?;
        if faults.len() > SHOWN {
            writeln!(out, "  and {} more", faults.len() - SHOWN)?;
        }
        write!(out, "  {}", self.replay)
    }
}
