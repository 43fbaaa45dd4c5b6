//! One Gauss-Newton pass over a track, or over one in each lane.
//!
//! It sweeps out along the trajectory to linearise it, filters back to the first site, and smooths
//! out again, moving the nodes. Residuals, outliers and a target among the measurements need
//! another filter, which runs outward.

mod filter;
mod follow;
mod read;
mod residuals;
pub mod scalar;
mod verdict;

use navray_core::Real;
use navray_core::lanes::{Integer, Lanewise, Mask, Number};
use navray_geometry::flat::SurfaceFrame;
use navray_navigation::Particle;

use super::job::Job;
use super::links::{Link, Mishaps, Store};
use super::matter::{PASSIVE, Site, TARGET};

/// What differs between one track at a time and several.
pub trait Lanes<N: Number>: Store<N> {
    /// Makes room for so many sites, if it has none.
    #[inline(always)]
    fn reserve(&mut self, _sites: u32) {}
    /// Where a sweep back begins for tracks of so many sites. A GPU's lanes must be at one site
    /// together: apart, each would write half of a memory sector, which is several times as slow.
    #[inline(always)]
    fn common_sites(&self, sites: u32) -> u32 {
        sites
    }
    /// Waits for the other lanes of a GPU's warp, and gives back `has_work`.
    #[inline(always)]
    fn keep_step(has_work: bool) -> bool {
        has_work
    }
    /// The surfaces with these indices.
    fn surfaces(&self, indices: N::Integer) -> SurfaceFrame<N>;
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
    /// The indices of their first sites, and of their first measurements' nodes.
    first_sites: N::Integer,
    first_nodes: N::Integer,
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
    /// The angle that the track turns through, in radians.
    bending: N,
    /// The most that a measurement adds to χ², and its node's place in the track.
    worst_chi2: N,
    worst_node: N,
}

navray_core::lanewise!(Findings {
    chi2,
    nonlinearity,
    movement,
    looseness,
    bending,
    worst_chi2,
    worst_node
});

impl<'a, R: Real, N: Number<Scalar = R>, L: Lanes<N>> Pass<'a, R, N, L> {
    /// A pass over the tracks of a launch from the one at `first` on, one in each lane, unless none
    /// has work to do. It must [`read`](Self::read), [`follow`](Self::follow) and [`solve`](Self::solve).
    #[inline(always)]
    pub fn new(job: &'a Job<'a, R>, lanes: &'a mut L, is_rough: bool, first: u32) -> Option<Self> {
        let (mut tracks, mut counts, mut most_sites) = (N::Integer::splat(0), N::ZERO, 0);
        let mut particle: Particle<N> = Lanewise::everywhere(&job.particles.at(0));
        let (mut inner, mut priors, mut stride) = (N::ZERO, N::ZERO, N::ONE);
        let (mut first_sites, mut first_nodes) = (tracks, tracks);
        for lane in 0..N::LANES {
            let Some(track) = job.tracks.get(first + lane as u32) else { break };
            let progress = job.progress.at(track);
            let sites = if progress.status == 0 { progress.sites } else { 0 };
            tracks.set_lane(lane, track as i32);
            first_sites.set_lane(lane, job.first_site(track) as i32);
            first_nodes.set_lane(lane, job.first_node(track) as i32);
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
            return None;
        }
        lanes.reserve(most_sites);
        let for_all = job.estimates.len() > job.progress.len() || job.outlier_cut.is_finite();
        let surveyed = N::Mask::splat(!is_rough) & counts.above(N::ZERO);
        let zero = N::ZERO;
        Some(Self {
            job,
            lanes,
            is_rough,
            tracks,
            first_sites,
            first_nodes,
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
                bending: zero,
                worst_chi2: zero,
                worst_node: zero,
            },
            failed: Mask::NONE,
        })
    }

    /// Filters and smooths, and sends each track on.
    #[inline(always)]
    pub fn solve(&mut self) {
        let Mishaps { failed, stops, .. } = Link::load(self.lanes, 0);
        self.failed = failed.above(N::ZERO);
        let deviation = apart!(self.filter());
        if self.two_filters.any() {
            apart!(self.find_residuals());
        }
        apart!(self.smooth(deviation));
        self.decide(stops);
    }

    #[inline(always)]
    fn site(&self, place: u32, lane: usize) -> Site<R> {
        self.job.sites.at(self.first_sites.lane(lane) as u32 + place)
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
            place @ 0.. => self.first_nodes.lane(lane) as u32 + place as u32,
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
