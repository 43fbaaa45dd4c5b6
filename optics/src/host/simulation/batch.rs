//! The buffers of one launch.

use navray_core::{Pod, Real};
use navray_device::{Buffer, Capacity, Device, DeviceError, HostBuffer};

use super::{Settings, Simulation, Totals};
use crate::host::batch::photons::Photons;
use crate::host::batch::rounds::Rounds;
use crate::host::batch::selection::Selection;
use crate::host::batch::tally::PendingTally;
use crate::host::error::PhotonError;
use crate::host::source::supply::Source;
use crate::kernel::batch::kernels::Hit;
use crate::kernel::batch::selection::Filter;
use crate::kernel::photon::history::History;
use crate::kernel::photon::opticks::OpticksPhoton;
use crate::kernel::transport::records::Records;

/// The results of some photons that follow one another in a run. Those not wanted are empty.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Batch<'a, R: Real> {
    /// The first photon's row in the run. Rows are the indices in all results.
    pub first_row: u64,
    /// The lowest and the highest of their events.
    pub events: [u32; 2],
    /// The photons, still on the device.
    pub photons: &'a Photons<R>,
    /// The same as they were born, if [`Settings::births`] asks for that.
    pub births: Option<&'a Photons<R>>,
    /// Each photon's last state.
    pub final_photons: &'a [OpticksPhoton],
    /// Each photon's last weight.
    pub weights: &'a [f32],
    /// Each photon's history.
    pub histories: &'a [History],
    /// [`Settings::points_per_photon`] for each photon; unused ones are zero.
    pub points: &'a [OpticksPhoton],
    /// The hits among them.
    pub hits: &'a [Hit],
    /// Whether any of them has a weight other than 1.
    pub has_weights: bool,
}

impl<R: Real> Batch<'_, R> {
    /// The births of the photons that `filter` picks by their last states, in their order; none
    /// without [`Settings::births`].
    pub fn births_of(&self, filter: Filter) -> Result<Vec<Hit>, PhotonError> {
        let Some(births) = self.births else { return Ok(Vec::new()) };
        let selection = self.photons.enqueue_selection(filter)?;
        Ok(births.enqueue_hits(&selection, self.first_row, selection.count()?)?.to_vec()?)
    }
}

/// A batch that is under way.
pub(super) struct Queued<R: Real> {
    moving: Moving<R>,
    events: [u32; 2],
    /// The first row and the track of each run of photons with one parent.
    parents: Vec<(u64, i64)>,
    births: Option<Photons<R>>,
    /// How many histories were still to be counted before it.
    uncounted: u64,
    /// On a GPU they are queued behind the first round, in the hope that it ends all photons.
    copies: Option<Copies>,
}

/// A batch's buffers on the device.
struct Moving<R: Real> {
    first_row: u64,
    photons: Photons<R>,
    rounds: Rounds<R>,
    histories: Buffer<History>,
    points: Buffer<OpticksPhoton>,
    /// How many hits the first try to gather them allows for.
    hit_capacity: usize,
}

/// A batch's results, on their way to the host.
struct Copies {
    final_photons: HostBuffer<OpticksPhoton>,
    weights: HostBuffer<f32>,
    histories: HostBuffer<History>,
    points: HostBuffer<OpticksPhoton>,
    selection: Option<Selection>,
    /// Its capacity may be above the number of hits, or below.
    hits: HostBuffer<Hit>,
    tally: PendingTally,
}

fn buffer_if<T: Pod>(wanted: bool, stream: &Device, len: usize) -> Result<Buffer<T>, DeviceError> {
    stream.buffer(if wanted { len } else { 0 })
}

impl<R: Real> Moving<R> {
    fn parts(&mut self, settings: &Settings) -> (&mut Rounds<R>, &mut Photons<R>, Records<'_>) {
        let records = Records {
            histories: self.histories.view_mut(),
            points: self.points.view_mut(),
            points_per_photon: settings.points_per_photon.into(),
        };
        (&mut self.rounds, &mut self.photons, records)
    }

    fn enqueue_copies(&self, settings: &Settings) -> Result<Copies, DeviceError> {
        let Self { first_row, photons, histories, points, hit_capacity, .. } = self;
        let (stream, len) = (photons.device(), photons.len());
        let mut rows = buffer_if(settings.final_photons, stream, len)?;
        let mut weights = buffer_if(settings.weights, stream, len)?;
        photons.enqueue_export(*first_row, rows.view_mut(), weights.view_mut())?;
        let selection = settings.hits.map(|hits| photons.enqueue_selection(hits)).transpose()?;
        let hits = match &selection {
            Some(selection) => photons.enqueue_hits(selection, *first_row, *hit_capacity)?,
            None => stream.buffer(0)?,
        };
        Ok(Copies {
            tally: photons.enqueue_tally()?,
            final_photons: rows.enqueue_to_host()?,
            weights: weights.enqueue_to_host()?,
            histories: histories.enqueue_to_host()?,
            points: points.enqueue_to_host()?,
            hits: hits.enqueue_to_host()?,
            selection,
        })
    }
}

impl<R: Real> Queued<R> {
    /// Queues the births, and on a GPU all that follows if one round is enough.
    pub fn start(
        Simulation { setup, settings }: &Simulation<'_, R>,
        stream: &Device,
        source: &mut Source<'_>,
        most: u32,
        uncounted: u64,
        hits: &Capacity,
    ) -> Result<Self, PhotonError> {
        let first_row = source.rows().start;
        let photons = Photons::take(setup, stream, source, most, settings.transport.seed)?;
        let births = settings.births.then(|| photons.slice(0..photons.len())).transpose()?;
        let mut moving = Moving {
            first_row,
            rounds: Rounds::new(settings.transport, &photons),
            histories: buffer_if(settings.histories || uncounted > 0, stream, photons.len())?,
            points: stream.zeroed(photons.len() * usize::from(settings.points_per_photon))?,
            hit_capacity: hits.shared_by(photons.len()).min(photons.len()),
            photons,
        };
        let mut copies = None;
        // A CPU gains nothing by this, but its first batch goes the same way so that tests cover it.
        if stream.is_gpu() || first_row == 0 {
            let (rounds, photons, records) = moving.parts(settings);
            rounds.enqueue(setup, photons, records)?;
            copies = Some(moving.enqueue_copies(settings)?);
        }
        let (events, parents) = (source.taken_events(), source.taken_parents());
        Ok(Self { moving, events, parents, births, uncounted, copies })
    }

    /// Moves the photons that are still under way. Now and then `watch` is told how many have ended.
    pub fn finish_moving<E: From<PhotonError>>(
        &mut self,
        Simulation { setup, settings }: &Simulation<'_, R>,
        watch: impl FnMut(u64) -> Result<(), E>,
    ) -> Result<(), E> {
        let (rounds, photons, records) = self.moving.parts(settings);
        if let Some(Copies { tally, .. }) = &self.copies
            && (!rounds.may_go_on() || tally.alive().map_err(PhotonError::from)? == 0)
        {
            return Ok(());
        }
        self.copies = None;
        rounds.finish(setup, photons, records, watch)
    }

    /// Waits for the results, and adds them to the totals. If the hits overflowed, they are gathered again.
    pub fn wait(
        &mut self,
        settings: &Settings,
        totals: &mut Totals,
    ) -> Result<Batch<'_, R>, PhotonError> {
        let (first_row, photons) = (self.moving.first_row, &self.moving.photons);
        let copies = self.copies.take().map_or_else(|| self.moving.enqueue_copies(settings), Ok)?;
        let copies = self.copies.insert(copies);
        let hits = copies.selection.as_ref().map_or(Ok(0), Selection::count)?;
        if let Some(selection) = copies.selection.as_ref().filter(|_| hits > copies.hits.len()) {
            copies.hits = photons.enqueue_hits(selection, first_row, hits)?.enqueue_to_host()?;
        }
        // Transport numbers the points within their launch.
        for point in copies.points.edit()?.iter_mut().filter(|point| point.flags != 0) {
            point.set_index(first_row + point.index());
        }
        if self.parents.iter().any(|&(_, track_id)| track_id != -1) {
            let (mut parents, mut track_id) = (self.parents.iter().peekable(), -1);
            for hit in &mut copies.hits.edit()?[..hits] {
                while let Some(next) = parents.next_if(|next| next.0 <= hit.photon.index()) {
                    track_id = next.1;
                }
                hit.track_id = track_id;
            }
        }
        let histories = copies.histories.read()?;
        totals.histories.extend(histories.iter().copied().take(self.uncounted as usize));
        totals.hits += hits as u64;
        copies.tally.add_to(&mut totals.tally, first_row)?;
        Ok(Batch {
            first_row,
            events: self.events,
            photons,
            births: self.births.as_ref(),
            final_photons: copies.final_photons.read()?,
            weights: copies.weights.read()?,
            histories: if settings.histories { histories } else { &[] },
            points: copies.points.read()?,
            hits: &copies.hits.read()?[..hits],
            has_weights: copies.tally.has_weights()?,
        })
    }
}
