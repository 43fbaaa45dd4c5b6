//! Overlaps among a world's volumes, and an outline of its tree.

mod clusters;
mod outline;
mod overlaps;
mod samples;
mod shape;
#[cfg(test)]
mod tests;

use std::fmt;

use navray_core::algebra::Vector3;
pub use outline::outline;

use crate::host::solid::SolidError;
use crate::host::world::World;
use crate::host::world::check::WorldError;

/// How closely [`find_overlaps`] looks.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct OverlapCheck {
    /// Overlaps up to this depth, in mm, are let pass.
    pub tolerance: f64,
    /// About how many points of each solid are tested.
    pub points: u32,
    /// Picks the points.
    pub seed: u64,
}

impl Default for OverlapCheck {
    fn default() -> Self {
        Self { tolerance: 1e-6, points: 3000, seed: 0 }
    }
}

/// Space that a placement shares with a sibling, or takes outside its mother.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Overlap {
    /// The logical volume that holds the placement.
    pub mother: usize,
    /// The placement's index among that volume's daughters.
    pub daughter: usize,
    /// The later daughter that it overlaps, or `None` if it sticks out of the mother.
    pub sibling: Option<usize>,
    /// The greatest depth that was found, in mm. The true one may be greater.
    pub depth: f64,
    /// Where that is, in the mother's frame.
    pub local: Vector3<f64>,
    /// The same point in the world, in one of the mother's copies.
    pub global: Vector3<f64>,
}

impl Overlap {
    /// A sentence about it, given the world that it was found in.
    pub fn describe(&self, world: &World) -> impl fmt::Display {
        let mother = &world.volumes[self.mother];
        let name = |index: usize| {
            let placement = &mother.daughters[index];
            format!("{} (copy {}, daughter {index})", placement.name, placement.copy)
        };
        let fault = match self.sibling {
            Some(sibling) => format!("overlaps {} in", name(sibling)),
            None => "sticks out of".into(),
        };
        let ([x, y, z], depth) = (self.global.into(), self.depth);
        let depth = if depth < 0.01 { format!("{depth:.2e}") } else { format!("{depth:.3}") };
        let daughter = name(self.daughter);
        format!("{daughter} {fault} {} by {depth} mm at ({x:.3}, {y:.3}, {z:.3})", mother.name)
    }
}

/// What [`find_overlaps`] found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct OverlapReport {
    /// The placements that were tested: each once, however often its mother is placed.
    pub placements: usize,
    /// One for each pair of bodies, the deepest first.
    pub overlaps: Vec<Overlap>,
    /// Placed logical volumes in whose solid no point was found, so that little is known of them.
    pub empty: Vec<usize>,
}

/// A check that cannot be made.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum OverlapError {
    /// The tolerance is impossible.
    #[error("the tolerance must be finite and positive, but is {0}")]
    Tolerance(f64),
    /// The number of points is.
    #[error("the points must number from 10 to 10,000,000, but are {0}")]
    Points(u32),
    /// A link or a frame is faulty.
    #[error(transparent)]
    World(#[from] WorldError),
    /// The solid of this name is.
    #[error("the solid {0} cannot be checked")]
    Solid(String, #[source] SolidError),
}

/// Looks for daughters that stick out of their mother or overlap a sibling, at random points of
/// their surfaces and within them.
///
/// ```
/// use navray_solids::checks::{OverlapCheck, find_overlaps};
///
/// let text = "<gdml><solids><orb name='ball' r='10'/></solids><structure><volume name='ball'>
///     <materialref ref='G4_AIR'/><solidref ref='ball'/></volume></structure>
///     <setup name='only'><world ref='ball'/></setup></gdml>";
/// let world = navray_solids::gdml::parse(text, "ball.gdml")?;
/// let report = find_overlaps(&world, &OverlapCheck::default())?;
/// assert_eq!(report.overlaps, []);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn find_overlaps(world: &World, check: &OverlapCheck) -> Result<OverlapReport, OverlapError> {
    if !(check.tolerance > 0.0 && check.tolerance.is_finite()) {
        return Err(OverlapError::Tolerance(check.tolerance));
    }
    if !(10..=10_000_000).contains(&check.points) {
        return Err(OverlapError::Points(check.points));
    }
    overlaps::find(world, check).map(|(report, _)| report)
}
