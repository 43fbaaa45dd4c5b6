//! Picks the smallest kernel that does what the settings ask, and queues it.

use navray_core::{Real, View, Zeroable};
use navray_device::{Device, DeviceError, Launch};
use navray_geometry::flat::{DetectorView, Stock, SurfaceId};

use super::Propagator;
use crate::host::stock::order;
use crate::host::stock::{MaterialEffects, Settings, Target};
use crate::kernel::field::{AnyField, ConstantOrMap, Field};
use crate::kernel::navigator::NearMisses;
use crate::kernel::particle::Particle;
use crate::kernel::stepper::RungeKutta;
use crate::kernel::stock::job::{Inputs, Job, Outputs};
use crate::kernel::stock::kernels::{
    BoxMap, Constant, EvenMap, GPU_F32, Modules, NOT_CPU_F64, PropagateAny, SIMULATION, TOGETHER,
    TRANSPORT, Tubes, Tuned, is_built, tuned_kernels,
};

/// A field that a tuned kernel is compiled for.
trait Narrow<'a, R: Real>: Sized {
    fn of(field: AnyField<'a, R>) -> Option<Self>;
}

impl<'a, R: Real> Narrow<'a, R> for Constant<'a, R> {
    fn of(field: AnyField<'a, R>) -> Option<Self> {
        if let AnyField::Constant(constant) = field { Some(constant) } else { None }
    }
}

impl<'a, R: Real> Narrow<'a, R> for EvenMap<'a, R> {
    fn of(field: AnyField<'a, R>) -> Option<Self> {
        if let AnyField::Map(map) = field { map.as_even() } else { None }
    }
}

impl<'a, R: Real> Narrow<'a, R> for BoxMap<'a, R> {
    fn of(field: AnyField<'a, R>) -> Option<Self> {
        EvenMap::of(field)?.as_box()
    }
}

impl<'a, R: Real> Narrow<'a, R> for ConstantOrMap<'a, R> {
    fn of(field: AnyField<'a, R>) -> Option<Self> {
        match field {
            AnyField::Constant(constant) => Some(Self::Constant(constant)),
            AnyField::Map(map) => Some(Self::Map(map)),
            AnyField::Solenoid(_) => None,
        }
    }
}

impl<R: Real> Propagator<R> {
    /// Checks, with no GPU, that the stock kernels have GPU code built from the present source.
    pub fn check_ptx() -> Result<(), DeviceError> {
        macro_rules! check {
            ($($name:ident: $layout:ident, $field:ident, $features:expr;)+) => {
                $(Tuned::<R, $layout, $field<'_, R>, { $features }>::check_ptx()?;)+
            };
        }
        tuned_kernels!(check);
        PropagateAny::<R>::check_ptx()
    }

    /// Queues the kernel, and returns its name.
    pub(super) fn launch(
        &self,
        stream: &Device,
        detector: DetectorView<'_, R>,
        inputs: Inputs<'_, R>,
        outputs: Outputs<'_, R>,
    ) -> Result<&'static str, DeviceError> {
        let count =
            if inputs.selection.is_empty() { inputs.starts.len() } else { inputs.selection.len() };
        // Fewer tracks leave a GPU part idle, and then it is the slowest warp that counts.
        let is_large = count >= if stream.is_gpu() { 32_768 } else { 1024 };
        let sorts = is_large && self.settings.sort && inputs.selection.is_empty();
        let order = order::by_direction(stream, if sorts { inputs.starts } else { View::EMPTY })?;
        let job = self.job(order.view(), inputs, outputs);

        if let Some(needed) = self.features(&detector, &job).filter(|_| stream.runs_tuned_kernels())
        {
            // In a constant field, small launches have a kernel whose threads do not wait for each other.
            let waits_in_vain =
                !is_large && needed == TRANSPORT && self.settings.field.as_constant().is_some();
            let suits = |features: u32| {
                needed & !features == 0
                    && is_built::<R>(features, stream.is_gpu())
                    && !(waits_in_vain && features & TOGETHER != 0)
            };
            macro_rules! first_that_covers {
                ($($name:ident: $layout:ident, $field:ident, $features:expr;)+) => {$(
                    if suits($features)
                        && let Some(field) = <$field<'_, R>>::of(self.field.view())
                        && let Some(detector) = detector.narrowed::<$layout>()
                    {
                        let kernel = Tuned::<_, _, _, { $features }> { detector, job, stepper: self.stepper(field) };
                        return stream.enqueue(&kernel, count).map(|()| stringify!($name));
                    }
                )+};
            }
            tuned_kernels!(first_that_covers);
        }
        stream.enqueue(&self.any(detector, job), count).map(|()| "propagate_any")
    }

    fn stepper<F: Field<R>>(&self, field: F) -> RungeKutta<R, F> {
        let Settings { tolerance, field_gradient, .. } = self.settings;
        RungeKutta { field, tolerance: R::of(tolerance), field_gradient }
    }

    fn job<'a>(
        &self,
        order: View<'a, u32>,
        inputs: Inputs<'a, R>,
        outputs: Outputs<'a, R>,
    ) -> Job<'a, R> {
        let settings = &self.settings;
        let straggling = match settings.material {
            MaterialEffects::Simulated(straggling) => Some(straggling),
            _ => None,
        };
        Job {
            order,
            inputs,
            outputs,
            particle: Particle::new(settings.particle.mass, settings.particle.charge),
            path_limit: R::of(settings.path_limit),
            momentum_limit: R::of(settings.momentum_limit),
            smearing: settings.smearing.map(R::of),
            seed: settings.seed,
            step_limit: settings.step_limit,
            recording: settings.recording,
            straggling: straggling.unwrap_or_default(),
            ends_loopers: settings.path_limit == Settings::UNTIL_LOOPING,
            material: settings.material != MaterialEffects::Off,
            simulate: straggling.is_some(),
        }
    }

    /// The features that a tuned kernel needs for the job, unless it takes one that none has.
    fn features(&self, detector: &DetectorView<'_, R>, job: &Job<'_, R>) -> Option<u32> {
        let settings = &self.settings;
        let rare = [
            settings.backward,
            settings.jacobians,
            settings.target.is_some(),
            settings.material_totals || settings.material_steps,
            settings.near_misses.limit > 0.0,
            job.inputs.routes.rows() > 0,
            job.material && detector.materials.in_volumes(),
        ];
        let transports = job.material || !job.inputs.covariances.is_empty();
        let simulates = job.simulate || settings.smearing != [0.0; 2];
        (!rare.contains(&true))
            .then_some((u32::from(transports) * TRANSPORT) | (u32::from(simulates) * SIMULATION))
    }

    fn any<'a>(&'a self, detector: DetectorView<'a, R>, job: Job<'a, R>) -> PropagateAny<'a, R> {
        let settings = &self.settings;
        let target = settings.target.and_then(|target| target.facet());
        let NearMisses { distance, sigmas, limit } = settings.near_misses;
        let [distance, sigmas, limit] = [distance, sigmas, limit].map(R::of);
        PropagateAny {
            detector,
            job,
            stepper: self.stepper(self.field.view()),
            target: target.unwrap_or(Zeroable::zeroed()),
            near_misses: NearMisses::within(distance).and_sigmas(sigmas, limit),
            horizon: if job.ends_loopers { R::of(self.horizon) } else { R::INFINITY },
            target_surface: if let Some(Target::Surface(index)) = settings.target {
                SurfaceId::new(index)
            } else {
                SurfaceId::NONE
            },
            has_target: target.is_some(),
            target_is_portal: self.target_is_portal,
            backward: settings.backward,
            jacobians: settings.jacobians,
            trace_material: settings.material_totals || settings.material_steps,
        }
    }
}
