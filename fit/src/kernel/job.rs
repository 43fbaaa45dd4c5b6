//! What all the kernels of a fit read and write.

use navray_core::{DeviceCopy, JaggedView, Real, View, ViewMut};
use navray_geometry::flat::Facet;
use navray_navigation::Particle;

use super::matter::Site;
use super::records::{Estimate, Measurement, Node, Point, Prior, Progress};
use super::status::FitStatus;

/// What a track waits for. Each has a queue, so that a launch holds only tracks with work to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Seed,
    RoughFit,
    Survey,
    Fit,
}

#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct Job<'a, R: Real> {
    /// The tracks of this launch.
    pub tracks: View<'a, u32>,
    /// By stage.
    pub queues: [ViewMut<'a, u32>; 4],
    /// Their lengths, and then the most sites that any track has had.
    pub queue_lengths: ViewMut<'a, u32>,

    pub measurements: JaggedView<'a, Measurement<R>>,
    /// One for all tracks, or one for each.
    pub particles: View<'a, Particle<R>>,
    /// None, or one for each track. That of a track without a seed has a q/p of 0.
    pub seeds: View<'a, Point<R>>,
    /// None, or one for each track.
    pub priors: View<'a, Prior<R>>,

    pub progress: ViewMut<'a, Progress<R>>,
    /// Each track's on the target, and then each track's others in the order of their paths.
    pub nodes: ViewMut<'a, Node<R>>,
    /// For the first of those, or for all.
    pub estimates: ViewMut<'a, Estimate<R>>,
    pub sites: ViewMut<'a, Site<R>>,

    pub target: Facet<R>,
    /// The stepper's, in mm.
    pub tolerance: R,
    /// The most that a measurement may add to χ².
    pub outlier_cut: R,
    /// The q/p of all tracks, or 0.
    pub given_qop: R,
    /// How far the target may be from the measurements, in mm.
    pub horizon: R,
    /// How many sites a track has room for, beside those of its measurements.
    pub spare_sites: u32,
    /// Whether the measurements say nothing about q/p, or are not to.
    pub holds_qop: bool,
    pub material: bool,
}

impl<'a, R: Real> Job<'a, R> {
    #[inline(always)]
    pub fn queue(&self, stage: Stage, track: u32) {
        self.queues[stage as usize].set(self.queue_lengths.fetch_add(stage as u32, 1), track);
    }

    /// Queues a track whose survey has found so many `sites`.
    #[inline(always)]
    pub fn queue_surveyed(&self, track: u32, sites: u32) {
        let last = self.queues.len() as u32;
        if self.queue_lengths.at(last) < sites {
            self.queue_lengths.fetch_max(last, sites);
        }
        self.queue(Stage::Fit, track);
    }

    /// The index of the node at a track's first measurement.
    #[inline(always)]
    pub fn first_node(&self, track: u32) -> u32 {
        self.progress.len() + self.measurements.offsets.at(track)
    }

    /// The nodes at a track's measurements.
    #[inline(always)]
    pub fn nodes_of(&self, track: u32) -> ViewMut<'a, Node<R>> {
        self.nodes.slice(self.first_node(track)..self.first_node(track + 1))
    }

    #[inline(always)]
    pub fn first_site(&self, track: u32) -> u32 {
        self.measurements.offsets.at(track) + track * self.spare_sites
    }

    #[inline(always)]
    pub fn sites_of(&self, track: u32) -> ViewMut<'a, Site<R>> {
        self.sites.slice(self.first_site(track)..self.first_site(track + 1))
    }

    #[inline(always)]
    pub fn seed(&self, track: u32) -> Option<Point<R>> {
        self.seeds.get(track).filter(|seed| seed.qop != R::ZERO)
    }

    #[inline(always)]
    pub fn has_prior(&self, track: u32) -> bool {
        self.priors.get(track).is_some_and(|prior| prior.root[0][0] != R::ZERO)
    }

    /// The q/p that a track is held at on the target, or else 0.
    #[inline(always)]
    pub fn held_qop(&self, track: u32) -> R {
        match self.seed(track) {
            Some(seed) if self.holds_qop && self.given_qop == R::ZERO => seed.qop,
            _ => self.given_qop,
        }
    }

    /// Sends a track back to try another seed. If there is none, it ends with `status`.
    #[inline(always)]
    pub fn start_again(&self, track: u32, progress: &mut Progress<R>, status: FitStatus) {
        progress.status = status as u32;
        self.queue(Stage::Seed, track);
    }
}

/// Puts nodes in the order of their paths. They seldom have far to go.
#[inline(always)]
pub fn sort<R: Real>(nodes: ViewMut<'_, Node<R>>) {
    let mut farthest = -R::INFINITY;
    for index in 0..nodes.len() {
        let (node, mut place) = (nodes.at(index), index);
        if node.point.path < farthest {
            while place > 0 && nodes.at(place - 1).point.path > node.point.path {
                nodes.set(place, nodes.at(place - 1));
                place -= 1;
            }
            nodes.set(place, node);
        }
        farthest = farthest.max(node.point.path);
    }
}
