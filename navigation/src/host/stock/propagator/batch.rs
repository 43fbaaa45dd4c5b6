//! The buffers of one launch.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use navray_core::algebra::Matrix6;
use navray_core::{JaggedView, JaggedViewMut, Real, View, ViewMut};
use navray_device::{
    Buffer, Capacity, Device, DeviceError, DeviceJagged, HostBuffer, JaggedBuffer, RowBuffers,
};

use super::{PropagationError, Propagator};
use crate::host::stock::{Results, Settings, Tracks};
use crate::kernel::actor::{Hit, MaterialStep, MaterialTotals, Recording};
use crate::kernel::parameters::Covariance;
use crate::kernel::particle::Particle;
use crate::kernel::stock::job::{Inputs, Outputs};
use crate::kernel::stock::{Outcome, Start};

impl<'a, R: Real> Inputs<'a, R> {
    pub(super) fn of(starts: View<'a, Start<R>>, covariances: View<'a, Covariance<R>>) -> Self {
        Self {
            starts,
            covariances,
            particles: View::EMPTY,
            events: View::EMPTY,
            routes: JaggedView::EMPTY,
            selection: View::EMPTY,
        }
    }
}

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

/// The capacities of the next batch's rows. Covariances and Jacobians have that of the hits.
pub struct Capacities {
    hits: Capacity,
    material_steps: Capacity,
    /// Whether the last batch had them. The first may.
    has_covariances: AtomicBool,
}

impl Capacities {
    pub fn new(settings: &Settings) -> Self {
        let hits = if settings.recording == Recording::All { 28.0 } else { 8.0 };
        Self {
            hits: Capacity::new(hits, 1.5),
            material_steps: Capacity::new(8.0, 1.5),
            has_covariances: true.into(),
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

    fn bytes_per_track<R: Real>(&self, settings: &Settings) -> usize {
        let bytes = |wanted: bool, size: usize| usize::from(wanted) * size;
        let hit = size_of::<Hit<R>>()
            + bytes(self.has_covariances.load(Relaxed), size_of::<Covariance<R>>())
            + bytes(settings.jacobians, size_of::<Matrix6<R>>());
        size_of::<(Start<R>, Covariance<R>, Outcome<R>)>()
            + bytes(settings.recording != Recording::Nothing, self.hits.per_row() as usize * hit)
            + bytes(
                settings.material_steps,
                self.material_steps.per_row() as usize * size_of::<MaterialStep<R>>(),
            )
    }
}

pub struct InputBuffers<R> {
    routes: DeviceJagged<u32>,
    covariances: Buffer<Covariance<R>>,
    particles: Buffer<Particle<R>>,
    events: Buffer<u64>,
    starts: Buffer<Start<R>>,
}

impl<R: Real> InputBuffers<R> {
    pub fn enqueue(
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

    pub fn view<'a>(&'a self, selection: View<'a, u32>) -> Inputs<'a, R> {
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

/// The hits, covariances, Jacobians and material steps. Those that are not wanted have no rows.
pub type Rows<R> = (
    JaggedBuffer<Hit<R>>,
    JaggedBuffer<Covariance<R>>,
    JaggedBuffer<Matrix6<R>>,
    JaggedBuffer<MaterialStep<R>>,
);

pub fn row_outputs<R: Real>(views: <Rows<R> as RowBuffers>::Views<'_>) -> Outputs<'_, R> {
    let (hits, covariances, jacobians, material_steps) = views;
    Outputs { hits, covariances, jacobians, material_steps, ..Outputs::NONE }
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
        capacities: &Capacities,
    ) -> Result<Self, PropagationError> {
        let (settings, detector) = (&propagator.settings, propagator.view(tracks.alignment)?);
        let count = |wanted: bool| if wanted { range.len() } else { 0 };
        let rows_of =
            |wanted, capacity: &Capacity| std::iter::repeat_n(capacity.per_row(), count(wanted));
        let per_hit =
            |wanted| rows_of(wanted && settings.recording != Recording::Nothing, &capacities.hits);
        capacities.has_covariances.store(!tracks.covariances.is_empty(), Relaxed);
        // Making rows waits for the stream, so they come before the long copies.
        let mut rows: Rows<R> = (
            stream.jagged_buffer(per_hit(true))?,
            stream.jagged_buffer(per_hit(!tracks.covariances.is_empty()))?,
            stream.jagged_buffer(per_hit(settings.jacobians))?,
            stream.jagged_buffer(rows_of(settings.material_steps, &capacities.material_steps))?,
        );
        let mut outcomes = stream.buffer(count(true))?;
        let mut material_totals = stream.buffer(count(settings.material_totals))?;
        let inputs = InputBuffers::enqueue(stream, tracks, range)?;
        let outputs = Outputs {
            outcomes: outcomes.view_mut(),
            material_totals: material_totals.view_mut(),
            ..row_outputs(rows.views_mut())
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

    /// Waits, and appends to `results`. Tracks whose rows overflowed run once more.
    pub fn finish(
        mut self,
        propagator: &Propagator<R>,
        capacities: &Capacities,
        results: &mut Results<R>,
    ) -> Result<(), PropagationError> {
        self.rows.rerun_overflowed(|selection, rows| {
            let (stream, detector) =
                (self.inputs.starts.device(), propagator.view(self.alignment)?);
            propagator.launch(stream, detector, self.inputs.view(selection), row_outputs(rows))?;
            Ok::<_, PropagationError>(())
        })?;
        results.kernel.0.get_or_insert(self.kernel);
        let (hits, covariances, jacobians, material_steps) = self.rows;
        hits.append_to(&mut results.hits)?;
        covariances.append_to(&mut results.covariances)?;
        jacobians.append_to(&mut results.jacobians)?;
        material_steps.append_to(&mut results.material_steps)?;
        self.outcomes.append_to(&mut results.outcomes)?;
        self.material_totals.append_to(&mut results.material_totals)?;
        capacities.hits.learn(results.hits.items().len(), results.hits.rows());
        let steps = &results.material_steps;
        capacities.material_steps.learn(steps.items().len(), steps.rows());
        Ok(())
    }
}
