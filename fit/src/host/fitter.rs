//! Runs the fit's kernels.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use navray_core::Real;
use navray_core::algebra::Vector2;
use navray_device::{Buffer, Device};
use navray_geometry::flat::{DetectorView, Facet};
use navray_geometry::shape::Frame;
use navray_geometry::{Alignment, Detector, DeviceDetector, Surface};
use navray_navigation::field::DeviceField;
use navray_navigation::internals::horizon;

use super::batch::Batch;
use super::seeds::{Prepared, Seeder, narrowed};
use super::settings::{FitError, FitSettings};
use super::tracks::{Candidates, Fit, Fits};
use crate::kernel::status::FitStatus;

/// The room for a track's sites beside its measurements: at first, and at most.
const SPARE_SITES: [u32; 2] = [32, 32 << 9];
/// The sites of a batch: on a GPU, and for each thread of a CPU. In a larger batch, neighbours
/// in direction share more of the detector.
const BATCH_SITES: [usize; 2] = [1 << 24, 1 << 20];

/// A detector and a field on a device, ready to fit tracks in the precision `R`.
pub struct Fitter<R: Real> {
    pub(super) settings: FitSettings,
    pub(super) field: DeviceField<R>,
    pub(super) middles: Buffer<[R; 2]>,
    pub(super) target: Facet<R>,
    /// How far the target may be from the measurements, in mm.
    pub(super) horizon: f64,
    detector: DeviceDetector<R>,
    alignment: Option<Alignment<R>>,
    model: Detector,
    /// Made when the first seed comes.
    seeder: OnceLock<Result<Seeder, FitError>>,
    /// What most tracks have needed so far.
    spare_sites: AtomicU32,
}

/// The coordinates of about the middle of a surface.
fn middle(surface: &Surface) -> [f64; 2] {
    let hull = surface.masks[0].shape.hull();
    let mean = hull.corners.iter().sum::<Vector2<f64>>() / 4.0;
    match surface.frame() {
        Frame::Cartesian => mean.into(),
        Frame::Polar => {
            let [inner, outer] = hull.radii;
            let radius =
                if outer.is_finite() { inner.midpoint(outer) } else { mean.dot(&mean).sqrt() };
            [radius, Real::atan2(mean.y, mean.x)]
        }
        _ => [0.0, hull.z[0].midpoint(hull.z[1])],
    }
}

impl<R: Real> Fitter<R> {
    /// Checks the settings, and copies the detector and the field to `device`.
    pub fn new(
        device: &Device,
        detector: &Detector,
        mut settings: FitSettings,
    ) -> Result<Self, FitError> {
        let target = settings.target.facet().ok_or(FitError::SurfaceTarget)?;
        settings.check(detector.surface_count())?;
        let (extent, uploaded) = (detector.extent(), detector.upload(device)?);
        settings.field = settings.field.throughout(&extent)?;
        let moves = Some(&settings.alignment).filter(|moves| !moves.is_empty());
        let middles: Vec<_> = detector.surfaces().map(|(_, it)| middle(it).map(R::of)).collect();
        Ok(Self {
            field: settings.field.upload(device)?,
            middles: device.upload(&middles)?,
            target,
            horizon: horizon(&extent, Some(settings.target)),
            alignment: moves.map(|moves| uploaded.align(detector, moves)).transpose()?,
            detector: uploaded,
            model: detector.clone(),
            seeder: OnceLock::new(),
            spare_sites: SPARE_SITES[0].into(),
            settings,
        })
    }

    /// The settings that it was made with.
    pub fn settings(&self) -> &FitSettings {
        &self.settings
    }

    /// The device that it runs on.
    pub fn device(&self) -> &Device {
        self.detector.device()
    }

    /// Fits any number of tracks, in batches that suit the device.
    pub fn fit(&self, candidates: &Candidates<R>) -> Result<Fits<R>, FitError> {
        candidates.check()?;
        self.fit_with(candidates, None)
    }

    /// Copies tracks to the device as one batch, to be run there. Unlike [`fit`](Self::fit), it
    /// does not make more room for a track that has too much material.
    pub fn upload(&self, candidates: &Candidates<R>) -> Result<Batch<'_, R>, FitError> {
        candidates.check()?;
        Batch::new(self, candidates, self.spare_sites.load(Relaxed))
    }

    /// Tracks that need more than `spare_sites`, or than is usual, are fitted again with more.
    fn fit_with(
        &self,
        candidates: &Candidates<R>,
        spare_sites: Option<u32>,
    ) -> Result<Fits<R>, FitError> {
        let (mut all, count) = (Fits::default(), candidates.measurements.rows());
        while all.tracks.len() < count {
            let (done, spare) =
                (all.tracks.len(), spare_sites.unwrap_or(self.spare_sites.load(Relaxed)));
            let range =
                done..done + self.batch_len(&candidates.measurements.offsets()[done..], spare);
            let part = (range.len() < count).then(|| candidates.select(range.clone()));
            let part = part.as_ref().unwrap_or(candidates);
            let mut fits = {
                let mut batch = Batch::new(self, part, spare)?;
                batch.run()?;
                batch.results()?
            };
            let is_cramped = |fit: &Fit<R>| fit.status == FitStatus::TooMuchMaterial;
            let cramped: Vec<_> =
                (0..range.len()).filter(|&it| is_cramped(&fits.tracks[it])).collect();
            if !cramped.is_empty() && spare < SPARE_SITES[1] {
                let more = (4 * spare).min(SPARE_SITES[1]);
                if spare_sites.is_none() && cramped.len() > range.len() / 4 {
                    self.spare_sites.fetch_max(more, Relaxed);
                }
                let again = self.fit_with(&part.select(cramped.iter().copied()), Some(more))?;
                let states =
                    (0..fits.states.rows()).map(|track| match cramped.binary_search(&track) {
                        Ok(row) => again.states.row(row).iter().copied(),
                        Err(_) => fits.states.row(track).iter().copied(),
                    });
                fits.states = states.collect();
                cramped.iter().zip(again.tracks).for_each(|(&track, fit)| fits.tracks[track] = fit);
            }
            if range.len() == count {
                return Ok(fits);
            }
            all.tracks.append(&mut fits.tracks);
            fits.states.iter().for_each(|row| all.states.push_row(row.iter().copied()));
        }
        Ok(all)
    }

    /// How many of the tracks whose measurements begin at these `offsets` make a batch.
    fn batch_len(&self, offsets: &[u32], spare_sites: u32) -> usize {
        let sites = self.device().threads().map_or(BATCH_SITES[0], |count| count * BATCH_SITES[1]);
        // A measurement's node and state are as large as several sites.
        let weight = if self.settings.states { 8 } else { 2 };
        let fits = |&tracks: &usize| {
            weight * (offsets[tracks] - offsets[0]) as usize + tracks * spare_sites as usize
                <= sites
        };
        let most = self.settings.batch_size.unwrap_or(usize::MAX).min(offsets.len() - 1);
        (1..=most).take_while(fits).last().unwrap_or(1)
    }

    pub(super) fn detector(&self) -> DetectorView<'_, R> {
        self.alignment.as_ref().map_or(self.detector.view(), |it| self.detector.view_in(it))
    }

    pub(super) fn prepare_seeds(
        &self,
        candidates: &Candidates<R>,
    ) -> Result<Prepared<R>, FitError> {
        let Candidates { measurements, particles, seeds } = candidates;
        if seeds.iter().all(Option::is_none) {
            return Ok(Prepared::default());
        }
        let seeder =
            self.seeder.get_or_init(|| Seeder::new(self.device(), &self.model, &self.settings));
        let particle = |track: usize| {
            particles
                .get(track)
                .or(particles.first())
                .map_or(self.settings.particle, |it| it.cast())
        };
        let for_all = (seeds.len() == 1).then(|| vec![seeds[0]; measurements.rows()]);
        let seeder = seeder.as_ref().map_err(Clone::clone)?;
        seeder.prepare(for_all.as_deref().unwrap_or(seeds), &particle).map(narrowed)
    }
}
