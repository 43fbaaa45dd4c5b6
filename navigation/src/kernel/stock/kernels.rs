//! The stock kernels. Each tuned one holds the code of a field, a layout and a set of features, and
//! of nothing else, and is built only for a GPU. `propagate_any` covers every setting.

use navray_core::{DeviceCopy, Kernel, Precision, Real, View};
use navray_geometry::flat::{DetectorView, Facet, Layout, Stock, SurfaceId};
use navray_geometry::shape::{ConcentricCylinder, DriftCell, Rectangle, Ring, Straw, Trapezoid};

use super::job::{Job, SURFACE_STREAM, VOLUME_STREAM};
use crate::kernel::actor::recorder::writer;
use crate::kernel::actor::{Actor, MaterialTracer, StopAt, SurfaceInteraction, VolumeInteraction};
use crate::kernel::field::{AnyField, ConstantField, ConstantOrMap, Field, MapView};
use crate::kernel::navigator::{
    NearMisses, Route, RouteNavigator, TargetNavigator, VolumeNavigator,
};
use crate::kernel::propagate::{propagate, propagate_together};
use crate::kernel::stepper::RungeKutta;

/// Covariance, and the mean effects of surface material.
pub const TRANSPORT: u32 = 1;
/// Random effects of surface material, and smearing.
pub const SIMULATION: u32 = 2;
/// The threads of a block begin each step together, which suits launches that fill a GPU.
pub const TOGETHER: u32 = 4;
/// Built only in `f32`. In `f64` it gains too little to be worth its build time.
pub const F32_ONLY: u32 = 8;

/// The table of tuned kernels, smallest first. A launch takes the first that covers it.
macro_rules! tuned_kernels {
    ($then:ident) => {
        $then! {
            navigate_modules: Modules, Constant, 0;
            navigate_tubes: Tubes, Constant, 0;
            navigate: Stock, Constant, 0;
            transport_modules: Modules, Constant, TRANSPORT | TOGETHER | F32_ONLY;
            transport_tubes: Tubes, Constant, TRANSPORT | TOGETHER;
            transport: Stock, Constant, TRANSPORT;
            navigate_modules_in_xyz_map: Modules, BoxMap, F32_ONLY;
            navigate_modules_in_map: Modules, EvenMap, F32_ONLY;
            navigate_in_map: Stock, EvenMap, F32_ONLY;
            transport_modules_in_map: Modules, EvenMap, TRANSPORT | TOGETHER | F32_ONLY;
            transport_in_map: Stock, EvenMap, TRANSPORT | TOGETHER | F32_ONLY;
            simulate: Stock, ConstantOrMap, TRANSPORT | SIMULATION | TOGETHER;
        }
    };
}
pub(crate) use tuned_kernels;

pub type Constant<'a, R> = ConstantField<R>;
#[doc(hidden)]
pub type EvenMap<'a, R> = MapView<'a, R, true>;
pub type BoxMap<'a, R> = MapView<'a, R, true, true>;

macro_rules! declare {
    ($($name:ident: $layout:ident, $field:ident, $features:expr;)+) => {
        navray_device::kernels! {
            $($name<R> = Tuned<'_, R, $layout, $field<'_, R>, { $features }>;)+
            propagate_any<R> = PropagateAny<'_, R>;
        }
    };
}
tuned_kernels!(declare);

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

#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct Tuned<'a, R: Real, L: Layout, F: Field<R>, const FEATURES: u32> {
    pub detector: DetectorView<'a, R, L>,
    pub job: Job<'a, R>,
    pub stepper: RungeKutta<R, F>,
}

/// Whether a kernel with these features has any code in the precision `R`.
pub const fn is_built<R: Real>(features: u32) -> bool {
    features & F32_ONLY == 0 || matches!(R::PRECISION, Precision::Single)
}

impl<R: Real, L: Layout, F: Field<R>, const FEATURES: u32> Kernel for Tuned<'_, R, L, F, FEATURES> {
    /// Larger blocks share more instructions, but wait longer for their slowest track.
    const BLOCK_THREADS: u32 = if FEATURES & TOGETHER != 0 { 256 } else { 128 };
    /// In `f32`, 128 registers a thread are fastest, although a few values then spill.
    const RESIDENT_BLOCKS: u32 = 2048 / size_of::<R>() as u32 / Self::BLOCK_THREADS;
    const PORTABLE: bool = false;

    #[inline(always)]
    fn run(&self, thread: u32) {
        if const { cfg!(target_arch = "nvptx64") && is_built::<R>(FEATURES) } {
            self.propagate(thread);
        } else {
            unreachable!("this kernel is not built for this device and precision");
        }
    }
}

impl<R: Real, L: Layout, F: Field<R>, const FEATURES: u32> Tuned<'_, R, L, F, FEATURES> {
    #[inline(always)]
    pub(crate) fn propagate(&self, thread: u32) {
        let (Self { detector, job, stepper }, place) = (self, self.job.place(thread));
        let (mut track, mut recorder) = (job.track(detector, place), job.recorder(place));
        let mut navigator = VolumeNavigator::new(detector);
        if const { FEATURES & TRANSPORT == 0 } {
            let mut actors = (job.limits(), recorder);
            propagate(&mut track, stepper, &mut navigator, &mut actors);
            return job.finish(place, &track, &actors.1);
        }
        let mut sampling = None;
        if const { FEATURES & SIMULATION != 0 } {
            (sampling, recorder) =
                (job.sampling(SURFACE_STREAM, place), job.smearing(recorder, place));
        }
        track = job.with_covariance(track, place);
        let mut actors = (
            job.limits(),
            job.material.then_some(SurfaceInteraction::new(&detector.materials, sampling)),
            recorder.after_material(job.material).with_covariances(job.outputs.covariances),
        );
        if const { FEATURES & TOGETHER != 0 } {
            propagate_together(&mut track, stepper, &mut navigator, &mut actors);
        } else {
            propagate(&mut track, stepper, &mut navigator, &mut actors);
        }
        job.finish(place, &track, &actors.2);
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
    /// See [`Route::horizon`].
    pub horizon: R,
    pub target_surface: SurfaceId,
    pub has_target: bool,
    pub target_is_portal: bool,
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

impl<R: Real> Kernel for PropagateAny<'_, R> {
    #[inline(always)]
    fn run(&self, thread: u32) {
        let (job, place) = (&self.job, self.job.place(thread));
        let (detector, materials, outputs) =
            (&self.detector, &self.detector.materials, &job.outputs);
        let mut track = job.with_covariance(job.track(detector, place), place);
        if self.jacobians {
            track = track.with_jacobian();
        }
        if self.backward {
            track = track.backward();
        }

        let (routes, has_route) = (job.inputs.routes, job.inputs.routes.rows() > 0);
        let route = Route {
            surfaces: if has_route {
                routes.row(place.index.min(routes.rows() - 1))
            } else {
                View::EMPTY
            },
            goes_on: self.has_target || self.target_surface.is_some(),
            beyond: self.target_surface,
            searches: job.material || self.trace_material,
            horizon: self.horizon,
        };
        let near_misses = if has_route { NearMisses::within(R::ZERO) } else { self.near_misses };
        let volumes = VolumeNavigator::new(detector).with_near_misses(near_misses);
        let navigator = RouteNavigator::new(detector, volumes, route, has_route);
        let mut navigator =
            TargetNavigator::new(self.has_target.then_some(&self.target), navigator);

        let recorder = (job.recorder(place).after_material(job.material))
            .with_covariances(outputs.covariances)
            .with_jacobians(outputs.jacobians);
        let interactions = (
            VolumeInteraction::new(materials, job.sampling(VOLUME_STREAM, place)),
            SurfaceInteraction::new(materials, job.sampling(SURFACE_STREAM, place)),
        );
        let mut actors = (
            job.limits(),
            self.trace_material.then_some(MaterialTracer::new(
                materials,
                writer(outputs.material_steps, place.row),
            )),
            job.material.then_some(interactions),
            self.target_surface.is_some().then_some((
                StopAt(self.target_surface),
                self.target_is_portal.then_some(SeePortals),
            )),
            job.smearing(recorder, place),
        );
        propagate(&mut track, &self.stepper, &mut navigator, &mut actors);
        job.finish(place, &track, &actors.4);
        if let Some(tracer) = &actors.1
            && !outputs.material_totals.is_empty()
        {
            outputs.material_totals.set(place.row, tracer.totals());
        }
    }
}
