//! The buffers of one launch.

use navray_core::{Pod, Real};
use navray_device::{Buffer, Device, DeviceError, HostBuffer};

use super::{Settings, Simulation, Totals};
use crate::batch::{PendingTally, Selection, enqueue_download};
use crate::{History, Hit, OpticksPhoton, PhotonError, Photons, Records, Source};

/// The results of some photons that follow one another in a run. Those not wanted are empty.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Batch<'a, R: Real> {
    /// The first photon's row in the run. Rows are the indices in all results.
    pub first_row: u64,
    /// The photons, still on the device.
    pub photons: &'a Photons<R>,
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
}

/// A batch that is under way.
pub(super) struct Queued<R: Real> {
    first_row: u64,
    /// How many histories were still to be counted before it.
    uncounted: u64,
    photons: Photons<R>,
    final_photons: HostBuffer<OpticksPhoton>,
    weights: HostBuffer<f32>,
    histories: HostBuffer<History>,
    points: HostBuffer<OpticksPhoton>,
    selection: Option<Selection>,
    /// It may have more room than there are hits, or less.
    hits: HostBuffer<Hit>,
    tally: PendingTally,
}

impl<R: Real> Queued<R> {
    /// Queues everything from the births to the copies for the host. The hits get room for somewhat
    /// more than `hit_share` of the photons.
    pub fn start(
        Simulation { setup, settings }: &Simulation<'_, R>,
        stream: &Device,
        source: &mut Source<'_>,
        most: u32,
        uncounted: u64,
        hit_share: f64,
    ) -> Result<Self, PhotonError> {
        fn buffer_if<T: Pod>(
            wanted: bool,
            stream: &Device,
            len: usize,
        ) -> Result<Buffer<T>, DeviceError> {
            stream.buffer(if wanted { len } else { 0 })
        }
        let first_row = source.rows().start;
        let mut photons = Photons::take(setup, stream, source, most, settings.transport.seed)?;
        let len = photons.len();

        let notes_histories = settings.histories || uncounted > 0;
        let mut histories = buffer_if(notes_histories, stream, len)?;
        let mut points = stream.zeroed(len * usize::from(settings.points_per_photon))?;
        let records = Records {
            histories: histories.view_mut(),
            points: points.view_mut(),
            points_per_photon: settings.points_per_photon.into(),
        };
        setup.enqueue_transport(stream, photons.view_mut(), &settings.transport, records)?;

        let mut rows = buffer_if(settings.final_photons, stream, len)?;
        let mut weights = buffer_if(settings.weights, stream, len)?;
        photons.enqueue_export(first_row, rows.view_mut(), weights.view_mut())?;
        let selection = settings.hits.map(|hits| photons.enqueue_selection(hits)).transpose()?;
        let room = len.min((1.25 * hit_share * len as f64) as usize + 1024);
        let hits = match &selection {
            Some(selection) => photons.enqueue_hits(selection, first_row, room)?,
            None => stream.buffer(0)?,
        };
        Ok(Self {
            first_row,
            uncounted,
            tally: photons.enqueue_tally()?,
            final_photons: enqueue_download(&rows)?,
            weights: enqueue_download(&weights)?,
            histories: enqueue_download(&histories)?,
            points: enqueue_download(&points)?,
            hits: enqueue_download(&hits)?,
            selection,
            photons,
        })
    }

    /// Waits for the results, and adds them to the totals. Hits that lacked room are gathered again.
    pub fn wait(
        &mut self,
        settings: &Settings,
        totals: &mut Totals,
    ) -> Result<Batch<'_, R>, PhotonError> {
        let hits = self.selection.as_ref().map_or(Ok(0), Selection::count)?;
        if let Some(selection) = self.selection.as_ref().filter(|_| hits > self.hits.len()) {
            self.hits =
                enqueue_download(&self.photons.enqueue_hits(selection, self.first_row, hits)?)?;
        }
        // Transport numbers the points within their launch.
        for point in self.points.edit()?.iter_mut().filter(|point| point.flags != 0) {
            point.set_index(self.first_row + point.index());
        }
        let histories = self.histories.read()?;
        totals.histories.extend(histories.iter().copied().take(self.uncounted as usize));
        totals.hits += hits as u64;
        self.tally.add_to(&mut totals.tally, self.first_row)?;
        Ok(Batch {
            first_row: self.first_row,
            photons: &self.photons,
            final_photons: self.final_photons.read()?,
            weights: self.weights.read()?,
            histories: if settings.histories { histories } else { &[] },
            points: self.points.read()?,
            hits: &self.hits.read()?[..hits],
        })
    }
}
