//! The host's side: copies tracks to a device, launches the kernel and fetches the fits.

use std::time::Duration;

use navray::prelude::*;

use crate::{Fit, Measurement, Pixels, State, Summary};

/// A detector and a field on a device, ready to fit muons in the precision `R`.
pub struct Fitter<R: Real> {
    detector: DeviceDetector<R, Pixels>,
    field: ConstantField<R>,
}

/// What track finding hands to a fit: one element or row for each track.
#[derive(Clone, Debug)]
pub struct Candidates<R: Real> {
    /// A first guess at the perigee. It counts as a prior, so it must be independent of the
    /// measurements or much less precise than they are.
    pub seeds: Vec<State<R>>,
    /// The indices of the surfaces crossed, in order: the sensors, and all else with material.
    pub routes: Jagged<u32>,
    /// The measurements, in the same order.
    pub measurements: Jagged<Measurement<R>>,
}

/// The fits of some tracks. A track's row has a state for each measurement that was used.
pub struct Fits<R> {
    /// One for each track.
    pub summaries: Vec<Summary<R>>,
    /// The states from each measurement and those before it.
    pub filtered: Jagged<State<R>>,
    /// The states from all measurements.
    pub smoothed: Jagged<State<R>>,
    /// How long the kernel ran.
    pub kernel_time: Duration,
}

impl<R: Real> Fitter<R> {
    /// Fails if the detector has something that [`Pixels`] leaves out.
    pub fn new(
        device: &Device,
        detector: &Detector,
        tesla: Vector3<f64>,
    ) -> Result<Self, GeometryError> {
        let field = ConstantField::new(algebra::cast(tesla));
        Ok(Self { detector: detector.upload(device)?, field })
    }

    /// Fits each candidate. One that fails gets a status, and the others go on.
    ///
    /// # Panics
    /// Unless there is a route and a row of measurements for each seed.
    pub fn fit(&self, candidates: &Candidates<R>) -> Result<Fits<R>, DeviceError> {
        let Candidates { seeds, routes, measurements } = candidates;
        assert_eq!([routes.rows(), measurements.rows()], [seeds.len(); 2], "a row for each seed");
        let (device, states) = (self.detector.device(), measurements.items().len());
        let (seeds, routes) = (device.upload(seeds)?, device.upload_jagged(routes)?);
        let measurements = device.upload_jagged(measurements)?;
        let (mut summaries, mut notes) = (device.buffer(seeds.len())?, device.buffer(states)?);
        let (mut filtered, mut smoothed) = (device.buffer(states)?, device.buffer(states)?);

        let kernel = Fit {
            detector: self.detector.view(),
            stepper: RungeKutta::new(self.field),
            particle: Particle::muon(),
            seeds: seeds.view(),
            routes: routes.view(),
            measurements: measurements.view(),
            summaries: summaries.view_mut(),
            filtered: filtered.view_mut(),
            smoothed: smoothed.view_mut(),
            notes: notes.view_mut(),
        };
        let kernel_time = device.time(|| device.enqueue(&kernel, kernel.seeds.len()))?;

        let summaries = summaries.to_vec()?;
        let used = |states: Vec<State<R>>| {
            let rows = candidates.measurements.offsets().iter().zip(&summaries);
            rows.map(|(&first, fit)| states[first as usize..][..fit.used as usize].iter().copied())
                .collect()
        };
        let (filtered, smoothed) = (used(filtered.to_vec()?), used(smoothed.to_vec()?));
        Ok(Fits { summaries, filtered, smoothed, kernel_time })
    }
}
