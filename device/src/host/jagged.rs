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
}

/// Rows on a device, each with its own capacity. A row that runs out of room is never cut
/// silently: reading it gives the room that it needed.
pub struct JaggedBuffer<T> {
    offsets: Vec<u32>,
    device_offsets: Buffer<u32>,
    counts: Buffer<u32>,
    items: Buffer<T>,
    /// The host's copy of the counts and the items, if one is under way or done.
    copy: Option<(HostBuffer<u32>, HostBuffer<T>)>,
}

/// Where each row's room begins, then where the last one's ends.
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
        })
    }
}

impl<T: Pod> JaggedBuffer<T> {
    /// A view for kernels to fill.
    pub fn view_mut(&mut self) -> JaggedViewMut<'_, T> {
        self.copy = None;
        JaggedViewMut {
            offsets: self.device_offsets.view(),
            counts: self.counts.view_mut(),
            items: self.items.view_mut(),
        }
    }

    /// Queues the copy to the host that [`rows`](Self::rows) needs, so that it overlaps other work.
    pub fn enqueue_read(&mut self) -> Result<(), DeviceError> {
        if self.items.device().is_gpu() && self.copy.is_none() {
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
        Ok(counts.iter().zip(self.offsets.windows(2)).map(move |(&count, room)| {
            items[room[0] as usize..room[1] as usize].get(..count as usize).ok_or(count)
        }))
    }

    /// The numbers of the rows that ran out of room.
    #[doc(hidden)]
    pub fn full_rows(&mut self) -> Result<Vec<u32>, DeviceError> {
        Ok((0..)
            .zip(self.rows()?)
            .filter_map(|(index, row)| row.is_err().then_some(index))
            .collect())
    }

    /// Empty rows with the room that each of the `chosen` ones needed. They rise, and those that
    /// this buffer lacks are left out.
    #[doc(hidden)]
    pub fn room_for(&mut self, chosen: &[u32]) -> Result<Self, DeviceError> {
        let (device, mut chosen) = (self.items.device().clone(), chosen.iter().peekable());
        let rows = (0..).zip(self.rows()?).filter(|(index, _)| chosen.next_if_eq(&index).is_some());
        device.jagged_buffer(
            rows.map(|(_, row)| row.map_or_else(|needed| needed, |row| row.len() as u32)),
        )
    }

    /// All the rows. Any `refilled` rows, from [`room_for`](Self::room_for) the ones with these
    /// numbers, stand in for them. Fails if a row is still full.
    #[doc(hidden)]
    pub fn whole_rows<'a>(
        &'a mut self,
        refilled: Option<(&[u32], &'a mut Self)>,
    ) -> Result<Vec<&'a [T]>, DeviceError> {
        let mut rows: Vec<_> = self.rows()?.collect();
        if let Some((chosen, refilled)) = refilled {
            chosen
                .iter()
                .zip(refilled.rows()?)
                .for_each(|(&index, row)| rows[index as usize] = row);
        }
        (0..)
            .zip(rows)
            .map(|(row, items)| items.map_err(|needed| DeviceError::RowOverflow { row, needed }))
            .collect()
    }

    /// All the rows, whole. If some ran out of room, `refill` is called once with their numbers and
    /// with new rows, one for each, that have the room they needed; it must produce them again.
    pub fn into_whole_rows(
        mut self,
        refill: impl FnOnce(&[u32], JaggedViewMut<'_, T>) -> Result<(), DeviceError>,
    ) -> Result<Jagged<T>, DeviceError> {
        let full = self.full_rows()?;
        let mut roomy = self.room_for(&full)?;
        if !full.is_empty() {
            refill(&full, roomy.view_mut())?;
        }
        let rows = self.whole_rows(Some((&full, &mut roomy)))?;
        Ok(rows.into_iter().map(|row| row.iter().copied()).collect())
    }
}
