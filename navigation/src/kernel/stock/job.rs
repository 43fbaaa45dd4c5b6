//! What a launch of any stock kernel reads and writes.

use navray_core::algebra::Matrix6;
use navray_core::{DeviceCopy, JaggedView, JaggedViewMut, Pod, Random, Real, View, ViewMut};
use navray_geometry::flat::{DetectorView, Layout};

use super::{Outcome, Start};
use crate::kernel::actor::{
    Actor, Hit, HitRecorder, LoopLimit, MaterialStep, MaterialTotals, MomentumLimit, PathLimit,
    Recording, Sampling, StepLimit,
};
use crate::kernel::interaction::Straggling;
use crate::kernel::parameters::Covariance;
use crate::kernel::particle::Particle;
use crate::kernel::track::Track;

/// The random streams of one track, which [`Random`] calls events.
pub const SURFACE_STREAM: u32 = 0x7472_0001;
pub const VOLUME_STREAM: u32 = 0x7472_0002;
const SMEARING_STREAM: u32 = 0x7472_0003;

/// What a launch writes. An empty view is an output that is not wanted.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct Outputs<'a, R: Real> {
    pub outcomes: ViewMut<'a, Outcome<R>>,
    pub hits: JaggedViewMut<'a, Hit<R>>,
    pub covariances: JaggedViewMut<'a, Covariance<R>>,
    pub jacobians: JaggedViewMut<'a, Matrix6<R>>,
    pub material_totals: ViewMut<'a, MaterialTotals<R>>,
    pub material_steps: JaggedViewMut<'a, MaterialStep<R>>,
}

/// What a launch reads, track by track.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct Inputs<'a, R: Real> {
    pub starts: View<'a, Start<R>>,
    /// None, one for all tracks, or one for each; and so for the next three.
    pub covariances: View<'a, Covariance<R>>,
    pub particles: View<'a, Particle<R>>,
    pub events: View<'a, u64>,
    pub routes: JaggedView<'a, u32>,
    /// The track of each output row, when only some are run again.
    pub selection: View<'a, u32>,
}

/// What all the kernels share.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct Job<'a, R: Real> {
    /// The output row of each thread, or none if they are in order.
    pub order: View<'a, u32>,
    pub inputs: Inputs<'a, R>,
    pub outputs: Outputs<'a, R>,
    pub particle: Particle<R>,
    pub path_limit: R,
    pub momentum_limit: R,
    pub smearing: [R; 2],
    /// By surface, in place of `smearing`, or none.
    pub resolutions: View<'a, [R; 2]>,
    pub seed: u64,
    pub step_limit: u32,
    pub recording: Recording,
    pub straggling: Straggling,
    pub ends_loopers: bool,
    pub material: bool,
    pub simulate: bool,
}

/// Where a thread's track is among the outputs and among the inputs.
#[derive(Clone, Copy)]
pub struct Place {
    pub row: u32,
    pub index: u32,
}

/// The track's own value, the one for all, or `usual`.
#[inline(always)]
fn own_or<T: Pod>(values: View<'_, T>, index: u32, usual: T) -> T {
    if values.is_empty() { usual } else { values.at_or_last(index) }
}

impl<'a, R: Real> Job<'a, R> {
    #[inline(always)]
    pub fn place(&self, thread: u32) -> Place {
        let row = self.order.get(thread).unwrap_or(thread);
        Place { row, index: self.inputs.selection.get(row).unwrap_or(row) }
    }

    /// Hints that a thread's track will begin soon. A record may lie across two cache lines.
    #[inline(always)]
    pub fn prefetch(&self, thread: u32) {
        let Place { row, index } = self.place(thread);
        self.inputs.starts.prefetch(index);
        self.inputs.starts.prefetch(index + 1);
        self.outputs.outcomes.prefetch(row);
        self.outputs.outcomes.prefetch(row + 1);
        if self.inputs.covariances.len() > 1 {
            self.inputs.covariances.prefetch(index);
        }
        if self.outputs.hits.rows() > 0 {
            self.outputs.hits.offsets.prefetch(row);
            self.outputs.hits.counts.prefetch(row);
        }
    }

    #[inline(always)]
    pub fn track<L: Layout>(&self, detector: &DetectorView<'_, R, L>, place: Place) -> Track<R> {
        let particle = own_or(self.inputs.particles, place.index, self.particle);
        self.inputs.starts.at(place.index).track(detector, particle)
    }

    #[inline(always)]
    pub fn with_covariance(&self, track: Track<R>, place: Place) -> Track<R> {
        match self.inputs.covariances.len() {
            0 => track,
            _ => track.with_covariance(self.inputs.covariances.at_or_last(place.index)),
        }
    }

    #[inline(always)]
    pub fn limits(&self) -> impl Actor<R> {
        let path = (PathLimit(self.path_limit), LoopLimit::new(self.ends_loopers));
        (path, MomentumLimit(self.momentum_limit), StepLimit(self.step_limit))
    }

    /// The event changes the key by SplitMix64's bijection (Steele, Lea and Flood), which keeps 0.
    #[inline(always)]
    fn random(&self, stream: u32, place: Place) -> Random {
        let event = own_or(self.inputs.events, place.index, 0);
        let mixed = (event ^ event >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        Random::new(
            self.seed ^ mixed ^ mixed >> 31,
            stream,
            self.inputs.starts.at(place.index).id(),
        )
    }

    #[inline(always)]
    pub fn sampling(&self, stream: u32, place: Place) -> Option<Sampling> {
        self.simulate.then_some(Sampling::new(self.random(stream, place), self.straggling))
    }

    #[inline(always)]
    pub fn recorder(&self, place: Place) -> HitRecorder<'a, R> {
        HitRecorder::new(self.recording, self.outputs.hits, place.row)
    }

    #[inline(always)]
    pub fn smearing(&self, recorder: HitRecorder<'a, R>, place: Place) -> HitRecorder<'a, R> {
        if self.smearing[0] + self.smearing[1] > R::ZERO || !self.resolutions.is_empty() {
            recorder.with_smearing(
                self.smearing,
                self.resolutions,
                self.random(SMEARING_STREAM, place),
            )
        } else {
            recorder
        }
    }

    #[inline(always)]
    pub fn finish(&self, place: Place, track: &Track<R>, recorder: &HitRecorder<'_, R>) {
        if !self.outputs.outcomes.is_empty() {
            self.outputs.outcomes.set(place.row, Outcome::of(track, recorder.sensitive_hits()));
        }
    }
}
