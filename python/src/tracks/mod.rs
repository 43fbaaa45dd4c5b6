//! Propagation of tracks.

mod settings;
mod sources;

use std::sync::Arc;

use navray::core::{Jagged, Pod, Real, View};
use navray::device::{DeviceJagged, Threads};
use navray::geometry;
use navray::navigation::{self, Covariance, DeviceResults, Outcome, Start, Tracks};
use pyo3::prelude::*;

pub use self::settings::Field;
use self::settings::Settings;
use self::sources::Batches;
pub use self::sources::{TrackArrays, generate_tracks, particle_of, read_tracks};
use crate::device::precision_named;
use crate::device::{Device, OnDevice, check_signals, hosted};
use crate::dlpack::{Array, Memory, Scalar};
use crate::error::{Error, Result};
use crate::geometry::Detector;
use navray::jobs::{Either, either, map_either};

#[pyclass(frozen, module = "navray._native")]
pub struct Propagator {
    pub detector: Arc<geometry::Detector>,
    inner: OnDevice<Either<navigation::Propagator<f32>, navigation::Propagator<f64>>>,
    alignment: Option<usize>,
}

impl Propagator {
    pub fn threads(&self) -> &Threads {
        either!(&*self.inner, |inner| inner.device().host())
    }

    pub fn settings(&self) -> &navigation::Settings {
        either!(&*self.inner, |inner| inner.settings())
    }
}

#[pymethods]
impl Propagator {
    #[new]
    fn new(
        py: Python<'_>,
        device: &Device,
        precision: &str,
        detector: &Detector,
        settings: Settings,
    ) -> Result<Self> {
        hosted(py, device.0.host(), || {
            let detector = detector.0.clone();
            let (options, settings) = settings.build(&detector)?;
            let alignment;
            let inner = map_either!(precision_named(precision)?.either(), |()| {
                let made = options.propagator(&device.0, &detector, settings)?;
                alignment = made.1;
                made.0
            });
            Ok(Self { alignment, detector, inner: inner.into() })
        })
    }

    fn run(&self, py: Python<'_>, tracks: TrackArrays) -> Result<Results> {
        hosted(py, self.threads(), || {
            let tracks = tracks.open(Some(&self.detector))?;
            either!(&*self.inner, |inner| run(inner, tracks, self.alignment))
        })
    }

    /// Their starts, in the device's memory and precision.
    fn upload(&self, py: Python<'_>, tracks: TrackArrays) -> Result<Memory> {
        hosted(py, self.threads(), || {
            let tracks = tracks.open(Some(&self.detector))?;
            either!(&*self.inner, |inner| upload(inner, tracks))
        })
    }

    fn outcomes(&self, py: Python<'_>, starts: Array) -> Result<Memory> {
        if self.alignment.is_some() {
            return Err(Error::input("tracks on the device cannot see an alignment"));
        }
        hosted(py, self.threads(), || either!(&*self.inner, |inner| outcomes(inner, &starts)))
    }

    /// As `run`, in the device's memory.
    fn results_on_device(&self, py: Python<'_>, tracks: TrackArrays) -> Result<Results> {
        hosted(py, self.threads(), || {
            let mut tracks = tracks.open(Some(&self.detector))?;
            either!(&*self.inner, |inner| {
                let mut all = tracks.next(usize::MAX);
                all.alignment = self.alignment;
                lend(inner.run_on_device(&all)?)
            })
        })
    }

    /// The same for what `upload` gave.
    fn results_of_uploaded(&self, py: Python<'_>, starts: Array) -> Result<Results> {
        hosted(py, self.threads(), || {
            either!(&*self.inner, |inner| {
                with_starts(inner, &starts, |starts| {
                    lend(inner.run_uploaded(starts, self.alignment)?)
                })
            })
        })
    }
}

/// Outcomes and material totals; then hits, covariances, Jacobians and material steps, each as
/// offsets and content.
type Results = ([Memory; 2], [[Memory; 2]; 4]);

fn run<R: Real>(
    propagator: &navigation::Propagator<R>,
    mut tracks: Batches<'_>,
    alignment: Option<usize>,
) -> Result<Results> {
    let next = |most| {
        check_signals()?;
        let mut batch: Tracks<R> = tracks.next(most);
        batch.alignment = alignment;
        Ok::<_, Error>((!batch.starts.is_empty()).then_some(batch))
    };
    let (mut outcomes, mut totals) = (Vec::new(), Vec::new());
    let (mut hits, mut covariances, mut jacobians, mut steps) =
        (Rows::new(), Rows::new(), Rows::new(), Rows::new());
    propagator.stream_in_place(next, |_, results| {
        outcomes.extend_from_slice(&results.outcomes);
        totals.extend_from_slice(&results.material_totals);
        hits.extend(&results.hits, |&hit| hit);
        covariances.extend(&results.covariances, Covariance::matrix);
        // nalgebra stores columns, and NumPy rows.
        jacobians.extend(&results.jacobians, |jacobian| jacobian.transpose());
        steps.extend(&results.material_steps, |&step| step);
        Ok(())
    })?;
    let rows = [hits.finish(), covariances.finish(), jacobians.finish(), steps.finish()];
    Ok(([outcomes.into(), totals.into()], rows))
}

fn upload<R: Real>(
    propagator: &navigation::Propagator<R>,
    mut tracks: Batches<'_>,
) -> Result<Memory> {
    let tracks: Tracks<R> = tracks.next(usize::MAX);
    if tracks.covariances.len()
        + tracks.routes.rows()
        + tracks.particles.len()
        + tracks.events.len()
        > 0
    {
        return Err(Error::input(
            "tracks on the device have no covariances and no routes, nor particles or events of their own",
        ));
    }
    Memory::of_buffer(propagator.device().upload(&tracks.starts)?)
}

fn with_starts<R: Real, T>(
    propagator: &navigation::Propagator<R>,
    starts: &Array,
    work: impl FnOnce(View<'_, Start<R>>) -> Result<T>,
) -> Result<T> {
    let (device, width) = (propagator.device(), size_of::<Start<R>>() / size_of::<R>());
    work(starts.on(device, ("the starts", Scalar::real::<R>(), &[width]))?.view())
}

fn outcomes<R: Real>(propagator: &navigation::Propagator<R>, starts: &Array) -> Result<Memory> {
    with_starts(propagator, starts, |starts| {
        let mut outcomes = propagator.device().buffer::<Outcome<R>>(starts.len() as usize)?;
        propagator.enqueue(starts, View::EMPTY, outcomes.view_mut())?;
        Memory::of_buffer(outcomes)
    })
}

fn lend<R: Real>(results: DeviceResults<R>) -> Result<Results> {
    /// The offsets become 64-bit, as on the host.
    fn rows<T: Pod + Send + Sync>(rows: DeviceJagged<T>) -> Result<[Memory; 2]> {
        let (offsets, content) = rows.into_parts();
        let wide: Vec<_> = offsets.to_vec()?.into_iter().map(i64::from).collect();
        Ok([Memory::of_buffer(offsets.device().upload(&wide)?)?, Memory::of_buffer(content)?])
    }
    let lists = [Memory::of_buffer(results.outcomes)?, Memory::of_buffer(results.material_totals)?];
    let (hits, steps) = (rows(results.hits)?, rows(results.material_steps)?);
    Ok((lists, [hits, rows(results.covariances)?, rows(results.jacobians)?, steps]))
}

/// Jagged rows with 64-bit offsets, as Awkward Array prefers.
pub struct Rows<T> {
    offsets: Vec<i64>,
    content: Vec<T>,
}

impl<T: Pod + Send + Sync> Rows<T> {
    pub fn new() -> Self {
        Self { offsets: vec![0], content: Vec::new() }
    }

    pub fn extend<S>(&mut self, rows: &Jagged<S>, convert: impl Fn(&S) -> T) {
        let before = self.content.len() as i64;
        self.offsets.extend(rows.offsets().iter().skip(1).map(|&end| before + i64::from(end)));
        self.content.extend(rows.items().iter().map(convert));
    }

    pub fn finish(self) -> [Memory; 2] {
        [self.offsets.into(), self.content.into()]
    }
}
