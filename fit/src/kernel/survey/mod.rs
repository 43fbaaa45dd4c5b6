//! Navigates along a fitted trajectory, to find the target, the material and the holes.
//!
//! Each leg begins anew at a node, so it stays on the track however that has scattered. A measured
//! surface counts whether or not the leg meets its mask.

mod roaming;
mod surveyor;

use core::hint::cold_path;

use navray_core::algebra::{add_scaled, norm_l1};
use navray_core::{DeviceCopy, Kernel, Real, Zeroable};
use navray_geometry::flat::{DetectorView, FacetId, Layout, NONE, SurfaceId, VolumeId};
use navray_navigation::actor::{PathLimit, StepLimit};
use navray_navigation::field::Field;
use navray_navigation::stepper::RungeKutta;
use navray_navigation::{Navigator, Passage, Status, Track, take_step};

use self::roaming::{Bare, Roaming};
use self::surveyor::Surveyor;
use super::bound::distance_to;
use super::job::{Job, sort};
use super::kernels::is_built;
use super::matter::{Site, nonzero};
use super::records::{Node, Point};
use super::status::FitStatus;

/// A target within this many mm of the first measurement comes just before it.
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
    const RESIDENT_BLOCKS: u32 = if TUNED { 3 } else { 1 };
    const PORTABLE: bool = !TUNED;

    #[inline(always)]
    fn run(&self, thread: u32) {
        if const { !is_built::<R>(TUNED, F::UNIFORM) } {
            unreachable!("this kernel is not built for this device and precision");
        }
        let (job, track) = (&self.job, self.job.tracks.at(thread));
        let mut surveyor =
            Surveyor::new(&self.detector.materials, job.sites_of(track), job.material, !TUNED);
        let outcome = self.survey(track, &mut surveyor);
        let mut progress = job.progress.at(track);
        (progress.sites, progress.target_site) = (surveyor.count, surveyor.target_site);
        (progress.holes, progress.surveys) = (surveyor.holes, progress.surveys + 1);
        match outcome {
            _ if surveyor.count > surveyor.sites.len() => {
                progress.status = FitStatus::TooMuchMaterial as u32;
            }
            Ok(()) => job.queue_surveyed(track, surveyor.count),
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

        let first = nodes.at(0).point;
        let ahead = distance_to(&job.target.surface_frame(), first.position, first.direction);
        let mut leg =
            Leg { next: 0, path: first.path, backward: ahead <= R::of(TOUCHING), seeks: true };
        let mut qop = first.qop;
        if leg.backward {
            surveyor.count = 1;
            qop = self.site_at(index, &nodes.at(0), 0).undo(&particle, qop);
        }
        let mut track =
            Track::new(particle, first.position, first.direction, nonzero(qop), R::ZERO);
        // The first leg begins as if another had ended.
        match (leg.backward, ahead >= R::of(-TOUCHING)) {
            (true, true) => track.stop(Status::ReachedTarget),
            (true, false) => track.stop(Status::Aborted),
            (false, _) => track.stop(Status::PathLimit),
        }
        let mut navigator = Roaming::new(&self.detector, &job.target, false, false);

        // One loop for all legs, so that a warp's threads do not wait for each other at each node.
        loop {
            if !track.is_alive() {
                let is_outside = matches!(track.status(), Status::LeftWorld | Status::OutsideWorld);
                let (mut position, mut direction, mut qop) =
                    (track.position(), track.direction(), track.qop());
                let has_arrived = self.end_leg(index, &mut leg, &track, surveyor)?;
                let (mut surface, mut is_in_step) = (NONE, false);
                if has_arrived {
                    let node = nodes.at(leg.next);
                    if !surveyor.has_hit {
                        cold_path();
                        let site = self.site_at(index, &node, leg.next);
                        // Two measurements of one crossing share its material.
                        let is_again = surveyor.is_at_same_crossing();
                        surveyor.push(if is_again { Site::of_node(None, leg.next) } else { site });
                    }
                    (direction, qop, surface) =
                        (node.point.direction, node.point.qop, node.surface);
                    let frame = self.detector.facet(surface).surface_frame();
                    let slide = distance_to(&frame, node.point.position, direction);
                    position = add_scaled(node.point.position, slide, direction);
                    is_in_step = surveyor.has_hit && norm_l1(position - track.position()) < R::ONE;
                    (leg.next, leg.path, surveyor.gone) =
                        (leg.next + 1, node.point.path + slide, R::ZERO);
                }
                if leg.next == nodes.len() && !leg.seeks {
                    return Ok(());
                }
                surveyor.begin_leg(nodes, &leg, job.horizon);
                let volume = track.volume();
                track = Track::new(particle, position, direction, nonzero(qop), R::ZERO)
                    .starting_on(SurfaceId::new(surface));
                track = if leg.backward { track.backward() } else { track };
                if is_in_step {
                    track.set_volume(volume);
                } else {
                    cold_path();
                    navigator = Roaming::new(
                        &self.detector,
                        &job.target,
                        leg.seeks,
                        is_outside && !has_arrived,
                    );
                    navigator.start(&mut track, false);
                }
            }
            let mut actors = (PathLimit(surveyor.length), StepLimit(MOST_STEPS), &mut *surveyor);
            let passage = take_step(&mut track, &stepper, &mut navigator, &mut actors);
            let portal = self.portal(&track, surveyor.volume);
            if passage == Some(Passage::Hit) || portal.is_some() {
                let facet = if portal.is_some() {
                    self.detector.facet_at(portal)
                } else {
                    navigator.surface()
                };
                surveyor.cross(&mut track, &facet, leg.next);
            }
        }
    }

    /// The portal whose material counts, if a track has just left the volume `before`. A navigator
    /// would spend a step on it.
    #[inline(always)]
    fn portal(&self, track: &Track<R>, before: u32) -> FacetId {
        let (now, has_material) =
            (track.volume(), self.job.material && self.detector.materials.on_portals());
        if !has_material || now == before || !track.is_alive() {
            return FacetId::NONE;
        }
        let (entered, left) = if track.is_backward() { (before, now) } else { (now, before) };
        let (entered, left) = (VolumeId::new(entered), VolumeId::new(left));
        self.detector.entry_link(entered, left, track.position(), track.direction()).facet
    }

    /// Tells whether the next leg begins at the next node, and not where `track` has ended.
    #[inline(always)]
    fn end_leg(
        &self,
        index: u32,
        leg: &mut Leg<R>,
        track: &Track<R>,
        surveyor: &mut Surveyor<'_, R>,
    ) -> Result<bool, FitStatus> {
        let job = &self.job;
        (leg.path, surveyor.gone) = (leg.path + track.path(), surveyor.gone + track.path().abs());
        match track.status() {
            Status::Aborted => Ok(false),
            Status::LeftWorld | Status::OutsideWorld => Ok(!leg.seeks),
            Status::ReachedTarget => {
                let point = Point {
                    position: track.position(),
                    qop: if leg.backward && job.holds_qop {
                        job.held_qop(index)
                    } else {
                        track.qop()
                    },
                    direction: track.direction(),
                    path: leg.path,
                    curvature: track.curvature(),
                    time: R::ZERO,
                };
                job.nodes
                    .set(index, Node { point, surface: NONE, track: index, ..Zeroable::zeroed() });
                surveyor.add_target(leg.backward);
                leg.seeks = false;
                Ok(core::mem::replace(&mut leg.backward, false))
            }
            Status::PathLimit if !leg.backward && leg.next < job.nodes_of(index).len() => Ok(true),
            Status::PathLimit => Err(FitStatus::MissedTarget),
            Status::Stopped => Err(FitStatus::Stopped),
            _ => Err(FitStatus::Lost),
        }
    }

    /// The site of the node at this `place` in a track.
    #[inline(always)]
    fn site_at(&self, track: u32, node: &Node<R>, place: u32) -> Site<R> {
        let (detector, particle) = (&self.detector, self.job.particles.at_or_last(track));
        let (facet, at) =
            (detector.facet(node.surface), [node.point.position, node.point.direction]);
        let mut site = None;
        if self.job.material {
            site = Site::on_surface(&detector.materials, &facet, at, &particle, node.point.qop);
        }
        Site::of_node(site, place)
    }
}

/// A stretch from one node to the next. Before the first and behind the last, it goes to the target.
pub struct Leg<R> {
    /// The place of the node that it ends at.
    next: u32,
    /// At its start.
    path: R,
    backward: bool,
    /// Whether the target is yet to be found.
    seeks: bool,
}
