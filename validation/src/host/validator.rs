//! Runs the navigator and the truth scan on the same tracks.

mod pipeline;

use navray_core::algebra::{Vector3, cast};
use navray_core::{Jagged, JaggedViewMut, Real, View, ViewMut};
use navray_device::{Buffer, Capacity, Device, DeviceError};
use navray_geometry::{Detector, DeviceDetector};
use navray_navigation::field::ConstantField;
use navray_navigation::stepper::RungeKutta;
use navray_navigation::{Hit, Outcome, Particle, Start};
use rayon::prelude::*;

use crate::host::compare;
use crate::host::replay::Replay;
use crate::host::results::{MaterialReport, NavigationReport};
use crate::host::settings::{Settings, ValidationError};
use crate::host::truth::{Scanner, TrueTrack};
use crate::kernel::validate::{LineOrRungeKutta, Step, Validate};

/// Checks the navigator, in the precision `R`, against the truth scan.
pub struct Validator<R: Real> {
    scanner: Scanner,
    detector: DeviceDetector<R>,
    hits: Capacity,
}

/// The tracks of one launch on the device, and a buffer for their outcomes.
struct Batch<R: Real> {
    starts: Buffer<Start<R>>,
    path_limits: Buffer<R>,
    outcomes: Buffer<Outcome<R>>,
}

impl<R: Real> Validator<R> {
    /// Checks the settings, and copies the detector to `device`.
    pub fn new(
        device: &Device,
        detector: &Detector,
        settings: Settings,
    ) -> Result<Self, ValidationError> {
        let unlisted = settings.unlisted;
        Ok(Self {
            scanner: Scanner::new(device, detector, settings)?,
            detector: detector.upload_without(device, unlisted)?,
            hits: Capacity::new(0.0, 2.0),
        })
    }

    /// Its truth scan.
    pub fn scanner(&self) -> &Scanner {
        &self.scanner
    }

    /// Compares the surfaces that the navigator reports with those that the true tracks cross.
    pub fn navigation(&self, starts: &[Start<R>]) -> Result<NavigationReport, ValidationError> {
        let mut report = NavigationReport::default();
        self.scan_and_add_navigation(starts, &mut report).map(|()| report)
    }

    /// Adds more tracks to a report, given their truth from a scan or from files.
    pub fn add_navigation(
        &self,
        mut truth: &[TrueTrack],
        report: &mut NavigationReport,
    ) -> Result<(), ValidationError> {
        while let Some(tracks) = self.scanner.next_batch(&mut truth) {
            let mut batch = self.batch_of(tracks)?;
            let hits = self.hits(&mut batch)?;
            self.scanner.compare(tracks, &hits, &batch.outcomes.to_vec()?, report)?;
        }
        Ok(())
    }

    /// Compares the material that the navigator adds up with that along the true tracks.
    pub fn material(&self, starts: &[Start<R>]) -> Result<MaterialReport, ValidationError> {
        let mut report = MaterialReport::default();
        self.add_material(starts, &mut report)?;
        Ok(report)
    }

    /// Adds more tracks to a report.
    pub fn add_material(
        &self,
        mut starts: &[Start<R>],
        report: &mut MaterialReport,
    ) -> Result<(), ValidationError> {
        let (scanner, device) = (&self.scanner, self.scanner.device());
        while let Some(starts) = scanner.next_batch(&mut starts) {
            let tracks = scanner.scan(starts)?;
            let (mut batch, mut totals) = (self.batch_of(&tracks)?, device.buffer(tracks.len())?);
            let kernel = Validate { material: totals.view_mut(), ..self.kernel(&mut batch) };
            device.launch(&kernel, tracks.len() as u32)?;
            let (totals, outcomes) = (totals.to_vec()?, batch.outcomes.to_vec()?);
            let rows: Vec<_> = (tracks.par_iter().zip(totals).zip(outcomes))
                .map(|((track, totals), outcome)| {
                    compare::material(scanner, track, totals, &outcome)
                })
                .collect();
            for (track, row) in tracks.iter().zip(rows) {
                report.not_started += u64::from(row.is_none());
                let Some(row) = row else { continue };
                if row.faulty && report.faulty.len() < scanner.settings.listed {
                    report
                        .faulty
                        .push((row, Replay::command::<R>(&scanner.settings, &track.start)));
                    report.faulty_starts.push(track.start);
                }
                report.rows.push(row);
            }
        }
        Ok(())
    }

    /// One track, step by step.
    pub fn replay(&self, start: Start<R>) -> Result<Replay, ValidationError> {
        let (scanner, truth) = (&self.scanner, self.scanner.scan(&[start])?);
        let mut batch = self.batch_of(&truth)?;
        let steps: Jagged<Step<R>> =
            Capacity::new(0.0, 1.0).collect_rows(scanner.device(), 1, |_, steps| {
                scanner.device().launch(&Validate { steps, ..self.kernel(&mut batch) }, 1)
            })?;
        let (hits, outcome) = (self.hits(&mut batch)?, batch.outcomes.to_vec()?[0]);
        let faults = compare::track(scanner, &truth[0], hits.row(0), &outcome, |_| ());
        let material = self.material(&[start])?.rows.pop();
        Ok(Replay::new(
            &truth[0],
            steps.row(0),
            hits.row(0),
            outcome.status(),
            faults.unwrap_or_default(),
            material,
        ))
    }

    fn batch_of(&self, tracks: &[TrueTrack]) -> Result<Batch<R>, DeviceError> {
        let starts: Vec<_> = tracks.iter().map(|track| track.start).collect();
        self.batch(self.scanner.device(), &starts)
    }

    fn batch(&self, stream: &Device, exact: &[Start<f64>]) -> Result<Batch<R>, DeviceError> {
        let starts: Vec<Start<R>> = exact.iter().map(Start::cast).collect();
        let limit = |start| R::of(self.scanner.path_limit(start));
        let path_limits: Vec<_> = exact.par_iter().with_min_len(256).map(limit).collect();
        Ok(Batch {
            starts: stream.upload(&starts)?,
            path_limits: stream.upload(&path_limits)?,
            outcomes: stream.buffer(starts.len())?,
        })
    }

    fn hits(&self, batch: &mut Batch<R>) -> Result<Jagged<Hit<R>>, DeviceError> {
        let device = self.scanner.device();
        self.hits.collect_rows(device, batch.starts.len(), |selection, hits| {
            device.launch(&Validate { selection, hits, ..self.kernel(batch) }, hits.rows())
        })
    }

    /// The kernel that writes only the outcomes.
    fn kernel<'a>(&'a self, batch: &'a mut Batch<R>) -> Validate<'a, R> {
        let settings = &self.scanner.settings;
        let mut runge_kutta = RungeKutta::new(ConstantField::new(cast(settings.field)));
        runge_kutta.tolerance = R::of(settings.tolerance);
        Validate {
            detector: self.detector.view(),
            stepper: LineOrRungeKutta { runge_kutta, line: settings.field == Vector3::zeros() },
            particle: Particle::new(settings.particle.mass, settings.particle.charge),
            path_limits: batch.path_limits.view(),
            step_limit: settings.step_limit,
            starts: batch.starts.view(),
            selection: View::EMPTY,
            outcomes: batch.outcomes.view_mut(),
            hits: JaggedViewMut::EMPTY,
            material: ViewMut::EMPTY,
            steps: JaggedViewMut::EMPTY,
        }
    }
}
