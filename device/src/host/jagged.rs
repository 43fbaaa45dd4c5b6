//! Jagged rows that a launch reads or fills.

use navray_core::{Jagged, JaggedView, JaggedViewMut, Pod};

use crate::host::buffer::{Buffer, HostBuffer};
use crate::host::device::Device;
use crate::host::error::DeviceError;

/// Read-only rows on a device.
pub struct DeviceJagged<T> {
    offsets: Buffer<u32>,
    items: Buffer<T>,
}

impl<T: Pod> DeviceJagged<T> {
    /// A view for kernels to read.
    pub fn view(&self) -> JaggedView<'_, T> {
        JaggedView { offsets: self.offsets.view(), items: self.items.view() }
    }

    /// Where each row begins, then where the last one ends; and the rows, one after another.
    pub fn into_parts(self) -> (Buffer<u32>, Buffer<T>) {
        (self.offsets, self.items)
    }
}

/// Rows on a device, each with its own capacity. A row that overflows is never cut silently:
/// reading it gives the capacity that it needed.
pub struct JaggedBuffer<T> {
    offsets: Vec<u32>,
    device_offsets: Buffer<u32>,
    counts: Buffer<u32>,
    items: Buffer<T>,
    /// The host's copy of the counts and the items, if one is under way or done.
    copy: Option<(HostBuffer<u32>, HostBuffer<T>)>,
    /// The numbers of the rows that were filled again, and the rows that stand in for them.
    rerun: Option<(Vec<u32>, Box<Self>)>,
}

/// Where each row's slots begin, then where the last one's end.
pub fn offsets_of(capacities: impl IntoIterator<Item = u32>) -> Result<Vec<u32>, DeviceError> {
    let (mut offsets, mut total) = (vec![0], 0);
    for capacity in capacities {
        total += capacity as usize;
        offsets.push(total.try_into().map_err(|_| DeviceError::TooLong(total))?);
    }
    Ok(offsets)
}

impl Device {
    /// A copy of `rows`.
    pub fn upload_jagged<T: Pod>(&self, rows: &Jagged<T>) -> Result<DeviceJagged<T>, DeviceError> {
        Ok(DeviceJagged {
            offsets: self.upload(rows.offsets())?,
            items: self.upload(rows.items())?,
        })
    }

    /// Empty rows with these capacities.
    pub fn jagged_buffer<T: Pod>(
        &self,
        capacities: impl IntoIterator<Item = u32>,
    ) -> Result<JaggedBuffer<T>, DeviceError> {
        let offsets = offsets_of(capacities)?;
        let rows = offsets.len() - 1;
        Ok(JaggedBuffer {
            device_offsets: self.upload(&offsets)?,
            counts: self.zeroed(rows)?,
            items: self.buffer(offsets[rows] as usize)?,
            offsets,
            copy: None,
            rerun: None,
        })
    }
}

impl<T: Pod> JaggedBuffer<T> {
    /// The device that owns these rows.
    pub fn device(&self) -> &Device {
        self.items.device()
    }

    /// A view for kernels to fill.
    pub fn view_mut(&mut self) -> JaggedViewMut<'_, T> {
        (self.copy, self.rerun) = (None, None);
        JaggedViewMut {
            offsets: self.device_offsets.view(),
            counts: self.counts.view_mut(),
            items: self.items.view_mut(),
        }
    }

    /// Queues the copy to the host that [`rows`](Self::rows) needs, so that it overlaps other work.
    pub fn enqueue_read(&mut self) -> Result<(), DeviceError> {
        if self.device().is_gpu() && self.copy.is_none() {
            self.copy = Some((self.counts.enqueue_to_host()?, self.items.enqueue_to_host()?));
        }
        Ok(())
    }

    /// Each row's items, or the capacity that it would have needed, once all queued work is done.
    pub fn rows(
        &mut self,
    ) -> Result<impl ExactSizeIterator<Item = Result<&[T], u32>> + Clone, DeviceError> {
        self.enqueue_read()?;
        let (counts, items) = match &self.copy {
            Some((counts, items)) => (counts.read()?, items.read()?),
            None => self
                .counts
                .view()
                .as_slice()
                .zip(self.items.view().as_slice())
                .expect("a CPU buffer is on the host"),
        };
        Ok(counts.iter().zip(self.offsets.windows(2)).map(move |(&count, ends)| {
            items[ends[0] as usize..ends[1] as usize].get(..count as usize).ok_or(count)
        }))
    }

    /// The numbers of the rows that overflowed.
    pub(crate) fn overflowed(&mut self) -> Result<Vec<u32>, DeviceError> {
        Ok((0..)
            .zip(self.rows()?)
            .filter_map(|(index, row)| row.is_err().then_some(index))
            .collect())
    }

    /// Empty rows to stand in for the `chosen` ones, each with the capacity that it needed. The
    /// numbers rise, and those that this buffer lacks are left out.
    pub(crate) fn replace_rows(
        &mut self,
        chosen: &[u32],
    ) -> Result<JaggedViewMut<'_, T>, DeviceError> {
        let (device, mut wanted) = (self.device().clone(), chosen.iter().peekable());
        let rows = (0..).zip(self.rows()?).filter(|(index, _)| wanted.next_if_eq(&index).is_some());
        let replacements = device.jagged_buffer(
            rows.map(|(_, row)| row.map_or_else(|needed| needed, |row| row.len() as u32)),
        )?;
        Ok(self.rerun.insert((chosen.to_vec(), Box::new(replacements))).1.view_mut())
    }

    /// Hands `take` all the rows where they lie, once all queued work is done. Fails if one
    /// overflowed and was not [filled again](crate::RowBuffers::rerun_overflowed).
    pub fn with_whole_rows<U>(mut self, take: impl FnOnce(&[&[T]]) -> U) -> Result<U, DeviceError> {
        let mut rerun = self.rerun.take();
        let mut rows: Vec<_> = self.rows()?.collect();
        if let Some((chosen, replacements)) = &mut rerun {
            chosen
                .iter()
                .zip(replacements.rows()?)
                .for_each(|(&index, row)| rows[index as usize] = row);
        }
        let whole = (0..)
            .zip(rows)
            .map(|(row, items)| items.map_err(|needed| DeviceError::RowOverflow { row, needed }));
        Ok(take(&whole.collect::<Result<Vec<_>, _>>()?))
    }

    /// Appends all the rows to `target` on all cores, once all queued work is done. Fails if one
    /// overflowed and was not [filled again](crate::RowBuffers::rerun_overflowed).
    pub fn append_to(self, target: &mut Jagged<T>) -> Result<(), DeviceError>
    where
        T: Send + Sync,
    {
        self.with_whole_rows(|rows| target.push_rows(rows))
    }

    /// The rows, still on the device, once all queued work is done. Fails if one overflowed.
    ///
    /// # Panics
    /// If one is not full: the capacities must be the counts of an earlier launch of the same work.
    pub fn into_full_rows(self) -> Result<DeviceJagged<T>, DeviceError> {
        for ((row, needed), ends) in (0..).zip(self.counts.to_vec()?).zip(self.offsets.windows(2)) {
            if needed > ends[1] - ends[0] {
                return Err(DeviceError::RowOverflow { row, needed });
            }
            assert!(needed == ends[1] - ends[0], "row {row} is not full");
        }
        Ok(DeviceJagged { offsets: self.device_offsets, items: self.items })
    }

    /// All the rows, whole. If some overflowed, `refill` is called once with their numbers and with
    /// new rows, one for each, of the capacity that they needed; it must produce them again.
    pub fn into_whole_rows(
        mut self,
        refill: impl FnOnce(&[u32], JaggedViewMut<'_, T>) -> Result<(), DeviceError>,
    ) -> Result<Jagged<T>, DeviceError>
    where
        T: Send + Sync,
    {
        let (overflowed, mut rows) = (self.overflowed()?, Jagged::default());
        if !overflowed.is_empty() {
            refill(&overflowed, self.replace_rows(&overflowed)?)?;
        }
        self.append_to(&mut rows).map(|()| rows)
    }
}
