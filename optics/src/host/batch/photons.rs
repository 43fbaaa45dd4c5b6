//! The owner of photons on a device.

use std::collections::BTreeSet;
use std::ops::Range;

use navray_core::{Real, View, ViewMut};
use navray_device::{Buffer, Device, DeviceError};

use super::selection::Selection;
use super::tally::{PendingTally, Tally};
use crate::host::error::PhotonError;
use crate::host::setup::Setup;
use crate::host::source::generator::generate_on_device;
use crate::host::source::supply::Source;
use crate::kernel::batch::kernels::{Export, Gather, GatherHits, Hit, INDEX_BITS, Repeat};
use crate::kernel::batch::selection::Filter;
use crate::kernel::photon::opticks::OpticksPhoton;
use crate::kernel::photon::stored::StoredPhoton;
use crate::kernel::source::genstep::Genstep;

/// How many streams each photon has for itself and its copies.
const STREAMS: u64 = 1 << (u64::BITS - INDEX_BITS);

/// Photons in a device's memory, in the precision `R`. They come to the host only when asked for.
pub struct Photons<R: Real> {
    buffer: Buffer<StoredPhoton<R>>,
    /// How many of those streams they and their ancestors may have used.
    streams: u64,
}

impl<R: Real> From<Buffer<StoredPhoton<R>>> for Photons<R> {
    /// Takes over photons that another kernel made.
    fn from(buffer: Buffer<StoredPhoton<R>>) -> Self {
        Self { buffer, streams: 1 }
    }
}

impl<R: Real> Photons<R> {
    /// All the photons of `source`, newborn. They must fit in the device's memory: a
    /// [`Simulation`](crate::Simulation) takes any number.
    pub fn new(setup: &Setup<R>, mut source: Source<'_>, seed: u64) -> Result<Self, PhotonError> {
        let count = source.len();
        let count = u32::try_from(count).map_err(|_| DeviceError::TooLong(count as usize))?;
        Self::take(setup, setup.device(), &mut source, count, seed)
    }

    /// Queues the generation of the next `most` photons of `source`, or of all that are left.
    pub(crate) fn take(
        setup: &Setup<R>,
        stream: &Device,
        source: &mut Source<'_>,
        most: u32,
        seed: u64,
    ) -> Result<Self, PhotonError> {
        let mut buffer = stream.buffer(source.len().min(most.into()) as usize)?;
        let mut first = 0;
        for generation in source.take(stream, most)? {
            generation.enqueue(
                setup,
                seed,
                buffer.view_mut().slice(first..first + generation.photons),
            )?;
            first += generation.photons;
        }
        Ok(buffer.into())
    }

    /// The photons of gensteps that are on the device already; they are those that
    /// [`Source::gensteps`] gives. A genstep of no photons is passed over, so zeros may fill unused
    /// rows. `events` has one for each genstep and never falls, or is empty for event 0.
    pub fn from_device_gensteps(
        setup: &Setup<R>,
        gensteps: View<'_, Genstep>,
        events: View<'_, u32>,
        seed: u64,
    ) -> Result<Self, PhotonError> {
        generate_on_device(setup, gensteps, events, seed).map(Self::from)
    }

    /// The number of photons.
    pub fn len(&self) -> usize {
        self.buffer.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.buffer.is_empty()
    }

    /// The device, with the stream that their work is queued on.
    pub fn device(&self) -> &Device {
        self.buffer.device()
    }

    /// A view for kernels to read.
    pub fn view(&self) -> View<'_, StoredPhoton<R>> {
        self.buffer.view()
    }

    /// A view for kernels to change.
    pub fn view_mut(&mut self) -> ViewMut<'_, StoredPhoton<R>> {
        self.buffer.view_mut()
    }

    /// All the photons `copies` times over, one whole copy after another. Each copy keeps its
    /// photon's state and event, and has random numbers that no original or other copy has. A second
    /// call gives the same copies again.
    pub fn duplicate(&self, copies: u32) -> Result<Self, PhotonError> {
        self.duplicate_as_events(copies, 0)
    }

    /// The same, but copy k of event e belongs to event e + k `stride`, modulo 2^32. A readout then
    /// takes the copies for separate trials, and not for one brighter event.
    pub fn duplicate_as_events(&self, copies: u32, stride: u32) -> Result<Self, PhotonError> {
        let streams = self.streams * (u64::from(copies) + 1);
        if streams > STREAMS {
            return Err(PhotonError::Copies { copies, most: STREAMS / self.streams - 1 });
        }
        let len = self.len() * copies as usize;
        Ok(Self {
            buffer: self.repeat(self.view(), len, (self.streams << INDEX_BITS, stride))?,
            streams,
        })
    }

    /// The photons in `range`, with their random numbers. Panics if it reaches past the end.
    pub fn slice(&self, range: Range<usize>) -> Result<Self, PhotonError> {
        assert!(range.start <= range.end && range.end <= self.len(), "a slice past the end");
        let part = self.view().slice(range.start as u32..range.end as u32);
        Ok(Self { buffer: self.repeat(part, range.len(), (0, 0))?, streams: self.streams })
    }

    fn repeat(
        &self,
        photons: View<'_, StoredPhoton<R>>,
        len: usize,
        (stride, event_stride): (u64, u32),
    ) -> Result<Buffer<StoredPhoton<R>>, DeviceError> {
        let mut copies = self.device().buffer(len)?;
        self.device().enqueue(
            &Repeat { photons, stride, event_stride, copies: copies.view_mut() },
            len as u32,
        )?;
        Ok(copies)
    }

    /// The photons that `filter` picks, in their order and with their random numbers.
    pub fn select(&self, filter: Filter) -> Result<Self, PhotonError> {
        let selection = self.enqueue_selection(filter)?;
        let mut buffer = self.device().buffer(selection.count()?)?;
        let kernel =
            Gather { photons: self.view(), selection: selection.view(), picked: buffer.view_mut() };
        self.device().enqueue(&kernel, self.len() as u32)?;
        Ok(Self { buffer, streams: self.streams })
    }

    /// Counts their fates, on the device.
    pub fn tally(&self) -> Result<Tally, PhotonError> {
        let mut tally = Tally::default();
        self.enqueue_tally()?.add_to(&mut tally, 0)?;
        Ok(tally)
    }

    /// The photons that `filter` picks, with their events and weights.
    pub fn hits(&self, filter: Filter) -> Result<Vec<Hit>, PhotonError> {
        Ok(self.hits_on_device(filter)?.to_vec()?)
    }

    /// The same, queued into the device's memory.
    pub fn hits_on_device(&self, filter: Filter) -> Result<Buffer<Hit>, PhotonError> {
        let selection = self.enqueue_selection(filter)?;
        Ok(self.enqueue_hits(&selection, 0, selection.count()?)?)
    }

    /// The photons in Opticks's layout, numbered from 0.
    pub fn download(&self) -> Result<Vec<OpticksPhoton>, PhotonError> {
        let mut rows = self.device().buffer(self.len())?;
        self.enqueue_export(0, rows.view_mut(), ViewMut::EMPTY)?;
        Ok(rows.to_vec()?)
    }

    /// The photons with all their state, which [`StoredPhoton::restore`] opens.
    pub fn to_vec(&self) -> Result<Vec<StoredPhoton<R>>, PhotonError> {
        Ok(self.buffer.to_vec()?)
    }

    pub(crate) fn enqueue_tally(&self) -> Result<PendingTally, DeviceError> {
        PendingTally::enqueue(&self.buffer)
    }

    pub(crate) fn enqueue_selection(&self, filter: Filter) -> Result<Selection, DeviceError> {
        Selection::enqueue(&self.buffer, filter)
    }

    /// Queues the first `capacity` hits, or as many as there are.
    pub(crate) fn enqueue_hits(
        &self,
        selection: &Selection,
        first_row: u64,
        capacity: usize,
    ) -> Result<Buffer<Hit>, DeviceError> {
        let (mut hits, selection) = (self.device().buffer(capacity)?, selection.view());
        let kernel =
            GatherHits { photons: self.view(), selection, first_row, hits: hits.view_mut() };
        self.device().enqueue(&kernel, self.len() as u32)?;
        Ok(hits)
    }

    /// Queues those outputs that are not empty.
    pub(crate) fn enqueue_export(
        &self,
        first_row: u64,
        rows: ViewMut<'_, OpticksPhoton>,
        weights: ViewMut<'_, f32>,
    ) -> Result<(), DeviceError> {
        let kernel = Export { photons: self.view(), first_row, rows, weights };
        self.device().enqueue(&kernel, rows.len().max(weights.len()))
    }
}

impl<R: Real> Setup<R> {
    /// Names the materials with no refractive index in which the first few thousand of these moved
    /// photons were generated. Under Geant4's rules, no photon enters or leaves such a material.
    pub fn birth_warnings(&self, photons: &Photons<R>) -> Result<Vec<String>, PhotonError> {
        const SAMPLE: usize = 4096;
        let Some(world) = self.geometry.world() else { return Ok(Vec::new()) };
        let sample = photons.slice(0..photons.len().min(SAMPLE))?.to_vec()?;
        let names: BTreeSet<_> = (sample.iter())
            .filter_map(|it| {
                self.unindexed.get(world.volume(it.volume.as_volume().0)?.logical)?.as_ref()
            })
            .collect();
        let warning = |name| {
            format!(
                "material \"{name}\": photons are generated in it, but it has no RINDEX, so they are \
                 absorbed at their first boundary"
            )
        };
        Ok(names.into_iter().map(warning).collect())
    }
}
