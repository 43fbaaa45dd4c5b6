//! The validation kernel: the navigator, with everything that it does written down.

use navray_core::algebra::Vector3;
use navray_core::{DeviceCopy, JaggedViewMut, Kernel, Real, Record, RowWriter, View, ViewMut};
use navray_geometry::flat::DetectorView;
use navray_navigation::actor::{
    HitRecorder, MaterialTotals, MaterialTracer, PathLimit, Recording, StepLimit,
};
use navray_navigation::field::ConstantField;
use navray_navigation::navigator::VolumeNavigator;
use navray_navigation::stepper::{Line, RungeKutta};
use navray_navigation::{
    Actor, Crossing, Curve, Hit, Outcome, Particle, Start, Status, Stepper, Track, propagate,
};

navray_device::kernels! {
    validate<R> = Validate<'_, R>;
}

/// Moves tracks with no material effects. A view with no rows is an output that is not wanted.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct Validate<'a, R: Real> {
    pub detector: DetectorView<'a, R>,
    pub stepper: LineOrRungeKutta<R>,
    pub particle: Particle<R>,
    /// One for each start.
    pub path_limits: View<'a, R>,
    pub step_limit: u32,
    pub starts: View<'a, Start<R>>,
    /// The track of each row, when only some are run again.
    pub selection: View<'a, u32>,
    pub outcomes: ViewMut<'a, Outcome<R>>,
    pub hits: JaggedViewMut<'a, Hit<R>>,
    pub material: ViewMut<'a, MaterialTotals<R>>,
    pub steps: JaggedViewMut<'a, Step<R>>,
}

impl<R: Real> Kernel for Validate<'_, R> {
    #[inline(always)]
    fn run(&self, row: u32) {
        let (detector, index) = (&self.detector, self.selection.get(row).unwrap_or(row));
        let mut track = self.starts.at(index).track(detector, self.particle);
        let mut actors = (
            (PathLimit(self.path_limits.at(index)), StepLimit(self.step_limit), StallLimit(0)),
            (!self.material.is_empty()).then_some(MaterialTracer::new(&detector.materials, None)),
            HitRecorder::new(Recording::All, self.hits, row),
            if self.steps.rows() > 0 {
                Some(StepLog { steps: self.steps.writer(row), hits: 0 })
            } else {
                None
            },
        );
        propagate(&mut track, &self.stepper, &mut VolumeNavigator::new(detector), &mut actors);
        self.outcomes.set(index, Outcome::of(&track, actors.2.sensitive_hits()));
        if let Some(tracer) = &actors.1 {
            self.material.set(index, tracer.totals());
        }
    }
}

/// The choice is made at run time, so that one kernel serves both.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct LineOrRungeKutta<R: Real> {
    pub runge_kutta: RungeKutta<R, ConstantField<R>>,
    pub line: bool,
}

impl<R: Real> Stepper<R> for LineOrRungeKutta<R> {
    #[inline(always)]
    fn step(&self, track: &mut Track<R>, length: R) -> Curve<R> {
        if self.line { Line.step(track, length) } else { self.runge_kutta.step(track, length) }
    }

    /// These tracks have no covariance.
    #[inline(always)]
    fn transport(&self, _: &mut Track<R>, _: &Curve<R>, _: R) {}
}

/// Ends a track that a wrong link passes back and forth, before its hits fill the memory.
struct StallLimit(u32);

impl<R: Real> Actor<R> for StallLimit {
    #[inline(always)]
    fn after_step(&mut self, track: &mut Track<R>, distance: R) {
        // No detector has this many surfaces in one place.
        const MOST: u32 = 256;
        self.0 = if distance == R::ZERO { self.0 + 1 } else { 0 };
        if self.0 > MOST {
            track.stop(Status::StepLimit);
        }
    }
}

/// The end of one step.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Record)]
pub struct Step<R: Real> {
    pub path: R,
    pub position: Vector3<R>,
    /// The volume that the step went through.
    pub volume: u32,
    /// How many hits came before it.
    pub hits: u32,
    spare: [u32; 2],
}

struct StepLog<'a, R: Real> {
    steps: RowWriter<'a, Step<R>>,
    hits: u32,
}

impl<R: Real> Actor<R> for StepLog<'_, R> {
    #[inline(always)]
    fn after_step(&mut self, track: &mut Track<R>, _distance: R) {
        let (path, position, volume) = (track.path(), track.position(), track.volume());
        self.steps.push(Step { path, position, volume, hits: self.hits, spare: [0; 2] });
    }

    #[inline(always)]
    fn at_surface(&mut self, _: &mut Track<R>, _: &Crossing<R>) {
        self.hits += 1;
    }
}
