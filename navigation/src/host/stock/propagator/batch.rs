//! The buffers of one launch.

use std::cell::Cell;
use std::ops::Range;

use navray_core::algebra::Matrix6;
use navray_core::{Jagged, JaggedViewMut, Real, View, ViewMut};
use navray_device::{Buffer, Device, DeviceError, DeviceJagged, HostBuffer, JaggedBuffer};

use super::{PropagationError, Propagator};
use crate::host::stock::{Results, Settings, Tracks};
use crate::kernel::actor::{Hit, MaterialStep, MaterialTotals, Recording};
use crate::kernel::parameters::Covariance;
use crate::kernel::particle::Particle;
use crate::kernel::stock::job::{Inputs, Outputs};
use crate::kernel::stock::{Outcome, Start};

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

    pub fn batch_len<R: Real>(
        &self,
        stream: &Device,
        settings: &Settings,
    ) -> Result<usize, DeviceError> {
        settings
            .batch_size
            .map_or_else(|| stream.batch_len(self.bytes_per_track::<R>(settings)), Ok)
    }

    /// Whether the tracks will have covariances is not yet known, so there is room for them.
    fn bytes_per_track<R: Real>(&self, settings: &Settings) -> usize {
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
    routes: DeviceJagged<u32>,
    covariances: Buffer<Covariance<R>>,
    particles: Buffer<Particle<R>>,
    events: Buffer<u64>,
    starts: Buffer<Start<R>>,
}

impl<R: Real> InputBuffers<R> {
    fn enqueue(
        stream: &Device,
        tracks: &Tracks<R>,
        range: Range<usize>,
    ) -> Result<Self, DeviceError> {
        let own = |count: usize| if count <= 1 { 0..count } else { range.clone() };
        let routes = own(tracks.routes.rows()).map(|row| tracks.routes.row(row).iter().copied());
        Ok(Self {
            routes: stream.upload_jagged(&routes.collect())?,
            covariances: stream
                .enqueue_upload(&tracks.covariances[own(tracks.covariances.len())])?,
            particles: stream.enqueue_upload(&tracks.particles[own(tracks.particles.len())])?,
            events: stream.enqueue_upload(&tracks.events[own(tracks.events.len())])?,
            starts: stream.enqueue_upload(&tracks.starts[range])?,
        })
    }

    fn view<'a>(&'a self, selection: View<'a, u32>) -> Inputs<'a, R> {
        Inputs {
            starts: self.starts.view(),
            covariances: self.covariances.view(),
            particles: self.particles.view(),
            events: self.events.view(),
            routes: self.routes.view(),
            selection,
        }
    }
}

/// The outputs that have a row for each track, or no rows if they are not wanted.
struct Rows<R: Real> {
    hits: JaggedBuffer<Hit<R>>,
    covariances: JaggedBuffer<Covariance<R>>,
    jacobians: JaggedBuffer<Matrix6<R>>,
    material_steps: JaggedBuffer<MaterialStep<R>>,
}

impl<R: Real> Rows<R> {
    fn outputs(&mut self) -> Outputs<'_, R> {
        Outputs {
            hits: self.hits.view_mut(),
            covariances: self.covariances.view_mut(),
            jacobians: self.jacobians.view_mut(),
            material_steps: self.material_steps.view_mut(),
            ..Outputs::NONE
        }
    }

    fn enqueue_read(&mut self) -> Result<(), DeviceError> {
        self.hits.enqueue_read()?;
        self.covariances.enqueue_read()?;
        self.jacobians.enqueue_read()?;
        self.material_steps.enqueue_read()
    }

    /// The tracks with a full row. Covariances and Jacobians have as much room as the hits.
    fn full(&mut self) -> Result<Vec<u32>, DeviceError> {
        let mut full = [self.hits.full_rows()?, self.material_steps.full_rows()?].concat();
        full.sort_unstable();
        full.dedup();
        Ok(full)
    }

    fn room_for(&mut self, tracks: &[u32]) -> Result<Self, DeviceError> {
        Ok(Self {
            hits: self.hits.room_for(tracks)?,
            covariances: self.covariances.room_for(tracks)?,
            jacobians: self.jacobians.room_for(tracks)?,
            material_steps: self.material_steps.room_for(tracks)?,
        })
    }

    /// `refilled` holds the rows of the `full` tracks, if there are any.
    fn append_to(
        &mut self,
        results: &mut Results<R>,
        full: &[u32],
        mut refilled: Option<Self>,
    ) -> Result<(), DeviceError> {
        macro_rules! append {
            ($($output:ident),*) => {$(
                let refilled_rows = refilled.as_mut().map(|rows| (full, &mut rows.$output));
                results.$output.push_rows(&self.$output.whole_rows(refilled_rows)?);
            )*};
        }
        append!(hits, covariances, jacobians, material_steps);
        Ok(())
    }
}

pub struct Batch<R: Real> {
    inputs: InputBuffers<R>,
    alignment: Option<usize>,
    kernel: &'static str,
    rows: Rows<R>,
    outcomes: HostBuffer<Outcome<R>>,
    material_totals: HostBuffer<MaterialTotals<R>>,
}

impl<R: Real> Batch<R> {
    /// Queues a `range` of checked tracks: their copy to the device, the launch, and the copies back.
    pub fn start(
        propagator: &Propagator<R>,
        stream: &Device,
        tracks: &Tracks<R>,
        range: Range<usize>,
        room: &Room,
    ) -> Result<Self, PropagationError> {
        let (settings, detector) = (&propagator.settings, propagator.view(tracks.alignment)?);
        let count = |wanted: bool| if wanted { range.len() } else { 0 };
        let capacities = |wanted, room: &Cell<u32>| std::iter::repeat_n(room.get(), count(wanted));
        let per_hit =
            |wanted| capacities(wanted && settings.recording != Recording::Nothing, &room.hits);
        // Making rows waits for the stream, so they come before the long copies.
        let mut rows = Rows {
            hits: stream.jagged_buffer(per_hit(true))?,
            covariances: stream.jagged_buffer(per_hit(!tracks.covariances.is_empty()))?,
            jacobians: stream.jagged_buffer(per_hit(settings.jacobians))?,
            material_steps: stream
                .jagged_buffer(capacities(settings.material_steps, &room.material_steps))?,
        };
        let mut outcomes = stream.buffer(count(true))?;
        let mut material_totals = stream.buffer(count(settings.material_totals))?;
        let inputs = InputBuffers::enqueue(stream, tracks, range)?;
        let outputs = Outputs {
            outcomes: outcomes.view_mut(),
            material_totals: material_totals.view_mut(),
            ..rows.outputs()
        };
        let kernel = propagator.launch(stream, detector, inputs.view(View::EMPTY), outputs)?;
        rows.enqueue_read()?;
        Ok(Self {
            inputs,
            alignment: tracks.alignment,
            kernel,
            rows,
            outcomes: outcomes.enqueue_to_host()?,
            material_totals: material_totals.enqueue_to_host()?,
        })
    }

    /// Waits, and appends to `results`. The tracks that had a full row run once more, with the room
    /// they need.
    pub fn finish(
        mut self,
        propagator: &Propagator<R>,
        room: &Room,
        results: &mut Results<R>,
    ) -> Result<(), PropagationError> {
        let (full, mut refilled) = (self.rows.full()?, None);
        if !full.is_empty() {
            let (stream, detector) =
                (self.inputs.starts.device(), propagator.view(self.alignment)?);
            let (selection, rows) =
                (stream.upload(&full)?, refilled.insert(self.rows.room_for(&full)?));
            propagator.launch(
                stream,
                detector,
                self.inputs.view(selection.view()),
                rows.outputs(),
            )?;
            stream.wait()?;
        }
        results.kernel.0.get_or_insert(self.kernel);
        self.rows.append_to(results, &full, refilled)?;
        self.outcomes.append_to(&mut results.outcomes)?;
        self.material_totals.append_to(&mut results.material_totals)?;
        Room::learn(&room.hits, &results.hits);
        Room::learn(&room.material_steps, &results.material_steps);
        Ok(())
    }
}
