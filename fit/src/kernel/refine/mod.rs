//! One Gauss-Newton pass over a track, or over one in each lane.
//!
//! It sweeps out along the trajectory to linearise it, filters back to the first site, and smooths
//! out again, moving the nodes. Residuals, outliers and a target among the measurements need
//! another filter, which runs outward.

mod filter;
mod linearise;
mod residuals;
mod verdict;

use navray_core::lanes::{Integer, Lanewise, Mask, Number};
use navray_core::{DeviceCopy, Kernel, Real, ViewMut};
use navray_geometry::flat::{DetectorView, SurfaceFrame};
use navray_navigation::Particle;
use navray_navigation::field::Field;

use super::flight::{Flight, Goal, Single};
use super::job::Job;
use super::kernels::is_built;
use super::links::{Interleaved, Quad, Store};
use super::matter::{PASSIVE, TARGET};

/// What differs between one track at a time and several.
pub trait Lanes<N: Number>: Store<N> {
    /// Makes room for so many sites, if it has none.
    #[inline(always)]
    fn reserve(&mut self, _sites: u32) {}
    /// The surfaces with these indices.
    fn surfaces(&self, indices: N::Integer) -> SurfaceFrame<N>;
    /// As [`Flight::go_to`], in the detector's field.
    fn fly(&self, flight: &mut Flight<N>, goal: &Goal<N>, tolerance: N, wanted: N::Mask);
    /// Does some work, in a function of its own if that is quicker to compile.
    fn apart<T>(work: impl FnOnce() -> T) -> T;
}

macro_rules! apart {
    ($work:expr) => {
        L::apart(
            #[inline(always)]
            || $work,
        )
    };
}
use apart;

/// Runs `$body` for each lane in which `$mask` holds.
macro_rules! for_lanes {
    ($lane:ident in $mask:expr, $body:block) => {
        let flags = N::select($mask, N::ONE, N::ZERO);
        for $lane in 0..N::LANES {
            if flags.lane($lane) != <R as Real>::ZERO $body
        }
    };
}
use for_lanes;

/// A pass under way.
pub struct Pass<'a, R: Real, N: Number<Scalar = R>, L> {
    job: &'a Job<'a, R>,
    lanes: &'a mut L,
    /// Whether the tracks have yet to be surveyed.
    is_rough: bool,
    tracks: N::Integer,
    /// How many sites each has, or 0 in an idle lane; and the most of those.
    counts: N,
    most_sites: u32,
    particle: Particle<N>,
    /// The share of its deviation that each node moves by.
    stride: N,
    /// Those that want the outward filter, and those that have a prior.
    two_filters: N::Mask,
    has_prior: N::Mask,
    found: Findings<N>,
    failed: N::Mask,
    stops: N::Mask,
}

/// What a pass has found.
#[derive(Clone, Copy)]
struct Findings<N> {
    chi2: N,
    /// How far it is from converged, how far it has moved since the survey, and how loose its
    /// loosest parameter is. Each is in units of what is allowed.
    nonlinearity: N,
    movement: N,
    looseness: N,
    /// The most that a measurement adds to χ², and its node's place in the track.
    worst_chi2: N,
    worst_node: N,
}

navray_core::lanewise!(Findings {
    chi2,
    nonlinearity,
    movement,
    looseness,
    worst_chi2,
    worst_node
});

impl<'a, R: Real, N: Number<Scalar = R>, L: Lanes<N>> Pass<'a, R, N, L> {
    /// Makes a pass over the tracks of a launch from the one at `first` on, one in each lane.
    #[inline(always)]
    pub fn run(job: &'a Job<'a, R>, lanes: &'a mut L, is_rough: bool, first: u32) {
        let (mut tracks, mut counts, mut most_sites) = (N::Integer::splat(0), N::ZERO, 0);
        let mut particle: Particle<N> = Lanewise::everywhere(&job.particles.at(0));
        let (mut inner, mut priors, mut stride) = (N::ZERO, N::ZERO, N::ONE);
        for lane in 0..N::LANES {
            let Some(track) = job.tracks.get(first + lane as u32) else { break };
            let progress = job.progress.at(track);
            let sites = if progress.status == 0 { progress.sites } else { 0 };
            tracks.set_lane(lane, track as i32);
            counts.set_lane(lane, R::of_i32(sites as i32));
            inner.set_lane(lane, R::of_i32(progress.target_site as i32));
            priors.set_lane(lane, R::of_i32(job.has_prior(track).into()));
            stride.set_lane(
                lane,
                R::of(if verdict::goes_half_way(progress.passes) { 0.5 } else { 1.0 }),
            );
            particle.insert(lane, &job.particles.at_or_last(track));
            most_sites = most_sites.max(sites);
        }
        if most_sites == 0 {
            return;
        }
        lanes.reserve(most_sites);
        let for_all = job.estimates.len() > job.progress.len() || job.outlier_cut.is_finite();
        let surveyed = N::Mask::splat(!is_rough) & counts.above(N::ZERO);
        let zero = N::ZERO;
        let mut pass = Self {
            job,
            lanes,
            is_rough,
            tracks,
            counts,
            most_sites,
            particle,
            stride,
            two_filters: surveyed & (N::Mask::splat(for_all) | inner.above(zero)),
            has_prior: surveyed & priors.above(zero),
            found: Findings {
                chi2: zero,
                nonlinearity: zero,
                movement: zero,
                looseness: zero,
                worst_chi2: zero,
                worst_node: zero,
            },
            failed: Mask::NONE,
            stops: Mask::NONE,
        };
        apart!(pass.linearise());
        let deviation = apart!(pass.filter());
        if pass.two_filters.any() {
            apart!(pass.find_residuals());
        }
        apart!(pass.smooth(deviation));
        pass.decide();
    }

    /// The lanes whose tracks have this site.
    #[inline(always)]
    fn reaching(&self, site: u32) -> N::Mask {
        N::splat(R::of_i32(site as i32)).below(self.counts)
    }

    #[inline(always)]
    fn track(&self, lane: usize) -> u32 {
        self.tracks.lane(lane) as u32
    }

    /// The index of the node that a site names in one lane.
    #[inline(always)]
    fn node_index(&self, node: N, lane: usize) -> u32 {
        match node.lane(lane).to_i32() {
            place @ 0.. => self.job.first_node(self.track(lane)) + place as u32,
            _ => self.track(lane),
        }
    }
}

#[inline(always)]
fn is_node<N: Number>(node: N) -> N::Mask {
    node.above(N::of(PASSIVE))
}

#[inline(always)]
fn is_target<N: Number>(node: N) -> N::Mask {
    node.equals(N::of(TARGET))
}

/// Each thread makes a pass over one track after another.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct Refine<'a, R: Real, F: Field<R>, const TUNED: bool> {
    pub job: Job<'a, R>,
    pub detector: DetectorView<'a, R>,
    pub field: F,
    pub links: ViewMut<'a, Quad<R>>,
    /// How many sites each thread has room for there.
    pub capacity: u32,
    pub threads: u32,
    pub is_rough: bool,
}

impl<R: Real, F: Field<R>, const TUNED: bool> Kernel for Refine<'_, R, F, TUNED> {
    const RESIDENT_BLOCKS: u32 = if TUNED { 3 } else { 1 };
    const PORTABLE: bool = !TUNED;

    #[inline(always)]
    fn run(&self, thread: u32) {
        if const { !is_built::<R>(TUNED) } {
            unreachable!("this kernel is not built for this device and precision");
        }
        let store = Interleaved::new(self.links, thread, self.capacity);
        let (mut lane, mut place) = (OneLane { kernel: self, store }, thread);
        while place < self.job.tracks.len() {
            Pass::<R, R, _>::run(&self.job, &mut lane, self.is_rough, place);
            place += self.threads;
        }
    }
}

struct OneLane<'a, R: Real, F: Field<R>, const TUNED: bool> {
    kernel: &'a Refine<'a, R, F, TUNED>,
    store: Interleaved<'a, R>,
}

impl<R: Real, F: Field<R>, const TUNED: bool> Store<R> for OneLane<'_, R, F, TUNED> {
    #[inline(always)]
    fn put(&mut self, place: u32, quad: [R; 4]) {
        self.store.put(place, quad);
    }

    #[inline(always)]
    fn get(&self, place: u32) -> [R; 4] {
        self.store.get(place)
    }
}

impl<R: Real, F: Field<R>, const TUNED: bool> Lanes<R> for OneLane<'_, R, F, TUNED> {
    #[inline(always)]
    fn surfaces(&self, index: i32) -> SurfaceFrame<R> {
        self.kernel.detector.facet(index as u32).surface_frame()
    }

    #[inline(always)]
    fn fly(&self, flight: &mut Flight<R>, goal: &Goal<R>, tolerance: R, wanted: bool) {
        flight.go_to(goal, &Single(&self.kernel.field), tolerance, wanted);
    }

    #[inline(always)]
    fn apart<T>(work: impl FnOnce() -> T) -> T {
        work()
    }
}
