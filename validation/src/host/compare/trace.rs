//! Finds where one track's true and recorded surfaces differ, and whether that can be decided.
//!
//! A disagreement is undecidable only with a witness: a true track, moved sideways within the
//! margin and solved afresh, that has another answer there.

use navray_core::Real;
use navray_core::algebra::{Vector3, cast, norm, norm_l1};
use navray_geometry::SurfaceKind;
use navray_navigation::{Hit, Outcome, Passage, Status};

use super::nudge::{margin, nudged};
use crate::host::results::{Fault, FaultKind, TracePoint};
use crate::host::truth::{Scanner, Scene, TrueCrossing, TrueTrack};
use crate::kernel::truth::Helix;

/// A hit is on its true crossing within this many margins, over the steepness. One would do but
/// for grazing tracks, whose crossings move twice as fast as the steepness says.
const REACH: f64 = 3.0;
/// A start this many margins outside the world may count as on its edge.
const EDGE_MARGINS: f64 = 5.0;
/// After this many faults on one track, no time is spent on excusing the rest.
const PLAINLY_FAULTY: u32 = 3;

/// The faults of one track, in order along it, or `None` if it is right that it did not start.
/// `residual` is given the distance of each hit from its true crossing.
pub fn track<R: Real>(
    scanner: &Scanner,
    truth: &TrueTrack,
    hits: &[Hit<R>],
    outcome: &Outcome<R>,
    residual: impl FnMut(f64),
) -> Option<Vec<Fault>> {
    let (status, helix) = (outcome.status(), started(scanner, truth, outcome)?);
    let exit = truth.crossings.iter().find(|crossing| crossing.is_exit());
    let judge = Judge { scene: &scanner.scene, helix, crossings: &truth.crossings, exit };
    let last = outcome.path.to_f64();

    let Pairing { mut missed, extra, early } = Pairing::of(judge.crossings, hits, residual);
    missed.retain(|point| status.is_finished() || point.path < last);
    let mut faults: Vec<Fault> =
        early.into_iter().map(|point| point.fault(FaultKind::OutOfOrder)).collect();
    let kinds = std::iter::repeat_n(FaultKind::Missed, missed.len())
        .chain(std::iter::repeat(FaultKind::Extra));
    let mut open: Vec<_> = missed.into_iter().chain(extra).zip(kinds).collect();
    open.sort_by(|a, b| a.0.path.total_cmp(&b.0.path));
    let mut decided = 0;
    for (point, kind) in open.into_iter().filter(|(point, _)| !judge.is_at_an_end(point)) {
        let kind = if decided < PLAINLY_FAULTY { judge.verdict(&point, kind) } else { kind };
        decided += u32::from(kind != FaultKind::Undecidable);
        faults.push(point.fault(kind));
    }
    faults.extend(judge.unpaired_portals());

    // If it cannot be decided whether a track leaves the world, neither can anything after that.
    let recorded_exit = hits.last().filter(|_| status == Status::LeftWorld).map(TracePoint::from);
    for exit in exit.map(TracePoint::from).into_iter().chain(recorded_exit) {
        if faults.contains(&exit.fault(FaultKind::Undecidable)) {
            faults.retain(|fault| fault.path <= exit.path || fault.kind == FaultKind::Undecidable);
        }
    }
    judge.join_displaced(&mut faults);
    faults.sort_by(|a, b| a.path.total_cmp(&b.path));
    if !status.is_finished() {
        let position = cast(outcome.position);
        faults.push(Fault { kind: FaultKind::Unfinished, surface: None, path: last, position });
    }
    Some(faults)
}

/// The true helix, unless the navigator rightly refused to start it, or put it straight out of the
/// world from its edge.
pub fn started<R: Real>(
    scanner: &Scanner,
    truth: &TrueTrack,
    outcome: &Outcome<R>,
) -> Option<Helix> {
    let helix = scanner.helix(&truth.start)?;
    let start = helix.at(0.0).position;
    let is_well_inside = || {
        let steps = (0..6).map(|i| Vector3::ith(i / 2, [-1.0, 1.0][i % 2]));
        steps
            .map(|step| start + step * EDGE_MARGINS * margin(norm_l1(start)))
            .all(|point| scanner.scene.volume_at(point).is_some())
    };
    match outcome.status() {
        Status::LeftWorld if outcome.path.to_f64() <= margin(0.0) && !is_well_inside() => None,
        Status::OutsideWorld if !is_well_inside() => None,
        Status::BadStart | Status::NoSuchSurface => None,
        _ => Some(helix),
    }
}

/// What is left when each hit is paired with a true crossing of its surface at its place.
struct Pairing {
    missed: Vec<TracePoint>,
    extra: Vec<TracePoint>,
    /// The hits that came before one that the true track crosses earlier.
    early: Vec<TracePoint>,
}

impl Pairing {
    fn of<R: Real>(
        crossings: &[TrueCrossing],
        hits: &[Hit<R>],
        mut residual: impl FnMut(f64),
    ) -> Self {
        let (mut paired, mut extra, mut early) =
            (vec![false; crossings.len()], Vec::new(), Vec::new());
        let (mut first_open, mut furthest) = (0, None::<&TrueCrossing>);
        for hit in hits.iter().filter(|hit| hit.passage() != Passage::NearMiss) {
            let point = TracePoint::from(hit);
            let is_hit = |crossing: &TrueCrossing| {
                let apart = norm(point.position - crossing.position)
                    .max((point.path - crossing.path).abs());
                apart * crossing.steepness <= REACH * leeway(&point)
            };
            let fits = |&index: &usize| {
                !paired[index]
                    && crossings[index].surface == hit.surface
                    && is_hit(&crossings[index])
            };
            let Some(index) = (first_open..crossings.len()).find(fits) else {
                extra.push(point);
                continue;
            };
            let crossing = &crossings[index];
            paired[index] = true;
            first_open += paired[first_open..].iter().take_while(|&&done| done).count();
            residual(norm(point.position - crossing.position));
            match furthest {
                Some(ahead) if ahead.path > crossing.path && coincide(ahead, crossing) => continue,
                Some(ahead) if ahead.path > crossing.path => early.push(ahead.into()),
                _ => {}
            }
            furthest = Some(crossing);
        }
        let open = crossings.iter().zip(paired).filter(|&(_, paired)| !paired);
        Self { missed: open.map(|(crossing, _)| crossing.into()).collect(), extra, early }
    }
}

/// The margin, or more far from the origin, where an `f32` position is coarser than that.
fn leeway(point: &TracePoint) -> f64 {
    margin(point.path.max(norm_l1(point.position)))
}

/// Whether one surface is within the margin of where the other is crossed. Then they have no order.
fn coincide(a: &TrueCrossing, b: &TrueCrossing) -> bool {
    (a.path - b.path).abs() * a.steepness.min(b.steepness) <= margin(a.path)
}

/// Whether the volume that a portal names has a portal at the same place, or, if it names none,
/// whether no volume has one there that names the portal's own.
fn is_paired(crossings: &[TrueCrossing], index: usize) -> bool {
    let portal = &crossings[index];
    let (before, after) = crossings.split_at(index);
    let near = |other: &&TrueCrossing| {
        (other.path - portal.path).abs() * portal.steepness <= margin(portal.path)
    };
    let others = after[1..].iter().take_while(near).chain(before.iter().rev().take_while(near));
    let mut facing =
        others.filter(|other| other.kind == SurfaceKind::Portal && other.passage != portal.passage);
    match portal.neighbour {
        Some(neighbour) => facing.any(|other| other.volume == neighbour),
        None => !facing.any(|other| {
            other.neighbour == Some(portal.volume) && (other.path - portal.path).abs() < 1e-9
        }),
    }
}

struct Judge<'a> {
    scene: &'a Scene,
    helix: Helix,
    crossings: &'a [TrueCrossing],
    exit: Option<&'a TrueCrossing>,
}

impl Judge<'_> {
    /// Whether a surface is so near the start, the path limit or the world's edge that it may count
    /// as being on either side.
    fn is_at_an_end(&self, point: &TracePoint) -> bool {
        let exit = self.exit.filter(|_| point.kind != SurfaceKind::Portal).map(|exit| exit.path);
        let near = leeway(point);
        let lets_in = |first: &TrueCrossing| {
            (first.surface, first.path, first.passage, first.neighbour)
                == (point.surface, point.path, Passage::Entering, None)
                && first.path * first.steepness <= EDGE_MARGINS * near
        };
        [0.0, self.helix.end].into_iter().chain(exit).any(|end| (point.path - end).abs() <= near)
            || self.crossings.first().is_some_and(lets_in)
    }

    /// The paths within a radian of `path`, which keeps a looper's other turns out.
    fn around(&self, path: f64) -> [f64; 2] {
        let radian = 1.0 / self.helix.turn_rate();
        [(path - radian).max(0.0), (path + radian).min(self.helix.end)]
    }

    /// `kind`, or undecidable if a nudged track crosses the surface more or less often near there.
    fn verdict(&self, point: &TracePoint, kind: FaultKind) -> FaultKind {
        let span = self.around(point.path);
        let count = |helix: &Helix| {
            let exits = self.exit.map(|exit| self.scene.scan_surface(helix, exit.surface, span));
            let exit = exits.iter().flatten().find(|crossing| crossing.is_exit());
            let end = exit.map_or(f64::INFINITY, |exit| exit.path + 1e-6);
            self.scene
                .scan_surface(helix, point.surface, span)
                .iter()
                .filter(|crossing| crossing.path <= end)
                .count()
        };
        let true_count = count(&self.helix);
        let explained = nudged(self.helix, point.path).any(|helix| count(&helix) != true_count);
        if explained { FaultKind::Undecidable } else { kind }
    }

    /// The portals whose links the true track itself contradicts, however it is nudged.
    fn unpaired_portals(&self) -> impl Iterator<Item = Fault> {
        let unpaired = |crossings: &[TrueCrossing], index: usize| {
            crossings[index].kind == SurfaceKind::Portal && !is_paired(crossings, index)
        };
        let suspects =
            (0..self.crossings.len()).filter(move |&index| unpaired(self.crossings, index));
        suspects.map(|index| &self.crossings[index]).filter_map(move |portal| {
            let ([from, to], slack) =
                (self.around(portal.path), 10.0 * margin(portal.path) / portal.steepness);
            let persists = |mut helix: Helix| {
                helix.end = to.min(portal.path + slack);
                let near = self.scene.scan(&helix, from.max(portal.path - slack), false);
                (0..near.len())
                    .any(|index| near[index].surface == portal.surface && unpaired(&near, index))
            };
            let point = TracePoint::from(portal);
            (!self.is_at_an_end(&point) && nudged(self.helix, portal.path).all(persists))
                .then(|| point.fault(FaultKind::Unpaired))
        })
    }

    /// A surface that is both missed and extra within a radian was reported in the wrong place.
    fn join_displaced(&self, faults: &mut Vec<Fault>) {
        let mut missed: Vec<Fault> =
            faults.extract_if(.., |fault| fault.kind == FaultKind::Missed).collect();
        for extra in faults.iter_mut().filter(|fault| fault.kind == FaultKind::Extra) {
            let [from, to] = self.around(extra.path);
            let is_twin =
                |fault: &Fault| fault.surface == extra.surface && (from..=to).contains(&fault.path);
            if let Some(twin) = missed.iter().position(is_twin) {
                *extra = Fault { kind: FaultKind::Displaced, ..missed.remove(twin) };
            }
        }
        faults.append(&mut missed);
    }
}
