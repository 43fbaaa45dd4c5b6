//! The tracks in a vector's lanes: how they begin and end.

use std::ops::Range;

use navray_core::algebra::Vector3;
use navray_core::lanes::{Integer, LanesIn, Lanewise, MOST_LANES, Wide};
use navray_core::{JaggedViewMut, Real, Zeroable};
use navray_geometry::flat::{NONE, VolumeId};

use super::navigation::Stops;
use super::search::Search;
use super::{InLanes, apart};
use crate::kernel::actor::{HitRecorder, LoopLimit, Sampling};
use crate::kernel::curve::Curve;
use crate::kernel::kinematics::Kinematics;
use crate::kernel::navigator::recent::Recent;
use crate::kernel::navigator::{Navigator, Passage, VolumeNavigator};
use crate::kernel::status::Status;
use crate::kernel::stock::job::{Place, SURFACE_STREAM};
use crate::kernel::track::Track;
use crate::kernel::transport::Transport;

/// Sorted tracks lie all over memory, so their records are fetched this many tracks early.
const AHEAD: u32 = 4;

/// What one track keeps outside the vectors.
pub struct Lane<'a, R: Real> {
    /// Its status and flags. The rest is out of date while the track is under way.
    pub track: Track<R>,
    pub navigator: VolumeNavigator<'a, R>,
    pub recorder: HitRecorder<'a, R>,
    pub sampling: Option<Sampling>,
    place: Place,
}

/// As many tracks as `W` has lanes. Each `u32` has a bit for each lane.
pub struct Bundle<'a, R: Real, W: Wide<Scalar = R>> {
    pub kernel: &'a InLanes<'a, R>,
    pub has_covariance: bool,
    /// Whether the actors see portals.
    pub portals: bool,
    /// The launch's places that it has taken and not yet begun.
    waiting: Range<u32>,
    is_last_share: bool,
    pub lanes: [Lane<'a, R>; MOST_LANES],
    /// Those with a track, ended or not.
    occupied: u32,
    pub alive: u32,
    /// Those that take the present step. The others' trials have failed.
    pub stepping: u32,
    /// Those that have yet to report the portal on this side of a boundary.
    pub entering: u32,
    /// Those on the outer side of a jump of the field.
    pub outside_field: u32,

    pub state: Kinematics<W>,
    pub transport: Transport<W>,
    pub steps: W::Integer,
    /// How often the present step has been tried.
    pub tries: W::Integer,
    pub loop_limit: LoopLimit<W>,
    pub volume: W::Integer,
    pub recent: Recent<W>,
    /// The most that the next step may be, in mm.
    pub limit: W,

    pub curve: Curve<W>,
    pub stops: Stops<W>,
    pub search: Search<R>,
    /// What each has reached, and how.
    pub facet: W::Integer,
    pub passages: [Passage; MOST_LANES],
}

impl<'a, R: Real, W: Wide<Scalar = R>> Bundle<'a, R, W> {
    #[inline(always)]
    pub fn new(kernel: &'a InLanes<'a, R>) -> Self {
        let (job, int) = (&kernel.job, W::Integer::splat);
        let idle = Track::<R>::new(job.particle, Vector3::zeroed(), Vector3::x(), R::ONE, R::ZERO);
        let ahead = Curve::new(idle.position(), R::ONE, [Vector3::zeroed(); 4]);
        Self {
            kernel,
            has_covariance: !job.inputs.covariances.is_empty(),
            portals: job.material && kernel.detector.materials.on_portals()
                || job.recording.wants_portals(),
            waiting: 0..0,
            is_last_share: false,
            lanes: std::array::from_fn(|_| Lane {
                track: idle,
                navigator: VolumeNavigator::new(&kernel.detector),
                recorder: HitRecorder::new(job.recording, JaggedViewMut::EMPTY, 0),
                sampling: None,
                place: Place { row: 0, index: 0 },
            }),
            occupied: 0,
            alive: 0,
            stepping: 0,
            entering: 0,
            outside_field: 0,
            state: Lanewise::everywhere(&idle.state),
            transport: Lanewise::everywhere(&idle.transport),
            steps: int(0),
            tries: int(0),
            loop_limit: Lanewise::everywhere(&LoopLimit::<R>::default()),
            volume: int(NONE as i32),
            recent: Recent::new(),
            limit: W::INFINITY,
            curve: Lanewise::everywhere(&ahead),
            stops: Stops::new(&kernel.detector),
            search: Search::default(),
            facet: int(0),
            passages: [Passage::Hit; MOST_LANES],
        }
    }

    /// Ends the tracks in these lanes, unless they have ended already.
    #[inline(always)]
    pub fn stop(&mut self, lanes: u32, status: Status) {
        for lane in LanesIn(lanes & self.alive) {
            self.lanes[lane].track.stop(status);
        }
        self.alive &= !lanes;
    }

    /// Gives idle lanes new tracks while there are any. Tells whether any track is under way.
    #[inline(always)]
    pub fn refill(&mut self) -> bool {
        let all = (1 << W::LANES) - 1;
        while self.occupied != self.alive || self.alive != all && !self.is_last_share {
            let (mut new, mut on_surfaces) = (0, 0);
            apart!(for lane in LanesIn(all & !self.alive) {
                if self.occupied & 1 << lane != 0 {
                    self.finish(lane);
                }
                if let Some(place) = self.next_place() {
                    on_surfaces |= u32::from(self.start(lane, place)) << lane;
                    new |= 1 << lane;
                }
            });
            self.visit(on_surfaces);
            apart!(for lane in LanesIn(new & self.alive) {
                self.locate(lane);
            });
        }
        self.alive != 0
    }

    #[inline(always)]
    fn next_place(&mut self) -> Option<Place> {
        let job = &self.kernel.job;
        if self.waiting.is_empty() && !self.is_last_share {
            self.waiting = self.kernel.take_share();
            self.is_last_share = self.waiting.is_empty();
            self.waiting.clone().take(AHEAD as usize).for_each(|thread| job.prefetch(thread));
        }
        if self.waiting.len() > AHEAD as usize {
            job.prefetch(self.waiting.start + AHEAD);
        }
        Some(job.place(self.waiting.next()?))
    }

    /// Tells whether the track starts on a surface, which its actors must see first.
    #[inline(always)]
    fn start(&mut self, lane: usize, place: Place) -> bool {
        let InLanes { detector, job, .. } = self.kernel;
        let Lane { track, navigator, recorder, sampling, place: own } = &mut self.lanes[lane];
        let new = job.with_covariance(job.track(detector, place), place);
        if self.has_covariance {
            self.transport.insert(lane, &new.transport);
        }
        self.state.insert(lane, &new.state);
        track.take_over(&new);
        (*navigator, *own) = (VolumeNavigator::new(detector), place);
        *recorder = (job.smearing(job.recorder(place), place).after_material(job.material))
            .with_covariances(job.outputs.covariances);
        *sampling = job.sampling(SURFACE_STREAM, place);
        let passage = if track.is_alive() { navigator.start(track, self.portals) } else { None };

        self.steps.set_lane(lane, 0);
        self.tries.set_lane(lane, 0);
        self.loop_limit.insert(lane, &LoopLimit::<R>::new(job.ends_loopers));
        self.volume.set_lane(lane, NONE as i32);
        self.limit.set_lane(lane, R::INFINITY);
        self.facet.set_lane(lane, track.start_surface().index() as i32);
        self.passages[lane] = Passage::Hit;
        self.occupied |= 1 << lane;
        self.alive |= u32::from(track.is_alive()) << lane;
        self.outside_field &= !(1 << lane);
        passage.is_some()
    }

    /// Finds the first volume, now that the start's material has acted.
    #[inline(always)]
    fn locate(&mut self, lane: usize) {
        let Lane { track, navigator, .. } = &mut self.lanes[lane];
        track.state.direction = self.state.direction.extract(lane);
        track.past_start_material = false;
        navigator.locate(track);
        self.recent.insert(lane, &navigator.recent);
        self.volume.set_lane(lane, navigator.volume.index() as i32);
        self.entering =
            self.entering & !(1 << lane) | u32::from(navigator.came_from.is_some()) << lane;
        self.alive &= !(u32::from(!track.is_alive()) << lane);
    }

    /// Brings a lane's [`Track`] up to date, but for its covariance.
    #[inline(always)]
    pub fn update_track(&mut self, lane: usize) {
        let track = &mut self.lanes[lane].track;
        track.state = self.state.extract(lane);
        track.steps = self.steps.lane(lane) as u32;
        track.volume = VolumeId::new(self.volume.lane(lane) as u32);
    }

    #[inline(always)]
    fn finish(&mut self, lane: usize) {
        self.update_track(lane);
        let Lane { track, recorder, place, .. } = &self.lanes[lane];
        self.kernel.job.finish(*place, track, recorder);
        self.occupied &= !(1 << lane);
    }
}
