//! The curves that tracks follow.

use std::cell::Cell;

use navray_core::algebra::{Vector3, norm};
use navray_device::Device;
use navray_geometry::flat::Layout;
use navray_geometry::{Detector, SurfaceKind};
use navray_navigation::actor::{
    LoopLimit, MomentumLimit, PathLimit, StepLimit, SurfaceInteraction, VolumeInteraction,
};
use navray_navigation::navigator::VolumeNavigator;
use navray_navigation::stepper::RungeKutta;
use navray_navigation::{
    Actor, Crossing, Curve, MaterialEffects, PropagationError, Settings, Start, Status, Stepper,
    Track, Tracks, propagate,
};
use rayon::prelude::*;

use super::projection::extent;

/// The most that a path turns between two of its points, in radians.
const TURN: f64 = 0.02;

/// A track as a picture shows it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TrackPath {
    /// Points of its curve, so close that straight lines between them look smooth. In mm.
    pub points: Vec<Vector3<f64>>,
    /// Where it hits sensitive surfaces.
    pub hits: Vec<Vector3<f64>>,
    /// In e.
    pub charge: f64,
    /// Why it ended.
    pub status: Status,
}

impl TrackPath {
    /// Propagates tracks on the CPU, and keeps the stepper's own curves. Of the `settings`, the
    /// particle, the field, the tolerance and the limits count, and material has its mean effect
    /// unless it is off. `L` is [`Stock`](navray_geometry::flat::Stock) unless the detector has
    /// shapes of your own.
    pub fn trace<L: Layout>(
        detector: &Detector,
        settings: &Settings,
        starts: &[Start<f64>],
    ) -> Result<Vec<Self>, PropagationError> {
        Self::trace_tracks::<L>(detector, settings, &starts.to_vec().into())
    }

    /// The same for tracks that may have particles of their own.
    pub fn trace_tracks<L: Layout>(
        detector: &Detector,
        settings: &Settings,
        tracks: &Tracks<f64>,
    ) -> Result<Vec<Self>, PropagationError> {
        settings.check(detector.surface_count())?;
        let device = Device::cpu(1)?;
        let field = settings.field.throughout(&detector.extent())?.upload(&device)?;
        let flat = detector.upload::<f64, L>(&device)?;
        let (flat, field) = (flat.view(), field.view());
        // Even a straight line is curved in r and z.
        let spacing = extent(detector)[3][1] / 100.0;
        let ends_loopers = settings.path_limit == Settings::UNTIL_LOOPING;
        let trace = |(place, start): (usize, &Start<f64>)| {
            let own = tracks.particles.get(place).or(tracks.particles.first());
            let mut track = start.track(&flat, *own.unwrap_or(&settings.particle));
            let charge = track.particle().charge * track.qop().signum();
            let last_curve = Cell::new(None);
            let mut stepper = RungeKutta::new(field);
            stepper.tolerance = settings.tolerance;
            let stepper = Watched { stepper, last_curve: &last_curve };
            let points = Vec::from_iter(track.is_alive().then(|| track.position()));
            let mut actors = (
                (PathLimit(settings.path_limit), ends_loopers.then(LoopLimit::default)),
                MomentumLimit(settings.momentum_limit),
                StepLimit(settings.step_limit),
                (settings.material != MaterialEffects::Off).then(|| {
                    let materials = &flat.materials;
                    (
                        VolumeInteraction::new(materials, None),
                        SurfaceInteraction::new(materials, None),
                    )
                }),
                Plotter { last_curve: &last_curve, spacing, points, hits: Vec::new() },
            );
            propagate(&mut track, &stepper, &mut VolumeNavigator::new(&flat), &mut actors);
            let Plotter { points, hits, .. } = actors.4;
            Self { points, hits, charge, status: track.status() }
        };
        Ok(tracks.starts.par_iter().enumerate().map(trace).collect())
    }
}

/// A stepper that shows its latest curve to the [`Plotter`].
struct Watched<'a, S> {
    stepper: S,
    last_curve: &'a Cell<Option<Curve<f64>>>,
}

impl<S: Stepper<f64>> Stepper<f64> for Watched<'_, S> {
    fn step(&self, track: &mut Track<f64>, length: f64) -> Curve<f64> {
        let curve = self.stepper.step(track, length);
        self.last_curve.set(Some(curve));
        curve
    }

    /// Nothing is transported in a picture.
    fn transport(&self, _: &mut Track<f64>, _: &Curve<f64>, _: f64) {}
}

struct Plotter<'a> {
    last_curve: &'a Cell<Option<Curve<f64>>>,
    spacing: f64,
    points: Vec<Vector3<f64>>,
    hits: Vec<Vector3<f64>>,
}

impl Actor<f64> for Plotter<'_> {
    fn after_step(&mut self, _: &mut Track<f64>, distance: f64) {
        let Some(curve) = self.last_curve.take().filter(|_| distance > 0.0) else { return };
        let per_mm = (norm(curve.curvature(0.0)) / TURN).max(1.0 / self.spacing);
        let count = (distance * per_mm).ceil().clamp(1.0, 256.0) as u32;
        let step = distance / curve.length() / f64::from(count);
        self.points.extend((1..=count).map(|number| curve.position(f64::from(number) * step)));
    }

    fn at_surface(&mut self, track: &mut Track<f64>, crossing: &Crossing<f64>) {
        if crossing.facet.kind() == SurfaceKind::Sensitive {
            self.hits.push(track.position());
        }
    }
}
