//! Streams any number of photons through a device.

pub(crate) mod batch;
pub(crate) mod histories;
pub(crate) mod replay;

use std::num::NonZeroU32;
use std::ops::Range;

use navray_core::Real;
use navray_device::{Capacity, Device, DeviceError};

use self::batch::{Batch, Queued};
use self::histories::HistoryCounts;
use crate::host::batch::tally::Tally;
use crate::host::error::PhotonError;
use crate::host::setup::Setup;
use crate::host::source::supply::Source;
use crate::kernel::batch::kernels::Hit;
use crate::kernel::batch::selection::Filter;
use crate::kernel::photon::history::History;
use crate::kernel::photon::opticks::OpticksPhoton;
use crate::kernel::photon::stored::StoredPhoton;
use crate::kernel::transport::TransportSettings;

/// What a [`Simulation`] does, and which results come to the host. By default only totals do.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Settings {
    /// How photons move. Its seed is that of their births too.
    pub transport: TransportSettings,
    /// Whether every photon's last state is wanted.
    pub final_photons: bool,
    /// Whether every photon's last weight is wanted.
    pub weights: bool,
    /// Whether every photon's history is wanted.
    pub histories: bool,
    /// How many of every photon's first points are wanted.
    pub points_per_photon: u16,
    /// Which photons are hits, if those are wanted.
    pub hits: Option<Filter>,
    /// Whether each [`Batch`] keeps its photons as they were born, on the device.
    pub births: bool,
    /// The histories of this many photons, from the first, are counted in the [`Totals`].
    pub counted_histories: u64,
    /// The most photons in one launch, in place of what suits the device. Results do not depend on
    /// it.
    pub batch_size: Option<NonZeroU32>,
}

/// What is counted over a whole run.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Totals {
    /// How the photons ended.
    pub tally: Tally,
    /// The histories that [`Settings::counted_histories`] asks for.
    pub histories: HistoryCounts,
    /// The number of hits, if they were wanted.
    pub hits: u64,
}

/// The results of a whole run, in the order of its photons. Those not wanted are empty.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Results {
    /// Each photon's last state.
    pub final_photons: Vec<OpticksPhoton>,
    /// Each photon's last weight.
    pub weights: Vec<f32>,
    /// Each photon's history.
    pub histories: Vec<History>,
    /// [`Settings::points_per_photon`] for each photon; unused ones are zero.
    pub points: Vec<OpticksPhoton>,
    /// The hits.
    pub hits: Vec<Hit>,
    /// The totals.
    pub totals: Totals,
}

/// A source that is made a piece at a time, as its photons are needed.
pub struct Pieces<'a, 'rows, E> {
    /// Gives the next piece, or `None` after the last.
    pub next: &'a mut dyn FnMut() -> Result<Option<Source<'rows>>, E>,
    /// The rows to run, as for [`Source::only`].
    pub rows: Range<u64>,
    /// Whether events never fall from one photon to the next. If they may, a count is kept for each.
    pub events_rise: bool,
}

/// Takes photons from their source to their results, in batches that fit the device.
#[derive(Clone, Copy)]
pub struct Simulation<'a, R: Real> {
    setup: &'a Setup<R>,
    settings: Settings,
}

impl<'a, R: Real> Simulation<'a, R> {
    /// A simulation in this geometry.
    pub fn new(setup: &'a Setup<R>, settings: Settings) -> Self {
        Self { setup, settings }
    }

    /// The settings that it was made with.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Runs all the photons of `source`, and keeps their results.
    pub fn run(&self, source: Source<'_>) -> Result<Results, PhotonError> {
        let mut results = Results::default();
        results.totals = self.stream::<PhotonError>(source, |batch| {
            results.final_photons.extend(batch.final_photons);
            results.weights.extend(batch.weights);
            results.histories.extend(batch.histories);
            results.points.extend(batch.points);
            results.hits.extend(batch.hits);
            Ok(())
        })?;
        Ok(results)
    }

    /// Runs all the photons of `source` in bounded memory, and hands each batch to `finish`, in
    /// order. On a GPU, one batch runs while the host deals with another.
    pub fn stream<E: From<PhotonError>>(
        &self,
        source: Source<'_>,
        finish: impl FnMut(Batch<'_, R>) -> Result<(), E>,
    ) -> Result<Totals, E> {
        self.stream_watched(source, |_| Ok(()), finish)
    }

    /// The same, but `watch` is told how many photons of the run have ended: after each batch, and a
    /// few times a second within one whose photons live long. Its error ends the run.
    pub fn stream_watched<E: From<PhotonError>>(
        &self,
        source: Source<'_>,
        watch: impl FnMut(u64) -> Result<(), E>,
        finish: impl FnMut(Batch<'_, R>) -> Result<(), E>,
    ) -> Result<Totals, E> {
        let none = Pieces { next: &mut || Ok(None), rows: source.rows(), events_rise: false };
        self.stream_both(source, none, watch, finish)
    }

    /// The same for pieces, with the results that their [chain](Source::chain) would have.
    pub fn stream_pieces<E: From<PhotonError>>(
        &self,
        pieces: Pieces<'_, '_, E>,
        watch: impl FnMut(u64) -> Result<(), E>,
        finish: impl FnMut(Batch<'_, R>) -> Result<(), E>,
    ) -> Result<Totals, E> {
        self.stream_both(Source::awaiting(pieces.rows.clone()), pieces, watch, finish)
    }

    fn stream_both<'rows, E: From<PhotonError>>(
        &self,
        mut source: Source<'rows>,
        pieces: Pieces<'_, 'rows, E>,
        mut watch: impl FnMut(u64) -> Result<(), E>,
        mut finish: impl FnMut(Batch<'_, R>) -> Result<(), E>,
    ) -> Result<Totals, E> {
        /// Lets the device's errors through without asking `E` to know them.
        struct Failure<E>(E);
        impl<E: From<PhotonError>> From<DeviceError> for Failure<E> {
            fn from(error: DeviceError) -> Self {
                Self(PhotonError::from(error).into())
            }
        }
        let fail = |error: PhotonError| Failure(error.into());

        let (mut totals, hits) = (Totals::default(), Capacity::new(0.125, 1.25));
        let counted_end = source.rows().start.saturating_add(self.settings.counted_histories);
        let start = |stream: &Device| {
            while source.is_empty() {
                let Some(piece) = (pieces.next)().map_err(Failure)? else { return Ok(None) };
                source.append(stream, piece, pieces.events_rise).map_err(fail)?;
            }
            let uncounted = counted_end.saturating_sub(source.rows().start);
            let most = self.batch_len(stream, &source, uncounted, hits.mean())?;
            let queued = Queued::start(self, stream, &mut source, most, uncounted, &hits);
            queued.map(Some).map_err(fail)
        };
        let end = |mut queued: Queued<R>| {
            let before = totals.tally.photons();
            queued.finish_moving(self, |ended| watch(before + ended)).map_err(Failure)?;
            let batch = queued.wait(&self.settings, &mut totals).map_err(fail)?;
            hits.learn(batch.hits.len(), batch.photons.len());
            finish(batch).and_then(|()| watch(totals.tally.photons())).map_err(Failure)
        };
        self.setup.device().run_batches(start, end).map_err(|Failure(error)| error)?;
        Ok(totals)
    }

    /// The most photons of the next batch, when `uncounted` histories are still to be counted.
    fn batch_len(
        &self,
        stream: &Device,
        source: &Source<'_>,
        uncounted: u64,
        hit_share: f64,
    ) -> Result<u32, DeviceError> {
        /// With no more than this for the host, a GPU's batch has about four million photons.
        const LEAST_BYTES: usize = 32;
        let Settings { final_photons, weights, histories, points_per_photon, hits, .. } =
            self.settings;
        let points = usize::from(points_per_photon);
        let host_bytes = source.bytes_per_photon()
            + (usize::from(final_photons) + points) * size_of::<OpticksPhoton>()
            + usize::from(weights) * size_of::<f32>()
            + usize::from(histories || uncounted > 0) * size_of::<History>()
            + hits.map_or(0, |_| (hit_share * size_of::<Hit>() as f64) as usize);
        let suited = match self.settings.batch_size {
            Some(size) => size.get() as usize,
            // A GPU's batches are limited by their pinned memory, and need no memory for a retry.
            None if stream.is_gpu() => 2 * stream.batch_len(host_bytes.max(LEAST_BYTES))?,
            None => stream.batch_len(2 * host_bytes + size_of::<StoredPhoton<R>>())?,
        };
        // The photons after those that are counted need not note their histories.
        let limit = if uncounted > 0 && !histories { uncounted } else { u64::MAX };
        Ok((suited as u64).min(limit).min(u64::from(u32::MAX) / points.max(1) as u64) as u32)
    }
}
