//! Runs the stock kernels.

mod batch;
mod launch;
mod resident;

use navray_core::algebra::norm;
use navray_core::{Real, View, ViewMut};
use navray_device::{Buffer, Device, DeviceError};
use navray_geometry::flat::DetectorView;
use navray_geometry::{Alignment, Detector, DeviceDetector, SurfaceKind, Transform, WorldExtent};

use self::batch::{Batch, Capacities};
pub use self::resident::DeviceResults;
use super::tracks::check_count;
use super::{PropagationError, Results, Settings, Target, Tracks};
use crate::host::field::DeviceField;
use crate::kernel::parameters::Covariance;
use crate::kernel::stock::job::{Inputs, Outputs};
use crate::kernel::stock::{Outcome, Start};

/// A detector and a field on a device, ready to take tracks in the precision `R`.
pub struct Propagator<R: Real> {
    detector: DeviceDetector<R>,
    alignments: Vec<Alignment<R>>,
    field: DeviceField<R>,
    settings: Settings,
    resolutions: Buffer<[R; 2]>,
    target_is_portal: bool,
    /// How far from the origin a track on a route may stray by default, in mm.
    horizon: f64,
}

/// Twice as far as the world and the target reach, and at least 10 m.
pub fn horizon(world: &WorldExtent, target: Option<Target>) -> f64 {
    let [low, high] = world.components[2];
    let target = match target {
        Some(Target::Plane(frame)) => norm(frame.origin),
        Some(Target::Cylinder(radius)) => radius,
        Some(Target::Perigee(point)) => norm(point),
        _ => 0.0,
    };
    2.0 * (world.radii[1] + high.max(-low)).max(target).max(5000.0)
}

impl<R: Real> Propagator<R> {
    /// Checks the settings, and copies the detector and the field to `device`. A field map must
    /// [cover](crate::field::MagneticField::throughout) the detector.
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
        let extent = detector.extent();
        let resolutions: Vec<_> = settings.resolutions.iter().map(|it| it.map(R::of)).collect();
        Ok(Self {
            resolutions: device.upload(&resolutions)?,
            field: settings.field.throughout(&extent)?.upload(device)?,
            detector: detector.upload(device)?,
            alignments: Vec::new(),
            horizon: horizon(&extent, settings.target),
            target_is_portal: target.is_some_and(|surface| surface.kind == SurfaceKind::Portal),
            settings,
        })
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
        let (mut done, capacities) = (0, Capacities::new(&self.settings));
        let start = |stream: &Device| {
            let range = done..tracks
                .starts
                .len()
                .min(done + capacities.batch_len::<R>(stream, &self.settings)?);
            done = range.end;
            (!range.is_empty())
                .then(|| Batch::start(self, stream, tracks, range, &capacities))
                .transpose()
        };
        self.device().run_batches(start, |batch| batch.finish(self, &capacities, results))
    }

    /// Propagates batches until `next` has no more, and hands each to `finish` with its results, in
    /// order. `next` is told the most tracks that a batch should have. On a GPU, one batch runs
    /// and one is gathered while `finish` deals with a third.
    pub fn stream<E: From<PropagationError>>(
        &self,
        next: impl FnMut(usize) -> Result<Option<Tracks<R>>, E>,
        mut finish: impl FnMut(Tracks<R>, Results<R>) -> Result<(), E>,
    ) -> Result<(), E> {
        self.stream_in_place(next, |tracks, results| finish(tracks, std::mem::take(results)))
    }

    /// As [`stream`](Self::stream), but lends the results and uses their memory again, as
    /// [`run_into`](Self::run_into) does.
    pub fn stream_in_place<E: From<PropagationError>>(
        &self,
        mut next: impl FnMut(usize) -> Result<Option<Tracks<R>>, E>,
        mut finish: impl FnMut(Tracks<R>, &mut Results<R>) -> Result<(), E>,
    ) -> Result<(), E> {
        /// Lets the device's errors through without asking `E` to know them.
        struct Failure<E>(E);
        impl<E: From<PropagationError>> From<DeviceError> for Failure<E> {
            fn from(error: DeviceError) -> Self {
                Self(PropagationError::from(error).into())
            }
        }
        let fail = |error: PropagationError| Failure(error.into());

        let capacities = Capacities::new(&self.settings);
        let start = |stream: &Device| {
            let most = capacities.batch_len::<R>(stream, &self.settings)?;
            let Some(tracks) = next(most).map_err(Failure)? else { return Ok(None) };
            tracks.check().map_err(fail)?;
            let batch = Batch::start(self, stream, &tracks, 0..tracks.starts.len(), &capacities);
            Ok(Some((tracks, batch.map_err(fail)?)))
        };
        // Two sets of results take turns.
        let (mut gathered, mut waiting) = (Results::default(), (None, Results::default()));
        let end = |(tracks, batch): (Tracks<R>, Batch<R>)| {
            gathered.clear();
            let (earlier, mut outcome) = (waiting.0.take(), Ok(()));
            rayon::in_place_scope(|scope| {
                scope.spawn(|_| outcome = batch.finish(self, &capacities, &mut gathered));
                earlier.map_or(Ok(()), |tracks| finish(tracks, &mut waiting.1)).map_err(Failure)
            })?;
            outcome.map_err(fail)?;
            waiting.0 = Some(tracks);
            std::mem::swap(&mut waiting.1, &mut gathered);
            Ok(())
        };
        let ran = self.device().run_batches(start, end).map_err(|Failure(error)| error);
        // A batch that was done before another failed is still handed over.
        waiting.0.map_or(Ok(()), |tracks| finish(tracks, &mut waiting.1)).and(ran)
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
            return Err(PropagationError::Outcomes {
                capacity: outcomes.len(),
                tracks: starts.len(),
            });
        }
        let inputs = Inputs::of(starts, covariances);
        let outputs = Outputs { outcomes, ..Outputs::NONE };
        self.launch(self.device(), self.detector.view(), inputs, outputs)?;
        Ok(())
    }

    fn view(&self, alignment: Option<usize>) -> Result<DetectorView<'_, R>, PropagationError> {
        let Some(alignment) = alignment else { return Ok(self.detector.view()) };
        let missing = PropagationError::NoSuchAlignment { alignment, count: self.alignments.len() };
        Ok(self.detector.view_in(self.alignments.get(alignment).ok_or(missing)?))
    }
}
