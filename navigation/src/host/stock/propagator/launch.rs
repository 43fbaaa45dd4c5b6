//! Picks the smallest kernel that does what the settings ask, and queues it.

use navray_core::lanes::Vectors;
use navray_core::{Real, View, Zeroable};
use navray_device::{Device, DeviceError, Launch};
use navray_geometry::flat::{DetectorView, Stock, SurfaceId};

use super::Propagator;
use crate::host::lanes::{InLanes, SHARE};
use crate::host::stock::order;
use crate::host::stock::{MaterialEffects, Settings, Target};
use crate::kernel::field::{AnyField, ConstantOrMap, Field};
use crate::kernel::navigator::NearMisses;
use crate::kernel::particle::Particle;
use crate::kernel::stepper::RungeKutta;
use crate::kernel::stock::job::{Inputs, Job, Outputs};
use crate::kernel::stock::kernels::{
    BoxMap, Constant, EvenMap, F32_ONLY, Modules, PropagateAny, SIMULATION, TOGETHER, TRANSPORT,
    Tubes, Tuned, is_built, tuned_kernels,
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

        let needed = self.features(&detector, &job);
        if let Some(threads) = stream.threads()
            && needed.is_some()
            && let Some(vectors) = Vectors::up_to(self.settings.vector_bits)
            && let Some(field) = ConstantOrMap::of(self.field.view())
        {
            let (mut taken, stepper) = (stream.zeroed(1)?, self.stepper(field));
            let kernel =
                InLanes { detector, job, stepper, taken: taken.view_mut(), tracks: count, vectors };
            let workers = count.div_ceil(SHARE).min(threads as u32);
            return stream.enqueue(&kernel, workers).map(|()| "in_lanes");
        }
        if let Some(needed) = needed.filter(|_| stream.is_gpu()) {
            // In a constant field, small launches have a kernel whose threads do not wait for each other.
            let waits_in_vain =
                !is_large && needed == TRANSPORT && self.settings.field.as_constant().is_some();
            let suits = |features: u32| {
                needed & !features == 0
                    && is_built::<R>(features)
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
        &'a self,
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
            resolutions: self.resolutions.view(),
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
        let simulates = job.simulate || settings.smears();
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

#[cfg(test)]
mod tests {
    use navray_core::algebra::Vector3;
    use navray_core::{JaggedView, ViewMut};
    use navray_geometry::builtin::ToyDetector;

    use super::*;
    use crate::generator::TrackGenerator;
    use crate::{BoundParameters, Outcome, Start, Tracks};

    /// Only a GPU launches it.
    #[test]
    fn a_tuned_kernel_in_a_narrow_layout_gives_the_same_outcomes() {
        let settings = Settings {
            field: "0,0,2".parse().unwrap(),
            material: MaterialEffects::Off,
            ..Settings::default()
        };
        let toy = ToyDetector::default().build().unwrap();
        let propagator = Propagator::<f32>::new(&Device::cpu(1).unwrap(), &toy, settings).unwrap();
        let mut starts = TrackGenerator::default().tracks(0..40).unwrap().starts;
        starts[0] = Start::free(0, Vector3::zeros(), 0.0, Vector3::zeros(), 1.0);
        starts[7] = Start::bound(
            7,
            20,
            BoundParameters { theta: 1.0, qop: 1.0, ..BoundParameters::default() },
        );

        let mut outcomes = vec![Outcome::zeroed(); starts.len()];
        let inputs = Inputs {
            starts: View::new(&starts),
            covariances: View::EMPTY,
            particles: View::EMPTY,
            events: View::EMPTY,
            routes: JaggedView::EMPTY,
            selection: View::EMPTY,
        };
        let outputs = Outputs { outcomes: ViewMut::new(&mut outcomes), ..Outputs::NONE };
        let kernel = Tuned::<_, Modules, _, 0> {
            detector: propagator.detector.view().narrowed().unwrap(),
            job: propagator.job(View::EMPTY, inputs, outputs),
            stepper: propagator.stepper(Constant::of(propagator.field.view()).unwrap()),
        };
        (0..40).for_each(|thread| kernel.propagate(thread));
        let expected = propagator.run(&Tracks::from(starts)).unwrap().outcomes;
        let bytes = navray_core::bytemuck::cast_slice::<_, u8>;
        assert_eq!(bytes(&outcomes), bytes(&expected));
    }
}
