//! Scans, navigates and judges in one pass.
//!
//! A track's hits and true crossings take 10 kB in a large detector, and to gather them for a whole
//! batch takes longer than to find them. So each track is judged from where the kernels left its
//! rows, while a GPU is at work on the next batch.

use navray_core::{JaggedViewMut, Real, View};
use navray_device::{Buffer, Device, DeviceError, JaggedBuffer, RowBuffers};
use navray_navigation::{Hit, Start};

use super::{Batch, Validator};
use crate::host::results::NavigationReport;
use crate::host::settings::ValidationError;
use crate::kernel::truth::Helix;
use crate::kernel::truth::tree::Root;
use crate::kernel::validate::Validate;

/// Both kernels' work on one batch.
struct Queued<R: Real> {
    starts: Vec<Start<f64>>,
    helices: Vec<Helix>,
    inputs: (Buffer<Helix>, Batch<R>),
    rows: (JaggedBuffer<Root>, JaggedBuffer<Hit<R>>),
}

impl<R: Real> Validator<R> {
    /// How many tracks are best handed to [`scan_and_add_navigation`](Self::scan_and_add_navigation)
    /// at once, judging by the last ones.
    pub fn batch_len(&self) -> usize {
        // A GPU's batches overlap only within one call.
        self.scanner.batch_len() * if self.scanner.device().is_gpu() { 16 } else { 1 }
    }

    /// Adds more tracks to a report, as [`add_navigation`](Self::add_navigation) would from their
    /// [scan](crate::Scanner::scan), but quicker.
    pub fn scan_and_add_navigation(
        &self,
        mut starts: &[Start<R>],
        report: &mut NavigationReport,
    ) -> Result<(), ValidationError> {
        let start = |stream: &Device| {
            let batch = self.scanner.next_batch(&mut starts);
            Ok(batch.map(|starts| self.queue(stream, starts)).transpose()?)
        };
        self.scanner.device().run_batches(start, |queued| self.judge(queued, report))
    }

    fn queue(&self, stream: &Device, starts: &[Start<R>]) -> Result<Queued<R>, DeviceError> {
        let helices = self.scanner.helices(starts);
        let starts: Vec<_> = starts.iter().map(Start::cast).collect();
        let mut inputs = (stream.upload(&helices)?, self.batch(stream, &starts)?);
        // A sound navigator has about one hit for each root.
        let capacities = std::iter::repeat_n(self.scanner.roots.per_row(), starts.len());
        let mut rows =
            (stream.jagged_buffer(capacities.clone())?, stream.jagged_buffer(capacities)?);
        self.launch(&mut inputs, View::EMPTY, rows.views_mut())?;
        rows.enqueue_read()?;
        Ok(Queued { starts, helices, inputs, rows })
    }

    fn launch(
        &self,
        (helices, batch): &mut (Buffer<Helix>, Batch<R>),
        selection: View<'_, u32>,
        (roots, hits): (JaggedViewMut<'_, Root>, JaggedViewMut<'_, Hit<R>>),
    ) -> Result<(), DeviceError> {
        let stream = helices.device();
        stream.enqueue(&self.scanner.kernel(helices.view(), selection, roots), roots.rows())?;
        stream.enqueue(&Validate { selection, hits, ..self.kernel(batch) }, hits.rows())
    }

    fn judge(
        &self,
        queued: Queued<R>,
        report: &mut NavigationReport,
    ) -> Result<(), ValidationError> {
        let (Queued { starts, helices, mut inputs, mut rows }, scanner) = (queued, &self.scanner);
        rows.rerun_overflowed(|selection, rows| self.launch(&mut inputs, selection, rows))?;
        let outcomes = inputs.1.outcomes.to_vec()?;
        rows.0.with_whole_rows(|roots| {
            scanner.roots.learn(roots.iter().map(|row| row.len()).sum(), roots.len());
            rows.1.with_whole_rows(|hits| {
                scanner.judge_rows(starts.len(), report, &|row, report| {
                    let truth = scanner.track(starts[row], &helices[row], roots[row]);
                    scanner.add_track(&truth, hits[row], &outcomes[row], report);
                    Ok(())
                })
            })
        })??
    }
}
