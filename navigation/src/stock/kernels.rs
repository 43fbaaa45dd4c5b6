//! Three kernels cover every setting. The two that most runs need leave out all the rest,
//! and also come in narrow layouts.

use navray_core::algebra::Matrix6;
use navray_core::{DeviceCopy, JaggedView, JaggedViewMut, Kernel, Random, Real, View, ViewMut};
use navray_geometry::flat::{DetectorView, Facet, Layout, NONE, Stock};
use navray_geometry::shape::{ConcentricCylinder, DriftCell, Rectangle, Ring, Straw, Trapezoid};

use super::{Outcome, Start};
use crate::actor::recorder::writer;
use crate::actor::{
    Hit, HitRecorder, MaterialStep, MaterialTotals, MaterialTracer, MomentumLimit, PathLimit,
    Recording, Sampling, StepLimit, StopAt, SurfaceInteraction, VolumeInteraction,
};
use crate::field::{AnyField, ConstantField};
use crate::interaction::Straggling;
use crate::navigator::{DirectNavigator, Either, NearMisses, Toward, VolumeNavigator};
use crate::propagate::propagate_together;
use crate::stepper::RungeKutta;
use crate::{Actor, Covariance, Particle, Track, propagate};

navray_device::kernels! {
    navigate<R> = Navigate<'_, R, Stock>;
    navigate_modules<R> = Navigate<'_, R, Modules>;
    navigate_tubes<R> = Navigate<'_, R, Tubes>;
    transport<R> = Transport<'_, R, Stock, false>;
    transport_tubes<R> = Transport<'_, R, Tubes, true>;
    propagate_any<R> = PropagateAny<'_, R>;
}

/// Flat modules in tubes around the beam. Its shapes are in their places in the stock layout.
#[derive(Clone, Copy)]
pub struct Modules;

impl Layout for Modules {
    type Shapes<R: Real> = (Rectangle<R>, Trapezoid<R>, Ring<R>, ConcentricCylinder<R>);
    const ONLY_TUBES: bool = true;
}

/// Those, and wires.
#[derive(Clone, Copy)]
pub struct Tubes;

impl Layout for Tubes {
    type Shapes<R: Real> =
        (Rectangle<R>, Trapezoid<R>, Ring<R>, ConcentricCylinder<R>, DriftCell<R>, Straw<R>);
    const ONLY_TUBES: bool = true;
}

/// The random streams of one track, which [`Random`] calls events.
const SURFACE_STREAM: u32 = 0x7472_0001;
const VOLUME_STREAM: u32 = 0x7472_0002;
const SMEARING_STREAM: u32 = 0x7472_0003;

/// In `f32`, 128 registers a thread are fastest, although a few values then spill.
const fn resident_blocks<R: Real>(block_threads: u32) -> u32 {
    2048 / size_of::<R>() as u32 / block_threads
}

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
    /// None, one for all tracks, or one for each; and so for the routes.
    pub covariances: View<'a, Covariance<R>>,
    pub routes: JaggedView<'a, u32>,
    /// The track of each output row, when only some are run again.
    pub selection: View<'a, u32>,
}

/// What all three kernels share.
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
    pub step_limit: u32,
    pub recording: Recording,
}

impl<'a, R: Real> Job<'a, R> {
    /// A thread's output row, the index of its track, and that track's start.
    #[inline(always)]
    fn start(&self, thread: u32) -> (u32, u32, Start<R>) {
        let row = self.order.get(thread).unwrap_or(thread);
        let index = self.inputs.selection.get(row).unwrap_or(row);
        (row, index, self.inputs.starts.at(index))
    }

    #[inline(always)]
    fn with_covariance(&self, track: Track<R>, index: u32) -> Track<R> {
        match self.inputs.covariances.len() {
            0 => track,
            count => track.with_covariance(self.inputs.covariances.at(index.min(count - 1))),
        }
    }

    #[inline(always)]
    fn limits(&self) -> impl Actor<R> {
        (PathLimit(self.path_limit), MomentumLimit(self.momentum_limit), StepLimit(self.step_limit))
    }

    #[inline(always)]
    fn recorder(&self, row: u32) -> HitRecorder<'a, R> {
        HitRecorder::new(self.recording, self.outputs.hits, row)
    }

    #[inline(always)]
    fn finish(&self, row: u32, track: &Track<R>, recorder: &HitRecorder<'_, R>) {
        if !self.outputs.outcomes.is_empty() {
            self.outputs.outcomes.set(row, Outcome::of(track, recorder.sensitive_hits()));
        }
    }
}

/// A constant field, with neither material nor covariance.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct Navigate<'a, R: Real, L: Layout> {
    pub detector: DetectorView<'a, R, L>,
    pub job: Job<'a, R>,
    pub stepper: RungeKutta<R, ConstantField<R>>,
}

impl<R: Real, L: Layout> Kernel for Navigate<'_, R, L> {
    const RESIDENT_BLOCKS: u32 = resident_blocks::<R>(Self::BLOCK_THREADS);

    #[inline(always)]
    fn run(&self, thread: u32) {
        let (job, (row, _, start)) = (&self.job, self.job.start(thread));
        let mut track = start.track(&self.detector, job.particle);
        let mut actors = (job.limits(), job.recorder(row));
        propagate(
            &mut track,
            &self.stepper,
            &mut VolumeNavigator::new(&self.detector),
            &mut actors,
        );
        job.finish(row, &track, &actors.1);
    }
}

/// A constant field, with covariance and the mean effects of surface material. `TOGETHER` is for
/// launches that fill a GPU.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct Transport<'a, R: Real, L: Layout, const TOGETHER: bool> {
    pub detector: DetectorView<'a, R, L>,
    pub job: Job<'a, R>,
    pub stepper: RungeKutta<R, ConstantField<R>>,
    pub material: bool,
}

impl<R: Real, L: Layout, const TOGETHER: bool> Kernel for Transport<'_, R, L, TOGETHER> {
    /// Larger blocks share more instructions, but wait longer for their slowest track.
    const BLOCK_THREADS: u32 = if TOGETHER { 256 } else { 128 };
    const RESIDENT_BLOCKS: u32 = resident_blocks::<R>(Self::BLOCK_THREADS);

    #[inline(always)]
    fn run(&self, thread: u32) {
        let (job, (row, index, start)) = (&self.job, self.job.start(thread));
        let mut track = job.with_covariance(start.track(&self.detector, job.particle), index);
        let material =
            self.material.then_some(SurfaceInteraction::new(&self.detector.materials, None));
        let mut actors =
            (job.limits(), material, job.recorder(row).with_covariances(job.outputs.covariances));
        let mut navigator = VolumeNavigator::new(&self.detector);
        if TOGETHER {
            propagate_together(&mut track, &self.stepper, &mut navigator, &mut actors);
        } else {
            propagate(&mut track, &self.stepper, &mut navigator, &mut actors);
        }
        job.finish(row, &track, &actors.2);
    }
}

/// Everything.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct PropagateAny<'a, R: Real> {
    pub detector: DetectorView<'a, R>,
    pub job: Job<'a, R>,
    pub stepper: RungeKutta<R, AnyField<'a, R>>,
    pub target: Facet<R>,
    pub near_misses: NearMisses<R>,
    pub smearing: [R; 2],
    pub seed: u64,
    pub target_surface: u32,
    pub straggling: Straggling,
    pub has_target: bool,
    pub target_is_portal: bool,
    pub material: bool,
    pub simulate: bool,
    pub backward: bool,
    pub jacobians: bool,
    pub trace_material: bool,
}

/// Makes the navigator report portals.
struct SeePortals;

impl<R: Real> Actor<R> for SeePortals {
    #[inline(always)]
    fn wants_portals(&self) -> bool {
        true
    }
}

impl<R: Real> PropagateAny<'_, R> {
    #[inline(always)]
    fn sampling(&self, stream: u32, id: u64) -> Option<Sampling> {
        self.simulate.then_some(Sampling::new(Random::new(self.seed, stream, id), self.straggling))
    }
}

impl<R: Real> Kernel for PropagateAny<'_, R> {
    #[inline(always)]
    fn run(&self, thread: u32) {
        let (job, (row, index, start)) = (&self.job, self.job.start(thread));
        let (detector, materials, outputs, id) =
            (&self.detector, &self.detector.materials, &job.outputs, start.id());
        let mut track = job.with_covariance(start.track(detector, job.particle), index);
        if self.jacobians {
            track = track.with_jacobian();
        }
        if self.backward {
            track = track.backward();
        }

        let routes = job.inputs.routes;
        let route =
            if routes.rows() == 0 { View::EMPTY } else { routes.row(index.min(routes.rows() - 1)) };
        let by_volumes = VolumeNavigator::new(detector).with_near_misses(self.near_misses);
        let mut by_route = DirectNavigator::new(detector, route);
        if self.has_target || self.target_surface != NONE {
            by_route = by_route.going_on_to(self.target_surface);
        }
        let navigator = Either::new(routes.rows() == 0, by_volumes, by_route);
        let mut navigator = Toward::new(self.has_target.then_some(&self.target), navigator);

        let mut recorder = job
            .recorder(row)
            .with_covariances(outputs.covariances)
            .with_jacobians(outputs.jacobians);
        if self.smearing[0] + self.smearing[1] > R::ZERO {
            recorder =
                recorder.with_smearing(self.smearing, Random::new(self.seed, SMEARING_STREAM, id));
        }
        let interactions = (
            VolumeInteraction::new(materials, self.sampling(VOLUME_STREAM, id)),
            SurfaceInteraction::new(materials, self.sampling(SURFACE_STREAM, id)),
        );
        let mut actors = (
            job.limits(),
            self.trace_material
                .then_some(MaterialTracer::new(materials, writer(outputs.material_steps, row))),
            self.material.then_some(interactions),
            (self.target_surface != NONE).then_some((
                StopAt(self.target_surface),
                self.target_is_portal.then_some(SeePortals),
            )),
            recorder,
        );
        propagate(&mut track, &self.stepper, &mut navigator, &mut actors);
        job.finish(row, &track, &actors.4);
        if let Some(tracer) = &actors.1
            && !outputs.material_totals.is_empty()
        {
            outputs.material_totals.set(row, tracer.totals());
        }
    }
}
