//! A geometry on a device, in either precision, and the warnings of a run through it.

use std::cell::RefCell;
use std::path::Path;

use anyhow::Result;
use navray_core::Real;
use navray_device::Device;
use navray_navigation::Status;
use navray_optics::files::OpticsFile;
use navray_optics::model::OpticalModel;
use navray_optics::navigator::Place;
use navray_optics::{Batch, PhotonGeometry, Pieces, Sensor, Settings, Setup, Source, Totals};

use super::physics::Physics;
use crate::faults::too_many_faults;
use crate::observer::Observer;
use crate::precision::{Either, Precision};
use crate::{either, map_either};

/// Reads a geometry, and applies an optics file to it.
pub fn open_geometry(path: &Path, optics: Option<&Path>) -> Result<PhotonGeometry> {
    let optics = optics.map(OpticsFile::read).transpose()?;
    let mut geometry = PhotonGeometry::open(path)?;
    optics.iter().try_for_each(|optics| optics.apply(&mut geometry))?;
    Ok(geometry)
}

/// A geometry on a device, ready for any number of photons.
pub struct Simulation {
    /// The geometry and its tables.
    pub setup: Either<Setup<f32>, Setup<f64>>,
    /// Those of a run that brings only totals to the host.
    pub settings: Settings,
    pub(super) model: OpticalModel,
    geometry: String,
}

/// Photons that have ended, with the results that were wanted.
pub type AnyBatch<'a> = Either<Batch<'a, f32>, Batch<'a, f64>>;

/// What a run found, beside its batches.
#[non_exhaustive]
pub struct Run {
    /// How the photons ended.
    pub totals: Totals,
    /// What a user should know of, beside [`Simulation::warnings`].
    pub warnings: Vec<String>,
}

impl Run {
    /// How faults ended over 1% of its photons, if they did.
    pub fn failure(&self) -> Option<String> {
        too_many_faults("photons", self.totals.tally.statuses())
    }
}

/// The photons of a run.
pub(super) enum Supply<'a, 'rows> {
    Whole(Source<'rows>),
    Pieces(Pieces<'a, 'rows, anyhow::Error>),
}

impl Supply<'_, '_> {
    /// How many there are, if that is known.
    pub fn count(&self) -> Option<u64> {
        match self {
            Self::Whole(source) => Some(source.len()),
            Self::Pieces(Pieces { rows, .. }) => {
                (rows.end < u64::MAX).then(|| rows.end - rows.start)
            }
        }
    }
}

impl Simulation {
    /// Checks the options, and copies the geometry to the device.
    pub fn new(
        device: &Device,
        precision: Precision,
        geometry: &PhotonGeometry,
        physics: &Physics,
        seed: u64,
    ) -> Result<Self> {
        let (settings, model) = (physics.settings(seed)?, physics.model(geometry)?);
        let setup =
            map_either!(precision.either(), |()| Setup::with_model(device, geometry, &model)?);
        Ok(Self { setup, settings, model, geometry: geometry.name().into() })
    }

    /// The device that holds it.
    pub fn device(&self) -> &Device {
        either!(&self.setup, |setup| setup.device())
    }

    /// Its sensors, in the order of their numbers.
    pub fn sensors(&self) -> &[Sensor] {
        either!(&self.setup, |setup| setup.sensors())
    }

    /// Where each point is.
    pub(super) fn locate(&self, points: &[[f64; 3]]) -> Result<Vec<Place>> {
        let device = self.device();
        let (points, mut places) = (device.upload(points)?, device.buffer(points.len())?);
        either!(&self.setup, |setup| setup.enqueue_locate(
            device,
            points.view(),
            places.view_mut()
        ))?;
        Ok(places.to_vec()?)
    }

    /// What was accepted in the geometry, but a user should know of.
    pub fn warnings(&self) -> &[String] {
        either!(&self.setup, |setup| setup.warnings())
    }

    /// Moves all the photons of `source`, and hands each batch to `take`, in order. A
    /// [failure](Run::failure) is among the warnings, since the caller has each photon's status.
    pub fn run(
        &self,
        source: Source<'_>,
        settings: Settings,
        observer: &mut dyn Observer,
        take: &mut dyn FnMut(AnyBatch<'_>) -> Result<()>,
    ) -> Result<Run> {
        let mut run = self.run_supply(Supply::Whole(source), settings, observer, take)?;
        run.warnings.extend(run.failure());
        Ok(run)
    }

    pub(super) fn run_supply(
        &self,
        source: Supply<'_, '_>,
        settings: Settings,
        observer: &mut dyn Observer,
        take: &mut dyn FnMut(AnyBatch<'_>) -> Result<()>,
    ) -> Result<Run> {
        let mut run = match &self.setup {
            Either::Single(setup) => {
                stream(setup, source, settings, observer, &mut |it| take(Either::Single(it)))
            }
            Either::Double(setup) => {
                stream(setup, source, settings, observer, &mut |it| take(Either::Double(it)))
            }
        }?;
        if let trapped @ 1.. = run.totals.tally.status(Status::PathLimit) {
            run.warnings.push(format!(
                "{trapped} photons were trapped for over a million interactions, and have the status \
                 path_limit; an absorption length would end them sooner, and --max-steps sets another limit"
            ));
        }
        if settings.hits.is_some() && run.totals.hits == 0 {
            run.warnings.extend(self.missing_sensors());
        }
        Ok(run)
    }

    /// The warning for a run that looks for detected light where nothing can detect it.
    pub fn missing_sensors(&self) -> Option<String> {
        let warning =
            || format!("{} has no sensor: that takes a surface with an efficiency", self.geometry);
        self.sensors().is_empty().then(warning)
    }
}

fn stream<R: Real>(
    setup: &Setup<R>,
    source: Supply<'_, '_>,
    settings: Settings,
    observer: &mut dyn Observer,
    take: &mut dyn FnMut(Batch<'_, R>) -> Result<()>,
) -> Result<Run> {
    observer.begin("photons", source.count());
    let (observer, mut warnings, mut shown) = (RefCell::new(observer), None, 0);
    let show = |ended| observer.borrow_mut().advance(ended - std::mem::replace(&mut shown, ended));
    let simulation = navray_optics::Simulation::new(setup, settings);
    let finish = |batch: Batch<'_, R>| {
        if warnings.is_none() {
            warnings = Some(setup.birth_warnings(batch.photons)?);
        }
        take(batch)
    };
    let totals = match source {
        Supply::Whole(source) => simulation.stream_watched(source, show, finish),
        Supply::Pieces(pieces) => {
            // Pieces that have no photons to run must not keep the observer waiting.
            let next = &mut || observer.borrow_mut().advance(0).and_then(|()| (pieces.next)());
            let Pieces { rows, events_rise, .. } = pieces;
            simulation.stream_pieces(Pieces { next, rows, events_rise }, show, finish)
        }
    }?;
    Ok(Run { totals, warnings: warnings.unwrap_or_default() })
}
