//! Navigates along a fitted trajectory, to find the target, the material and the holes.
//!
//! Each leg begins anew at a node, so it stays on the track however that has scattered. A measured
//! surface counts whether or not the leg meets its mask.

use navray_core::{DeviceCopy, Kernel, Real, ViewMut, Zeroable};
use navray_geometry::SurfaceKind;
use navray_geometry::flat::{DetectorView, Facet, Layout, MaterialView, NONE, SurfaceId};
use navray_navigation::actor::{PathLimit, StepLimit, VolumeInteraction};
use navray_navigation::field::Field;
use navray_navigation::internals::TargetNavigator;
use navray_navigation::navigator::VolumeNavigator;
use navray_navigation::stepper::RungeKutta;
use navray_navigation::{
    Actor, Crossing, Curve, Navigator, Passage, Status, Stepper, Track, propagate,
};

use super::bound::distance_to;
use super::job::{Job, Stage, sort};
use super::kernels::is_built;
use super::matter::{Site, TARGET, nonzero};
use super::records::Node;
use super::status::FitStatus;

/// A target within this many mm of the first measurement lies just before it.
const TOUCHING: f64 = 0.01;
const MOST_STEPS: u32 = 100_000;

/// Only the kernel that is not `TUNED` takes filled volumes.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct Survey<'a, R: Real, F: Field<R>, L: Layout, const TUNED: bool> {
    pub job: Job<'a, R>,
    pub detector: DetectorView<'a, R, L>,
    pub field: F,
}

impl<R: Real, F: Field<R>, L: Layout, const TUNED: bool> Kernel for Survey<'_, R, F, L, TUNED> {
    const RESIDENT_BLOCKS: u32 = if TUNED { 4 } else { 1 };
    const PORTABLE: bool = !TUNED;

    #[inline(always)]
    fn run(&self, thread: u32) {
        if const { !is_built::<R>(TUNED) } {
            unreachable!("this kernel is not built for this device and precision");
        }
        let (job, track) = (&self.job, self.job.tracks.at(thread));
        let materials = &self.detector.materials;
        let mut surveyor = Surveyor {
            materials,
            bulk: (!TUNED && job.material && materials.in_volumes())
                .then_some(VolumeInteraction::new(materials, None)),
            material: job.material,
            sites: job.sites_of(track),
            count: 0,
            target_site: 0,
            holes: 0,
            counts_holes: false,
            measured: [NONE; 4],
            gone: R::ZERO,
        };
        let outcome = self.survey(track, &mut surveyor);
        let mut progress = job.progress.at(track);
        (progress.sites, progress.target_site) = (surveyor.count, surveyor.target_site);
        (progress.holes, progress.surveys) = (surveyor.holes, progress.surveys + 1);
        match outcome {
            _ if surveyor.count > surveyor.sites.len() => {
                progress.status = FitStatus::TooMuchMaterial as u32;
            }
            Ok(()) => job.queue(Stage::Fit, track),
            Err(status) => job.start_again(track, &mut progress, status),
        }
        job.progress.set(track, progress);
    }
}

impl<R: Real, F: Field<R>, L: Layout, const TUNED: bool> Survey<'_, R, F, L, TUNED> {
    #[inline(always)]
    fn survey(&self, index: u32, surveyor: &mut Surveyor<'_, R>) -> Result<(), FitStatus> {
        let (job, nodes) = (&self.job, self.job.nodes_of(index));
        let (particle, mut stepper) =
            (job.particles.at_or_last(index), Bare(RungeKutta::new(self.field)));
        stepper.0.tolerance = job.tolerance;
        sort(nodes);

        // A leg goes from `from` to the node `next`. Before the first node and behind the last, it
        // goes to the target. Outside the world it flies on without navigation.
        let (mut from, mut surface) = (nodes.at(0).point, nodes.at(0).surface);
        let ahead = distance_to(&job.target.surface_frame(), from.position, from.direction);
        let (mut backward, mut seeks, mut is_outside) = (ahead <= R::of(TOUCHING), true, false);
        let (mut next, mut has_arrived) = (0, !backward);
        if backward {
            surveyor.count = 1;
            from.qop = self.site_at(index, 0).undo(&particle, from.qop);
        }
        loop {
            if has_arrived {
                surveyor.push(self.site_at(index, next));
                (from, surface) = (nodes.at(next).point, nodes.at(next).surface);
                (next, surveyor.gone, is_outside) = (next + 1, R::ZERO, false);
            }
            if next == nodes.len() && !seeks {
                return Ok(());
            }
            let is_between = !backward && next < nodes.len();
            let length =
                if is_between { nodes.at(next).point.path - from.path } else { job.horizon };
            surveyor.counts_holes = is_between;
            for near in 0..4 {
                let place = (next + near).wrapping_sub(2);
                surveyor.measured[near as usize] =
                    if place < nodes.len() { nodes.at(place).surface } else { NONE };
            }

            let mut track =
                Track::new(particle, from.position, from.direction, nonzero(from.qop), R::ZERO)
                    .starting_on(SurfaceId::new(surface));
            track = if backward { track.backward() } else { track };
            if backward && ahead >= R::of(-TOUCHING) {
                track.stop(Status::ReachedTarget);
            }
            let volumes = Roaming { volumes: VolumeNavigator::new(&self.detector), is_outside };
            let mut navigator = TargetNavigator::new(seeks.then_some(&job.target), volumes);
            let mut actors = (PathLimit(length), StepLimit(MOST_STEPS), &mut *surveyor);
            propagate(&mut track, &stepper, &mut navigator, &mut actors);

            let has_left = matches!(track.status(), Status::LeftWorld | Status::OutsideWorld);
            surveyor.gone += track.path().abs();
            (from.position, from.direction, from.qop) =
                (track.position(), track.direction(), track.qop());
            (from.path, from.curvature, surface) =
                (from.path + track.path(), track.curvature(), NONE);
            has_arrived = match track.status() {
                _ if has_left && seeks => {
                    is_outside = true;
                    false
                }
                Status::ReachedTarget => {
                    if backward && job.holds_qop {
                        from.qop = job.held_qop(index);
                    }
                    let node =
                        Node { point: from, surface: NONE, track: index, ..Zeroable::zeroed() };
                    job.nodes.set(index, node);
                    surveyor.add_target(backward);
                    seeks = false;
                    core::mem::replace(&mut backward, false)
                }
                status if is_between && (has_left || status == Status::PathLimit) => true,
                Status::PathLimit => return Err(FitStatus::MissedTarget),
                Status::Stopped => return Err(FitStatus::Stopped),
                _ => return Err(FitStatus::Lost),
            };
        }
    }

    /// The site of a track's node at a measurement.
    #[inline(always)]
    fn site_at(&self, track: u32, place: u32) -> Site<R> {
        let Node { point, surface, .. } = self.job.nodes_of(track).at(place);
        let (mut site, at) = (Site::empty(), [point.position, point.direction]);
        if self.job.material {
            let (facet, particle) =
                (self.detector.facet(surface), self.job.particles.at_or_last(track));
            let own = Site::on_surface(&self.detector.materials, &facet, at, &particle, point.qop);
            site = own.unwrap_or(site);
        }
        site.node = R::of_i32(place as i32);
        site
    }
}

/// The actor that lists a track's sites.
struct Surveyor<'a, R: Real> {
    materials: &'a MaterialView<'a, R>,
    bulk: Option<VolumeInteraction<'a, R>>,
    material: bool,
    sites: ViewMut<'a, Site<R>>,
    /// It goes on past the last that there is room for.
    count: u32,
    target_site: u32,
    holes: u32,
    counts_holes: bool,
    /// The surfaces of the nodes around this leg, which have their sites.
    measured: [u32; 4],
    /// The path from the last node to this leg's start, in mm.
    gone: R,
}

impl<R: Real> Surveyor<'_, R> {
    #[inline(always)]
    fn push(&mut self, site: Site<R>) {
        if self.count < self.sites.len() {
            self.sites.set(self.count, site);
        }
        self.count += 1;
    }

    /// Adds the target's site. If it was found going `backward`, it is the first, and the others
    /// are turned round.
    #[inline(always)]
    fn add_target(&mut self, backward: bool) {
        let mut target = Site::empty();
        target.node = R::of(TARGET);
        if backward {
            let end = self.count.min(self.sites.len());
            for low in 1..end / 2 + 1 {
                let (mut early, mut late) = (self.sites.at(end - low), self.sites.at(low));
                (early.offset, late.offset) = (self.gone - early.offset, self.gone - late.offset);
                self.sites.set(low, early);
                self.sites.set(end - low, late);
            }
            self.sites.set(0, target);
        } else {
            self.target_site = self.count;
            self.push(target);
        }
        self.gone = R::ZERO;
    }
}

impl<R: Real> Actor<R> for Surveyor<'_, R> {
    #[inline(always)]
    fn wants_portals(&self) -> bool {
        self.material && self.materials.on_portals()
    }

    #[inline(always)]
    fn before_step(&mut self, track: &mut Track<R>) {
        self.bulk.before_step(track);
    }

    #[inline(always)]
    fn after_step(&mut self, track: &mut Track<R>, distance: R) {
        let Some(bulk) = self.bulk.as_mut().filter(|_| distance != R::ZERO) else { return };
        let before = track.qop();
        bulk.after_step(track, distance);
        let (effects, middle) = (bulk.last_step(), R::HALF * (before + track.qop()));
        if effects.energy_loss != R::ZERO {
            // Two thin scatterers at Gauss's points spread a track as the thick one does.
            let mut site = Site::new(&effects, R::HALF, track.particle(), middle);
            for behind in [0.788_675, 0.211_325] {
                site.offset = self.gone + track.path().abs() - R::of(behind) * distance.abs();
                self.push(site);
            }
        }
    }

    #[inline(always)]
    fn at_surface(&mut self, track: &mut Track<R>, crossing: &Crossing<R>) {
        let (facet, [a, b, c, d]) = (&crossing.facet, self.measured);
        let surface = facet.surface();
        let is_measured = (surface == a) | (surface == b) | (surface == c) | (surface == d);
        if is_measured || !crossing.passage.has_material(track) {
            return;
        }
        self.holes += u32::from(self.counts_holes && facet.kind() == SurfaceKind::Sensitive);
        let (at, particle, qop) =
            ([track.position(), track.direction()], *track.particle(), track.qop());
        if self.material
            && let Some(mut site) = Site::on_surface(self.materials, facet, at, &particle, qop)
        {
            site.offset = self.gone + track.path().abs();
            self.push(site);
            track.set_qop(if track.is_backward() {
                site.undo(&particle, qop)
            } else {
                site.pass(&particle, qop).qop
            });
        }
    }
}

/// A stepper without the code for Jacobians.
struct Bare<S>(S);

impl<R: Real, S: Stepper<R>> Stepper<R> for Bare<S> {
    #[inline(always)]
    fn step(&self, track: &mut Track<R>, length: R) -> Curve<R> {
        self.0.step(track, length)
    }

    #[inline(always)]
    fn transport(&self, _track: &mut Track<R>, _curve: &Curve<R>, _fraction: R) {}
}

/// Walks the volumes, unless the track is outside them all.
struct Roaming<'a, R: Real, L: Layout> {
    volumes: VolumeNavigator<'a, R, L>,
    is_outside: bool,
}

impl<R: Real, L: Layout> Navigator<R> for Roaming<'_, R, L> {
    #[inline(always)]
    fn start(&mut self, track: &mut Track<R>, portals: bool) -> Option<Passage> {
        // The start's surface is a measured one.
        self.volumes.start(track, portals);
        None
    }

    #[inline(always)]
    fn prepare(&mut self, track: &mut Track<R>) -> R {
        if self.is_outside { R::of(1000.0) } else { self.volumes.prepare(track) }
    }

    #[inline(always)]
    fn next_stop(&mut self, curve: &Curve<R>) -> R {
        if self.is_outside { R::INFINITY } else { self.volumes.next_stop(curve) }
    }

    #[inline(always)]
    fn arrive(&mut self, track: &mut Track<R>, distance: R, reached: bool) -> Option<Passage> {
        self.volumes.arrive(track, distance, reached)
    }

    #[inline(always)]
    fn surface(&self) -> Facet<R> {
        self.volumes.surface()
    }
}
