//! Checks a track's measurements, and lays a first trajectory through them in order.

use navray_core::algebra::{Vector2, Vector3, add_scaled, dot, norm, unit};
use navray_core::{DeviceCopy, Kernel, Real, View, ViewMut, Zeroable};
use navray_geometry::flat::DetectorView;
use navray_geometry::shape::Frame;
use navray_navigation::Start;
use navray_navigation::field::Field;

use super::chain::lay_chain;
use super::field::SharedField;
use super::helix::{Helix, across};
use super::job::{Job, Stage, sort};
use super::matter::Site;
use super::records::{MOST_MEASUREMENTS, Node, Point, Progress};
use super::status::FitStatus;

/// The ways to lay a trajectory, in the order that they are tried until a fit succeeds. The measurements
/// come before a given seed, which may be far off.
const THROUGH_POINTS: u32 = 0;
const CHAIN_AS_GIVEN: u32 = 1;
const CHAIN_BY_RISE: u32 = 2;
const GIVEN: u32 = 3;
const STRAIGHT: u32 = 4;
const FROM_TARGET: u32 = 5;
const THROUGH_MIDDLES: u32 = 6;
const STRATEGIES: u32 = 7;

/// The most turns that a looper's measurements may span.
const MOST_TURNS: i32 = 12;
const FIELD_SAMPLES: i32 = 5;

#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct Seed<'a, R: Real> {
    pub job: Job<'a, R>,
    pub detector: DetectorView<'a, R>,
    pub field: SharedField<'a, R>,
    /// The coordinates of each surface's middle.
    pub middles: View<'a, [R; 2]>,
    /// Each track's first direction, to sort by.
    pub headings: ViewMut<'a, Start<R>>,
}

impl<R: Real> Kernel for Seed<'_, R> {
    #[inline(always)]
    fn run(&self, thread: u32) {
        let (job, track) = (&self.job, self.job.tracks.get(thread).unwrap_or(thread));
        let earlier = job.progress.at(track);
        let is_retry = u32::from(earlier.status != 0);
        let mut progress = Progress { strategy: earlier.strategy, is_retry, ..Zeroable::zeroed() };
        let mut heading = Vector3::x();
        let laid = self.read(track, &mut progress).and_then(
            #[inline(always)]
            |()| self.lay(track, &mut progress).ok_or(FitStatus::NotConverged),
        );
        match laid {
            Ok(direction) => {
                heading = direction;
                job.queue(Stage::RoughFit, track);
            }
            // The last fit that was tried knows better why it failed.
            Err(_) if earlier.status != 0 => progress.status = earlier.status,
            Err(status) => progress.status = status as u32,
        }
        job.progress.set(track, progress);
        self.headings.set(track, Start::free(0, heading, R::ZERO, heading, R::ONE));
    }
}

/// The point for which `score` is least, and that score.
#[inline(always)]
fn best<R: Real>(
    nodes: ViewMut<'_, Node<R>>,
    coordinates: u32,
    score: impl Fn(Vector3<R>) -> R,
) -> (Vector3<R>, R) {
    let mut best = (Vector3::x(), R::INFINITY);
    for index in 0..nodes.len() {
        let node = nodes.at(index);
        let own = score(node.point.position);
        if node.coordinates() >= coordinates && own < best.1 {
            best = (node.point.position, own);
        }
    }
    best
}

/// `best`, with the score inlined.
macro_rules! best {
    ($nodes:expr, $coordinates:expr, |$point:ident| $score:expr) => {
        best(
            $nodes,
            $coordinates,
            #[inline(always)]
            |$point: Vector3<R>| $score,
        )
    };
}

#[inline(always)]
fn square<R: Real>(vector: Vector3<R>) -> R {
    dot(vector, vector)
}

impl<R: Real> Seed<'_, R> {
    /// Gives each measurement a node where it is, or at the middle of its strip or wire.
    #[inline(always)]
    fn read(&self, track: u32, progress: &mut Progress<R>) -> Result<(), FitStatus> {
        let (job, measurements) = (&self.job, self.job.measurements.row(track));
        if measurements.len() > MOST_MEASUREMENTS {
            return Err(FitStatus::TooManyMeasurements);
        }
        for row in 0..measurements.len() {
            let measurement = measurements.at(row);
            let surface = measurement.surface;
            let mut values = self.middles.get(surface).ok_or(FitStatus::NoSuchSurface)?;
            let mut weights = [R::ZERO; 2];
            for i in 0..2 {
                let (value, sigma) = (measurement.values[i], measurement.sigmas[i]);
                if sigma >= R::of(1e-9) && sigma <= R::of(1e6) && value.abs() <= R::of(1e9) {
                    (values[i], weights[i]) = (value, R::ONE / sigma);
                } else if sigma.abs() >= R::ZERO {
                    return Err(FitStatus::BadMeasurement);
                }
            }
            let facet = self.detector.facet(surface);
            // Which side of a wire is which depends on the direction.
            let loc0 = if facet.frame() == Frame::Line { R::ZERO } else { values[0] };
            let position = facet.point(Vector2::new(loc0, values[1]), Vector3::x());
            let point = Point { position, ..Zeroable::zeroed() };
            let node = Node { point, values, weights, surface, row, track, outlier: 0 };
            if node.coordinates() == 0 {
                return Err(FitStatus::BadMeasurement);
            }
            progress.coordinates += node.coordinates();
            job.nodes_of(track).set(row, node);
        }
        progress.needed = if job.has_prior(track) { 1 } else { 5 - u32::from(job.holds_qop) };
        if progress.coordinates < progress.needed {
            return Err(FitStatus::TooFewMeasurements);
        }
        let is_bad = job.seed(track).is_some_and(|seed| !seed.qop.is_finite());
        if is_bad || job.holds_qop && job.held_qop(track) == R::ZERO {
            return Err(FitStatus::BadSeed);
        }
        Ok(())
    }

    /// Lays the nodes in the next way that works, and returns its first direction.
    #[inline(always)]
    fn lay(&self, track: u32, progress: &mut Progress<R>) -> Option<Vector3<R>> {
        let (job, nodes, seed) = (&self.job, self.job.nodes_of(track), self.job.seed(track));
        let start = seed.map_or(job.target.transform.origin, |seed| seed.position);
        let first = best!(nodes, 1, |point| square(point - start)).0;
        let last = best!(nodes, 1, |point| -square(point - first)).0;
        // A spectrometer's magnet may lie between its sensors.
        let mut field = Vector3::zeros();
        for sample in 0..FIELD_SAMPLES {
            let share = (R::of_i32(sample) + R::HALF) / R::of_i32(FIELD_SAMPLES);
            field += self.field.at(add_scaled(first, share, last - first));
        }
        field *= R::ONE / R::of_i32(FIELD_SAMPLES);
        let bends = norm(field) > R::of(1e-6) && !job.holds_qop;

        // Only a track whose fit has failed already is worth a chain.
        let chains = bends && progress.strategy > 0 && progress.coordinates > nodes.len();

        loop {
            let strategy = progress.strategy;
            if strategy >= STRATEGIES {
                return None;
            }
            progress.strategy += 1;
            let helix = match (strategy, seed) {
                (THROUGH_POINTS | THROUGH_MIDDLES, _) if bends => through_points(
                    nodes,
                    if strategy == THROUGH_POINTS { 2 } else { 1 },
                    start,
                    field,
                ),
                (CHAIN_AS_GIVEN | CHAIN_BY_RISE, _) if chains => {
                    self.order(track, (strategy == CHAIN_BY_RISE).then_some(field));
                    if lay_chain(nodes, field) {
                        break;
                    }
                    None
                }
                (GIVEN, Some(seed)) => Some(Helix::of_track(&seed, field)),
                (STRAIGHT | FROM_TARGET, _) => {
                    let [inner, outer] = halves(nodes, first, last);
                    if strategy == STRAIGHT {
                        Some(Helix::line(inner, unit(outer - inner)))
                    } else {
                        bends.then_some(Helix::through([start, inner, outer], field))
                    }
                }
                _ => None,
            };
            if let Some(helix) = helix.filter(Helix::is_finite) {
                self.place(nodes, &helix, strategy == STRAIGHT);
                break;
            }
        }
        progress.sites = nodes.len();
        Some(self.finish(track, start, progress.strategy - 1))
    }

    /// Sorts the nodes along an `axis`, or else as their measurements were given.
    #[inline(always)]
    fn order(&self, track: u32, axis: Option<Vector3<R>>) {
        let (nodes, measurements) = (self.job.nodes_of(track), self.job.measurements.row(track));
        for index in 0..nodes.len() {
            let mut node = nodes.at(index);
            let rank = R::of_i32((measurements.at(node.row).rank * nodes.len() + node.row) as i32);
            node.point.path =
                if let Some(axis) = axis { dot(node.point.position, axis) } else { rank };
            nodes.set(index, node);
        }
        sort(nodes);
    }

    /// Puts the nodes on a helix. Unless it is `rough`, those that are points stay where they are.
    #[inline(always)]
    fn place(&self, nodes: ViewMut<'_, Node<R>>, helix: &Helix<R>, is_rough: bool) {
        for index in 0..nodes.len() {
            let mut node = nodes.at(index);
            let (place, is_point) = (node.point.position, node.coordinates() == 2);
            let is_wire = self.detector.facet(node.surface).frame() == Frame::Line;
            node.point = helix.near(place, is_point || !is_wire);
            if is_point && !is_wire && !is_rough {
                node.point.position = place;
            }
            nodes.set(index, node);
        }
    }

    /// Turns the trajectory away from its `start`, unless it is the seed's own, and gives it its
    /// sites. Returns its first direction.
    #[inline(always)]
    fn finish(&self, track: u32, start: Vector3<R>, strategy: u32) -> Vector3<R> {
        let (job, nodes, seed) = (&self.job, self.job.nodes_of(track), self.job.seed(track));
        // The path and the distance from the start at each end, and the direction nearest to it.
        let (mut ends, mut nearest) = ([[R::INFINITY; 2]; 2], (R::INFINITY, Vector3::x()));
        for index in 0..nodes.len() {
            let Point { position, direction, path, .. } = nodes.at(index).point;
            let distance = square(position - start);
            ends[0] = if path < ends[0][0] { [path, distance] } else { ends[0] };
            ends[1] = if -path < ends[1][0] { [-path, distance] } else { ends[1] };
            nearest = if distance < nearest.0 { (distance, direction) } else { nearest };
        }
        let is_reversed = match seed {
            _ if strategy == GIVEN => false,
            Some(seed) => dot(seed.direction, nearest.1) < R::ZERO,
            None => ends[1][1] < ends[0][1],
        };
        let (sense, held) = (if is_reversed { -R::ONE } else { R::ONE }, job.held_qop(track));
        for index in 0..if is_reversed || job.holds_qop { nodes.len() } else { 0 } {
            let mut node = nodes.at(index);
            (node.point.direction, node.point.path) =
                (node.point.direction * sense, node.point.path * sense);
            node.point.qop = if job.holds_qop { held } else { node.point.qop * sense };
            nodes.set(index, node);
        }
        sort(nodes);

        let (sites, particle) = (job.sites_of(track), job.particles.at_or_last(track));
        for index in 0..nodes.len() {
            let Node { point, surface, .. } = nodes.at(index);
            let (facet, at) = (self.detector.facet(surface), [point.position, point.direction]);
            let mut material = None;
            // A guess could hit a wire itself, which few tracks do.
            if job.material && facet.frame() != Frame::Line {
                material =
                    Site::on_surface(&self.detector.materials, &facet, at, &particle, point.qop);
            }
            let mut site = Site::of_node(material, index);
            // Much of what has bent such a track lies between its measurements, and is not known yet.
            if job.material && matches!(strategy, CHAIN_AS_GIVEN | CHAIN_BY_RISE) {
                site = site.loosened();
            }
            sites.set(index, site);
        }
        nodes.at(0).point.direction
    }
}

/// The means of the points that are nearer to `first` and of those nearer to `last`. Stereo layers
/// put the middles of their strips or wires on either side of a track.
#[inline(always)]
fn halves<R: Real>(
    nodes: ViewMut<'_, Node<R>>,
    first: Vector3<R>,
    last: Vector3<R>,
) -> [Vector3<R>; 2] {
    let (mut inner, mut outer, mut count) = (Vector3::zeros(), Vector3::zeros(), 0);
    for index in 0..nodes.len() {
        let point = nodes.at(index).point.position;
        if square(point - first) <= square(point - last) {
            (inner, count) = (inner + point, count + 1);
        } else {
            outer += point;
        }
    }
    [inner * (R::ONE / R::of_i32(count)), outer * (R::ONE / R::of_i32(nodes.len() as i32 - count))]
}

/// The helix through three points that are far apart, among those that measure so many `coordinates`.
#[inline(always)]
fn through_points<R: Real>(
    nodes: ViewMut<'_, Node<R>>,
    coordinates: u32,
    start: Vector3<R>,
    field: Vector3<R>,
) -> Option<Helix<R>> {
    let axis = unit(field);
    let first = best!(nodes, coordinates, |point| square(point - start)).0;
    let (last, span) = best!(nodes, coordinates, |point| -square(across(point - first, axis)));
    let (middle, gap) = best!(nodes, coordinates, |point| {
        -square(across(point - first, axis)).min(square(across(point - last, axis)))
    });
    // Overlapping modules give two points in one place.
    if !(-gap > (R::of(-1e-3) * span).max(R::ONE)) {
        return None;
    }
    let mut helix = Helix::through([first, middle, last], field);
    let (highest, _) = best!(nodes, coordinates, |point| -dot(point - first, axis).abs());
    let [arc, rise] = helix.coordinates(highest);
    let (_, misfit) = best!(nodes, coordinates, |point| {
        let [arc, rise] = helix.coordinates(point);
        -(-helix.slope).mul_add(arc, rise).abs()
    });
    if -misfit <= R::of(0.03).mul_add(rise.abs(), R::of(3.0)) {
        return Some(helix);
    }

    // It may be a looper. The right number of turns puts each point's rise in step with its arc.
    let (mut trial, mut least) = (helix, R::of(0.01) * R::of_i32(nodes.len() as i32));
    trial.counts_turns = true;
    for turns in -MOST_TURNS..MOST_TURNS + 1 {
        trial.slope = rise / R::of_i32(turns).mul_add(helix.period(), arc);
        // With few points, many turns would fit by chance.
        let mut sum = R::of(1e-3) * R::of_i32(turns.abs());
        for index in 0..nodes.len() {
            let node = nodes.at(index);
            if node.coordinates() >= coordinates {
                let turns = trial.turns(trial.coordinates(node.point.position));
                let phase = turns - (turns + R::HALF).floor();
                sum = phase.mul_add(phase, sum);
            }
        }
        if sum < least {
            (helix, least) = (trial, sum);
        }
    }
    Some(helix)
}
