//! Results that stay on their device.

use navray_core::algebra::Matrix6;
use navray_core::{Pod, Real, View};
use navray_device::{Buffer, DeviceError, DeviceJagged, JaggedBuffer, RowBuffers};

use super::batch::{InputBuffers, Rows, row_outputs};
use super::{PropagationError, Propagator};
use crate::host::stock::Tracks;
use crate::kernel::actor::{Hit, MaterialStep, MaterialTotals, Recording};
use crate::kernel::parameters::Covariance;
use crate::kernel::stock::job::{Inputs, Outputs};
use crate::kernel::stock::{Outcome, Start};

/// [`Results`](crate::Results) in a device's memory, with the same values in the same order.
#[non_exhaustive]
#[allow(missing_docs, reason = "they are named for the fields of `Results`")]
pub struct DeviceResults<R: Real> {
    pub outcomes: Buffer<Outcome<R>>,
    pub hits: DeviceJagged<Hit<R>>,
    pub covariances: DeviceJagged<Covariance<R>>,
    pub jacobians: DeviceJagged<Matrix6<R>>,
    pub material_totals: Buffer<MaterialTotals<R>>,
    pub material_steps: DeviceJagged<MaterialStep<R>>,
}

/// The capacity that each row needed.
fn lengths<T: Pod>(mut rows: JaggedBuffer<T>) -> Result<Vec<u32>, DeviceError> {
    Ok(rows.rows()?.map(|row| row.err().unwrap_or(0)).collect())
}

impl<R: Real> Propagator<R> {
    /// As [`run`](Self::run), but in one batch, whose results stay on the device. The tracks run
    /// twice, first to count their hits, so that the rows lie end to end and take no spare memory.
    pub fn run_on_device(&self, tracks: &Tracks<R>) -> Result<DeviceResults<R>, PropagationError> {
        tracks.check()?;
        let inputs = InputBuffers::enqueue(self.device(), tracks, 0..tracks.starts.len())?;
        self.run_resident(inputs.view(View::EMPTY), tracks.alignment)
    }

    /// The same for starts that are on the device already, in an [alignment](Self::add_alignment)
    /// or not.
    pub fn run_uploaded(
        &self,
        starts: View<'_, Start<R>>,
        alignment: Option<usize>,
    ) -> Result<DeviceResults<R>, PropagationError> {
        self.run_resident(Inputs::of(starts, View::EMPTY), alignment)
    }

    fn run_resident(
        &self,
        inputs: Inputs<'_, R>,
        alignment: Option<usize>,
    ) -> Result<DeviceResults<R>, PropagationError> {
        let (device, settings, detector) = (self.device(), &self.settings, self.view(alignment)?);
        let count = |wanted: bool| if wanted { inputs.starts.len() as usize } else { 0 };
        let rows_for = |hits: &[u32], steps: &[u32], matrices: bool| {
            let per_hit = |wanted: bool| hits.iter().copied().filter(move |_| matrices && wanted);
            Ok::<Rows<R>, DeviceError>((
                device.jagged_buffer(hits.iter().copied())?,
                device.jagged_buffer(per_hit(!inputs.covariances.is_empty()))?,
                device.jagged_buffer(per_hit(settings.jacobians))?,
                device.jagged_buffer(steps.iter().copied())?,
            ))
        };

        let no_hits = vec![0; count(settings.recording != Recording::Nothing)];
        let no_steps = vec![0; count(settings.material_steps)];
        let mut counted = rows_for(&no_hits, &no_steps, false)?;
        if no_hits.len() + no_steps.len() > 0 {
            self.launch(device, detector, inputs, row_outputs(counted.views_mut()))?;
        }

        let mut rows = rows_for(&lengths(counted.0)?, &lengths(counted.3)?, true)?;
        let mut outcomes = device.buffer(count(true))?;
        let mut material_totals = device.buffer(count(settings.material_totals))?;
        let outputs = Outputs {
            outcomes: outcomes.view_mut(),
            material_totals: material_totals.view_mut(),
            ..row_outputs(rows.views_mut())
        };
        self.launch(device, detector, inputs, outputs)?;
        device.wait()?;
        Ok(DeviceResults {
            outcomes,
            hits: rows.0.into_full_rows()?,
            covariances: rows.1.into_full_rows()?,
            jacobians: rows.2.into_full_rows()?,
            material_totals,
            material_steps: rows.3.into_full_rows()?,
        })
    }
}
