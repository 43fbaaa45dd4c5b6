//! Outputs whose size is not known before a launch.
//!
//! A batch gets a capacity from the mean of the batch before. Kernels go on counting when a row is
//! full, so the items that overflow need only one more run.

use std::sync::{Mutex, PoisonError};

use navray_core::{Jagged, JaggedViewMut, Pod, View};

use crate::host::device::Device;
use crate::host::error::DeviceError;
use crate::host::jagged::JaggedBuffer;

/// How many entries to allow for each item of a batch, such as hits for each track. It is learnt
/// from the last batch, and affects only speed and memory.
#[derive(Debug)]
pub struct Capacity {
    guess: f64,
    margin: f64,
    learnt: Mutex<Option<f64>>,
}

impl Capacity {
    /// Allows `margin` times the mean number of entries, and a few more. Until a batch has ended,
    /// the mean is taken to be `guess`.
    pub fn new(guess: f64, margin: f64) -> Self {
        Self { guess, margin, learnt: Mutex::new(None) }
    }

    /// Notes that a batch of `items` made this many `entries`. An empty batch tells nothing.
    pub fn learn(&self, entries: usize, items: usize) {
        if items > 0 {
            *self.learnt.lock().unwrap_or_else(PoisonError::into_inner) =
                Some(entries as f64 / items as f64);
        }
    }

    /// The last batch's mean, if there has been one.
    pub fn learnt(&self) -> Option<f64> {
        *self.learnt.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The mean to expect.
    pub fn mean(&self) -> f64 {
        self.learnt().unwrap_or(self.guess)
    }

    /// The capacity of one item's row.
    pub fn per_row(&self) -> u32 {
        // Few distinct sizes let the pool reuse its memory.
        (((self.margin * self.mean().floor()) as u32).min(1 << 31) + 4).next_multiple_of(8)
    }

    /// The capacity of one array that this many items share.
    pub fn shared_by(&self, items: usize) -> usize {
        ((self.margin * self.mean() * items as f64) as usize).saturating_add(1024)
    }

    /// The rows that `launch` fills for a batch of `items` with one output, from which it learns.
    /// `launch` gets no numbers at first, and is then called as by
    /// [`rerun_overflowed`](RowBuffers::rerun_overflowed).
    pub fn collect_rows<T: Pod + Send + Sync>(
        &self,
        device: &Device,
        items: usize,
        mut launch: impl FnMut(View<'_, u32>, JaggedViewMut<'_, T>) -> Result<(), DeviceError>,
    ) -> Result<Jagged<T>, DeviceError> {
        let mut buffer = device.jagged_buffer(std::iter::repeat_n(self.per_row(), items))?;
        launch(View::EMPTY, buffer.view_mut())?;
        let rows =
            buffer.into_whole_rows(|items, rows| launch(device.upload(items)?.view(), rows))?;
        self.learn(rows.items().len(), items);
        Ok(rows)
    }
}

/// The jagged outputs of one launch: a tuple of up to four [`JaggedBuffer`]s. Each has a row for
/// every item, or no rows if it is not wanted.
///
/// In [`run_batches`](Device::run_batches), `start` makes the buffers with
/// [`Capacity::per_row`], launches into [`views_mut`](Self::views_mut) and calls
/// [`enqueue_read`](Self::enqueue_read). `finish` calls
/// [`rerun_overflowed`](Self::rerun_overflowed), [`JaggedBuffer::append_to`] and
/// [`Capacity::learn`].
pub trait RowBuffers: 'static {
    /// A tuple with a [`JaggedViewMut`] of each buffer.
    type Views<'a>;

    /// Views for a kernel to fill.
    fn views_mut(&mut self) -> Self::Views<'_>;

    /// Queues the copies to the host, so that they overlap other work.
    fn enqueue_read(&mut self) -> Result<(), DeviceError>;

    /// Waits for the rows. If any overflowed, calls `launch` once with the numbers of those items,
    /// rising, and with new rows of the capacity that they needed: row `i` of every output is for
    /// the `i`-th number. `launch` must queue the same work for them, on the buffers' stream.
    fn rerun_overflowed<E: From<DeviceError>>(
        &mut self,
        launch: impl FnOnce(View<'_, u32>, Self::Views<'_>) -> Result<(), E>,
    ) -> Result<(), E>;
}

macro_rules! impl_row_buffers {
    ($($place:tt $entry:ident),+) => {
        impl<$($entry: Pod),+> RowBuffers for ($(JaggedBuffer<$entry>,)+) {
            type Views<'a> = ($(JaggedViewMut<'a, $entry>,)+);

            fn views_mut(&mut self) -> Self::Views<'_> {
                ($(self.$place.view_mut(),)+)
            }

            fn enqueue_read(&mut self) -> Result<(), DeviceError> {
                $(self.$place.enqueue_read()?;)+
                Ok(())
            }

            fn rerun_overflowed<E: From<DeviceError>>(
                &mut self,
                launch: impl FnOnce(View<'_, u32>, Self::Views<'_>) -> Result<(), E>,
            ) -> Result<(), E> {
                let mut items = [$(self.$place.overflowed()?),+].concat();
                if items.is_empty() {
                    return Ok(());
                }
                items.sort_unstable();
                items.dedup();
                let numbers = self.0.device().upload(&items)?;
                launch(numbers.view(), ($(self.$place.replace_rows(&items)?,)+))?;
                Ok(numbers.device().wait()?)
            }
        }
    };
}

impl_row_buffers!(0 A);
impl_row_buffers!(0 A, 1 B);
impl_row_buffers!(0 A, 1 B, 2 C);
impl_row_buffers!(0 A, 1 B, 2 C, 3 D);
