//! Checks that a detector's volumes fit together and hold their surfaces.

mod contents;
pub(crate) mod contour;
mod findings;
pub(crate) mod outline;
mod overlaps;
mod portals;
mod region;
mod stored_grids;
#[cfg(test)]
mod tests;

use std::collections::HashSet;

use navray_geometry::Detector;
use navray_geometry::envelope::{Envelope, EnvelopeTree};
use rayon::prelude::*;

pub use self::findings::{Defect, Finding, FindingGroup, GeometryReport};
use self::outline::Outlines;
use self::region::{Point, Region, SHARPNESS};

/// The settings of [`validate_geometry`]. Start from `GeometryCheck::default()`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct GeometryCheck {
    /// Things nearer than this are in one place; 0.001 mm by default.
    pub tolerance: f64,
    /// Whether warnings count as faults.
    pub strict: bool,
}

impl Default for GeometryCheck {
    fn default() -> Self {
        Self { tolerance: 1e-3, strict: false }
    }
}

/// A tolerance that rounding would swamp, or that would hide whole volumes.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("the tolerance must be from 0.000001 to 1 mm, but is {0:?}")]
pub struct BadTolerance(f64);

/// Looks for portals that leave gaps or do not pair up, volumes that overlap, and surfaces that
/// stick out of their volumes. It needs no tracks, and takes any shapes.
///
/// ```
/// use navray_geometry::builtin::ToyDetector;
/// use navray_validation::{Defect, GeometryCheck, validate_geometry};
///
/// let toy = ToyDetector::default().build()?;
/// assert!(validate_geometry(&toy, &GeometryCheck::default())?.passed());
///
/// let mut broken = toy.into_builder();
/// let mut masks = broken.volumes[0].surfaces.iter_mut().flat_map(|surface| &mut surface.masks);
/// masks.find(|mask| mask.neighbour.is_some()).unwrap().neighbour = None;
/// let report = validate_geometry(&broken.build()?, &GeometryCheck::default())?;
/// assert!(matches!(report.faults[0].defect, Defect::WrongLink { target: None, .. }));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn validate_geometry(
    detector: &Detector,
    check: &GeometryCheck,
) -> Result<GeometryReport, BadTolerance> {
    let GeometryCheck { tolerance, strict } = *check;
    if !(1e-6..=1.0).contains(&tolerance) {
        return Err(BadTolerance(tolerance));
    }
    let outlines = Outlines::of(detector);
    let regions = Region::all(detector, &outlines);
    let mut findings = Checker::new(detector, outlines, regions, tolerance).findings();

    // A wrong link makes the portal that faces it one-way, through no fault of that portal's.
    let wrong = findings.iter().filter(|found| matches!(found.defect, Defect::WrongLink { .. }));
    let wrong: HashSet<_> = wrong.map(|found| found.surface).collect();
    findings.retain(
        |found| !matches!(found.defect, Defect::OneWay { facing, .. } if wrong.contains(&facing)),
    );
    findings.sort_by_key(|found| (found.defect, found.surface));
    let (faults, warnings) =
        findings.into_iter().partition(|found| strict || found.defect.is_fault());
    Ok(GeometryReport { faults, warnings, tolerance })
}

/// What all the checks share.
struct Checker<'a> {
    detector: &'a Detector,
    outlines: Outlines,
    regions: Vec<Region>,
    tree: EnvelopeTree,
    tolerance: f64,
}

impl<'a> Checker<'a> {
    fn new(
        detector: &'a Detector,
        outlines: Outlines,
        regions: Vec<Region>,
        tolerance: f64,
    ) -> Self {
        let tree = EnvelopeTree::new(&Vec::from_iter(regions.iter().map(|region| region.envelope)));
        Self { detector, outlines, regions, tree, tolerance }
    }

    fn findings(&self) -> Vec<Finding> {
        let of_volume = |region: &Region| {
            let mut found = WorstPoints::default();
            self.check_portals(region, &mut found);
            self.check_overlaps(region, &mut found);
            self.check_contents(region, &mut found);
            found.0.into_iter().map(|spot| self.finding(spot))
        };
        let mut findings: Vec<_> = self.regions.par_iter().flat_map_iter(of_volume).collect();
        findings.extend(stored_grids::unlisted(self.detector).map(|spot| self.finding(spot)));
        findings
    }

    /// The regions whose envelopes pass a test, in order.
    fn search(&self, test: impl Fn(&Envelope) -> bool) -> impl Iterator<Item = &Region> {
        let mut found: Vec<_> = self.tree.search(test).collect();
        found.sort_unstable();
        found.into_iter().map(|index| &self.regions[index])
    }

    fn near(&self, point: Point) -> impl Iterator<Item = &Region> {
        self.search(move |envelope| envelope.distance(point) <= SHARPNESS * self.tolerance)
            .filter(move |region| region.is_near(point, self.tolerance))
    }

    fn finding(&self, DefectPoint { defect, surface, position, size }: DefectPoint) -> Finding {
        let (volume, place) =
            self.detector.place_of(surface).expect("it is the detector's surface");
        let volume_name = self.detector.volumes()[volume].name.clone();
        Finding { defect, volume: volume as u32, volume_name, surface, place, position, size }
    }
}

/// A defect at one point.
#[derive(Clone, Copy)]
struct DefectPoint {
    defect: Defect,
    surface: u32,
    position: Point,
    size: f64,
}

/// The worst point of each defect of each surface. A surface's points come one after another.
#[derive(Default)]
struct WorstPoints(Vec<DefectPoint>);

impl WorstPoints {
    fn add(&mut self, spot: DefectPoint) {
        let mut own = self.0.iter_mut().rev().take_while(|known| known.surface == spot.surface);
        match own.find(|known| known.defect == spot.defect) {
            // Among equals the first stays, whatever the rounding.
            Some(known) if spot.size > known.size + 1e-9 => *known = spot,
            Some(_) => {}
            None => self.0.push(spot),
        }
    }
}
