//! Runs the stock kernels.

mod batch;

use navray_core::algebra::cast;
use navray_core::{JaggedView, Real, View, ViewMut, Zeroable};
use navray_device::{Device, DeviceError, Launch};
use navray_geometry::flat::{DetectorView, NONE, Stock};
use navray_geometry::{Alignment, Detector, DeviceDetector, GeometryError, SurfaceKind, Transform};

use self::batch::{Batch, Room};
use super::kernels::{Inputs, Job, Modules, Navigate, Outputs, PropagateAny, Transport, Tubes};
use super::order;
use super::tracks::check_count;
use super::{MaterialEffects, Outcome, Results, Settings, Start, Target, Tracks};
use crate::field::{ConstantField, DeviceField};
use crate::navigator::NearMisses;
use crate::stepper::RungeKutta;
use crate::{Covariance, Particle};

/// A propagation that could not be set up or run. A bad track is no error: it gets a status.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum PropagationError {
    #[error("{setting} must be from {} to {}, but is {}", short(*.low), short(*.high), short(*.value))]
    Setting { setting: &'static str, value: f64, low: f64, high: f64 },
    #[error("the target plane's transform must be finite, and its axes orthonormal")]
    TargetPlane,
    #[error(
        "there are {count} {what} for {tracks} tracks; give none, one for all, or one for each"
    )]
    Count { what: &'static str, count: usize, tracks: usize },
    #[error("there is room for {room} outcomes, but there are {tracks} tracks")]
    Outcomes { room: u32, tracks: u32 },
    #[error("there is no alignment {alignment}: {count} were added")]
    NoSuchAlignment { alignment: usize, count: usize },
    #[error(transparent)]
    Geometry(#[from] GeometryError),
    #[error(transparent)]
    Device(#[from] DeviceError),
}

/// Counts print as whole numbers, and the very large or small with an exponent.
fn short(value: f64) -> String {
    let plain = value == 0.0 || (1e-3..1e9).contains(&value.abs());
    if plain { format!("{value}") } else { format!("{value:e}") }
}

/// A detector and a field on a device, ready to take tracks in the precision `R`.
pub struct Propagator<R: Real> {
    detector: DeviceDetector<R>,
    alignments: Vec<Alignment<R>>,
    field: DeviceField<R>,
    settings: Settings,
    target_is_portal: bool,
}

impl<R: Real> Propagator<R> {
    /// Checks the settings, and copies the detector and the field to `device`.
    pub fn new(
        device: &Device,
        detector: &Detector,
        settings: Settings,
    ) -> Result<Self, PropagationError> {
        settings.check(detector.surface_count())?;
        let target = if let Some(Target::Surface(index)) = settings.target {
            detector.surface(index)
        } else {
            None
        };
        Ok(Self {
            detector: detector.upload(device)?,
            alignments: Vec::new(),
            field: settings.field.upload(device)?,
            target_is_portal: target.is_some_and(|surface| surface.kind == SurfaceKind::Portal),
            settings,
        })
    }

    /// Checks, with no GPU, that the stock kernels have GPU code built from the present source.
    pub fn check_ptx() -> Result<(), DeviceError> {
        Navigate::<R, Stock>::check_ptx()
            .and(Transport::<R, Stock, false>::check_ptx())
            .and(PropagateAny::<R>::check_ptx())
    }

    /// The settings that it was made with.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The device that it runs on.
    pub fn device(&self) -> &Device {
        self.detector.device()
    }

    /// Adds an alignment of the same `detector` in which the surfaces with these indices have new
    /// transforms, and returns its number for [`Tracks::alignment`].
    pub fn add_alignment(
        &mut self,
        detector: &Detector,
        moves: &[(u32, Transform)],
    ) -> Result<usize, PropagationError> {
        self.alignments.push(self.detector.align(detector, moves)?);
        Ok(self.alignments.len() - 1)
    }

    /// Propagates any number of tracks, in batches that fit the device.
    pub fn run(&self, tracks: &Tracks<R>) -> Result<Results<R>, PropagationError> {
        let mut results = Results::default();
        self.run_into(tracks, &mut results).map(|()| results)
    }

    /// As [`run`](Self::run), but replaces earlier `results` and uses their memory. The system
    /// takes longer to hand out fresh memory than a GPU takes to fill it.
    pub fn run_into(
        &self,
        tracks: &Tracks<R>,
        results: &mut Results<R>,
    ) -> Result<(), PropagationError> {
        tracks.check()?;
        results.clear();
        results.outcomes.reserve(tracks.starts.len());
        let (mut done, room) = (0, Room::new(&self.settings));
        let start = |stream: &Device| {
            let range =
                done..tracks.starts.len().min(done + room.batch_len::<R>(stream, &self.settings)?);
            done = range.end;
            (!range.is_empty())
                .then(|| Batch::start(self, stream, tracks, range, &room))
                .transpose()
        };
        self.device().run_batches(start, |batch| batch.finish(self, &room, results))
    }

    /// Propagates batches until `next` has no more, and hands each to `finish` with its results, in
    /// order. `next` is told the most tracks that a batch should have. On a GPU, one batch runs
    /// while the host deals with another.
    pub fn stream<E: From<PropagationError>>(
        &self,
        mut next: impl FnMut(usize) -> Result<Option<Tracks<R>>, E>,
        mut finish: impl FnMut(Tracks<R>, Results<R>) -> Result<(), E>,
    ) -> Result<(), E> {
        /// Lets the device's errors through without asking `E` to know them.
        struct Failure<E>(E);
        impl<E: From<PropagationError>> From<DeviceError> for Failure<E> {
            fn from(error: DeviceError) -> Self {
                Self(PropagationError::from(error).into())
            }
        }
        let fail = |error: PropagationError| Failure(error.into());

        let room = Room::new(&self.settings);
        let start = |stream: &Device| {
            let most = room.batch_len::<R>(stream, &self.settings)?;
            let Some(tracks) = next(most).map_err(Failure)? else { return Ok(None) };
            tracks.check().map_err(fail)?;
            let batch = Batch::start(self, stream, &tracks, 0..tracks.starts.len(), &room);
            Ok(Some((tracks, batch.map_err(fail)?)))
        };
        let end = |(tracks, batch): (Tracks<R>, Batch<R>)| {
            let mut results = Results::default();
            batch.finish(self, &room, &mut results).map_err(fail)?;
            finish(tracks, results).map_err(Failure)
        };
        self.device().run_batches(start, end).map_err(|Failure(error)| error)
    }

    /// Queues tracks that are on the device already, and records only their outcomes. There may be
    /// no covariances, one for all tracks, or one for each.
    pub fn enqueue(
        &self,
        starts: View<'_, Start<R>>,
        covariances: View<'_, Covariance<R>>,
        outcomes: ViewMut<'_, Outcome<R>>,
    ) -> Result<(), PropagationError> {
        check_count("covariances", covariances.len() as usize, starts.len() as usize)?;
        if outcomes.len() < starts.len() {
            return Err(PropagationError::Outcomes { room: outcomes.len(), tracks: starts.len() });
        }
        let inputs =
            Inputs { starts, covariances, routes: JaggedView::EMPTY, selection: View::EMPTY };
        Ok(self.launch(
            self.device(),
            self.detector.view(),
            inputs,
            Outputs { outcomes, ..Outputs::NONE },
        )?)
    }

    fn view(&self, alignment: Option<usize>) -> Result<DetectorView<'_, R>, PropagationError> {
        let Some(alignment) = alignment else { return Ok(self.detector.view()) };
        let missing = PropagationError::NoSuchAlignment { alignment, count: self.alignments.len() };
        Ok(self.detector.view_in(self.alignments.get(alignment).ok_or(missing)?))
    }

    fn stepper<F: crate::field::Field<R>>(&self, field: F) -> RungeKutta<R, F> {
        RungeKutta {
            field,
            tolerance: R::of(self.settings.tolerance),
            field_gradient: self.settings.field_gradient,
        }
    }

    /// Queues the smallest kernel that does what the settings ask.
    fn launch(
        &self,
        stream: &Device,
        detector: DetectorView<'_, R>,
        inputs: Inputs<'_, R>,
        outputs: Outputs<'_, R>,
    ) -> Result<(), DeviceError> {
        let settings = &self.settings;
        let count =
            if inputs.selection.is_empty() { inputs.starts.len() } else { inputs.selection.len() };
        // Fewer tracks leave a GPU part idle, and then it is the slowest warp that counts.
        let is_large = count >= if stream.is_gpu() { 32_768 } else { 1024 };
        let sorts = is_large && settings.sort && inputs.selection.is_empty();
        let order = order::by_direction(stream, if sorts { inputs.starts } else { View::EMPTY })?;
        let job = Job {
            order: order.view(),
            inputs,
            outputs,
            particle: Particle::new(settings.particle.mass, settings.particle.charge),
            path_limit: R::of(settings.path_limit),
            momentum_limit: R::of(settings.momentum_limit),
            step_limit: settings.step_limit,
            recording: settings.recording,
        };
        let material = settings.material != MaterialEffects::Off;
        let straggling = if let MaterialEffects::Simulated(straggling) = settings.material {
            Some(straggling)
        } else {
            None
        };
        let trace_material = settings.material_totals || settings.material_steps;
        let [distance, sigmas, limit] = settings.near_misses.values().map(R::of);
        let rare = [
            settings.backward,
            settings.jacobians,
            settings.target.is_some(),
            settings.smearing != [0.0; 2],
            straggling.is_some(),
            trace_material,
            limit > R::ZERO,
            inputs.routes.rows() > 0,
            material && detector.materials.in_volumes(),
        ];
        if let Some(field) = settings.field.as_constant().filter(|_| !rare.contains(&true)) {
            let stepper = self.stepper(ConstantField::new(cast(field)));
            let (modules, tubes) = (detector.narrowed::<Modules>(), detector.narrowed::<Tubes>());
            if material || !inputs.covariances.is_empty() {
                return match tubes.filter(|_| is_large) {
                    Some(detector) => stream.enqueue(
                        &Transport::<_, _, true> { detector, job, stepper, material },
                        count,
                    ),
                    None => stream.enqueue(
                        &Transport::<_, _, false> { detector, job, stepper, material },
                        count,
                    ),
                };
            }
            return match (modules, tubes) {
                (Some(detector), _) => stream.enqueue(&Navigate { detector, job, stepper }, count),
                (_, Some(detector)) => stream.enqueue(&Navigate { detector, job, stepper }, count),
                _ => stream.enqueue(&Navigate { detector, job, stepper }, count),
            };
        }
        let target = settings.target.and_then(|target| target.facet());
        let kernel = PropagateAny {
            detector,
            job,
            stepper: self.stepper(self.field.view()),
            target: target.unwrap_or(Zeroable::zeroed()),
            near_misses: NearMisses::within(distance).and_sigmas(sigmas, limit),
            smearing: settings.smearing.map(R::of),
            seed: settings.seed,
            target_surface: if let Some(Target::Surface(index)) = settings.target {
                index
            } else {
                NONE
            },
            straggling: straggling.unwrap_or_default(),
            has_target: target.is_some(),
            target_is_portal: self.target_is_portal,
            material,
            simulate: straggling.is_some(),
            backward: settings.backward,
            jacobians: settings.jacobians,
            trace_material,
        };
        stream.enqueue(&kernel, count)
    }
}
