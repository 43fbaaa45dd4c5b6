//! The buffers of one launch.

use std::cell::Cell;

use navray_core::algebra::Matrix6;
use navray_core::{Jagged, JaggedView, JaggedViewMut, Pod, Real, View, ViewMut};
use navray_device::{Buffer, Device, DeviceError, JaggedBuffer};

use super::{PropagationError, Propagator};
use crate::Covariance;
use crate::actor::{Hit, MaterialStep, MaterialTotals, Recording};
use crate::stock::kernels::{Inputs, Outputs};
use crate::stock::{Outcome, Results, Settings, Start, Tracks};

impl<R: Real> Outputs<'_, R> {
    pub(super) const NONE: Self = Self {
        outcomes: ViewMut::EMPTY,
        hits: JaggedViewMut::EMPTY,
        covariances: JaggedViewMut::EMPTY,
        jacobians: JaggedViewMut::EMPTY,
        material_totals: ViewMut::EMPTY,
        material_steps: JaggedViewMut::EMPTY,
    };
}

/// The capacity of the next batch's rows, learnt from the last. A track that needs more runs again.
pub struct Room {
    hits: Cell<u32>,
    material_steps: Cell<u32>,
}

impl Room {
    pub fn new(settings: &Settings) -> Self {
        Self {
            hits: Cell::new(if settings.recording == Recording::All { 48 } else { 16 }),
            material_steps: Cell::new(16),
        }
    }

    /// Whether the tracks will have covariances is not yet known, so there is room for them.
    pub fn bytes_per_track<R: Real>(&self, settings: &Settings) -> usize {
        let bytes = |wanted: bool, size: usize| usize::from(wanted) * size;
        let hit = size_of::<(Hit<R>, Covariance<R>)>()
            + bytes(settings.jacobians, size_of::<Matrix6<R>>());
        size_of::<(Start<R>, Covariance<R>, Outcome<R>)>()
            + bytes(settings.recording != Recording::Nothing, self.hits.get() as usize * hit)
            + bytes(
                settings.material_steps,
                self.material_steps.get() as usize * size_of::<MaterialStep<R>>(),
            )
    }

    fn learn<T>(capacity: &Cell<u32>, rows: &Jagged<T>) {
        if let Some(mean) = rows.items().len().checked_div(rows.rows()) {
            // Few distinct sizes let the pool reuse its memory.
            capacity.set((3 * mean as u32 / 2 + 4).next_multiple_of(8));
        }
    }
}

struct InputBuffers<R> {
    starts: Buffer<Start<R>>,
    covariances: Buffer<Covariance<R>>,
    route_offsets: Buffer<u32>,
    route_items: Buffer<u32>,
}

impl<R: Real> InputBuffers<R> {
    fn view<'a>(&'a self, selection: View<'a, u32>) -> Inputs<'a, R> {
        let routes =
            JaggedView { offsets: self.route_offsets.view(), items: self.route_items.view() };
        Inputs {
            starts: self.starts.view(),
            covariances: self.covariances.view(),
            routes,
            selection,
        }
    }
}

pub struct Batch<R: Real> {
    tracks: Tracks<R>,
    inputs: InputBuffers<R>,
    outcomes: Buffer<Outcome<R>>,
    hits: JaggedBuffer<Hit<R>>,
    covariances: JaggedBuffer<Covariance<R>>,
    jacobians: JaggedBuffer<Matrix6<R>>,
    material_totals: Buffer<MaterialTotals<R>>,
    material_steps: JaggedBuffer<MaterialStep<R>>,
}

impl<R: Real> Batch<R> {
    /// Queues the launch and the copies of its rows to the host.
    pub fn start(
        propagator: &Propagator<R>,
        stream: &Device,
        tracks: Tracks<R>,
        room: &Room,
    ) -> Result<Self, PropagationError> {
        fn rows<T: Pod>(
            stream: &Device,
            count: usize,
            capacity: &Cell<u32>,
        ) -> Result<JaggedBuffer<T>, DeviceError> {
            stream.jagged_buffer(std::iter::repeat_n(capacity.get(), count))
        }
        tracks.check()?;
        let (settings, detector) = (&propagator.settings, propagator.view(tracks.alignment)?);
        let count = |wanted: bool| if wanted { tracks.starts.len() } else { 0 };
        let records = settings.recording != Recording::Nothing;
        let mut batch = Self {
            inputs: InputBuffers {
                starts: stream.upload(&tracks.starts)?,
                covariances: stream.upload(&tracks.covariances)?,
                route_offsets: stream.upload(tracks.routes.offsets())?,
                route_items: stream.upload(tracks.routes.items())?,
            },
            outcomes: stream.buffer(count(true))?,
            hits: rows(stream, count(records), &room.hits)?,
            covariances: rows(
                stream,
                count(records && !tracks.covariances.is_empty()),
                &room.hits,
            )?,
            jacobians: rows(stream, count(records && settings.jacobians), &room.hits)?,
            material_totals: stream.buffer(count(settings.material_totals))?,
            material_steps: rows(stream, count(settings.material_steps), &room.material_steps)?,
            tracks,
        };
        let outputs = Outputs {
            outcomes: batch.outcomes.view_mut(),
            hits: batch.hits.view_mut(),
            covariances: batch.covariances.view_mut(),
            jacobians: batch.jacobians.view_mut(),
            material_totals: batch.material_totals.view_mut(),
            material_steps: batch.material_steps.view_mut(),
        };
        propagator.launch(stream, detector, batch.inputs.view(View::EMPTY), outputs)?;
        batch.hits.enqueue_read()?;
        batch.covariances.enqueue_read()?;
        batch.jacobians.enqueue_read()?;
        batch.material_steps.enqueue_read()?;
        Ok(batch)
    }

    /// Waits for the results. The tracks whose rows were full run again, with the room they need.
    pub fn finish(
        self,
        propagator: &Propagator<R>,
        room: &Room,
    ) -> Result<(Tracks<R>, Results<R>), PropagationError> {
        let (stream, detector) = (self.outcomes.device(), propagator.view(self.tracks.alignment)?);
        let again = |full: &[u32], outputs: Outputs<'_, R>| {
            let selection = stream.upload(full)?;
            propagator.launch(stream, detector, self.inputs.view(selection.view()), outputs)?;
            stream.wait()
        };
        let results = Results {
            outcomes: self.outcomes.to_vec()?,
            hits: self
                .hits
                .into_whole_rows(|full, hits| again(full, Outputs { hits, ..Outputs::NONE }))?,
            covariances: self.covariances.into_whole_rows(|full, covariances| {
                again(full, Outputs { covariances, ..Outputs::NONE })
            })?,
            jacobians: self.jacobians.into_whole_rows(|full, jacobians| {
                again(full, Outputs { jacobians, ..Outputs::NONE })
            })?,
            material_totals: self.material_totals.to_vec()?,
            material_steps: (self.material_steps).into_whole_rows(|full, material_steps| {
                again(full, Outputs { material_steps, ..Outputs::NONE })
            })?,
        };
        Room::learn(&room.hits, &results.hits);
        Room::learn(&room.material_steps, &results.material_steps);
        Ok((self.tracks, results))
    }
}
