//! A grid's bins, which launches fill.

use navray_core::grid::{BinsView, BinsViewMut, Tally};
use navray_core::{Jagged, Pod, View, bytemuck};

use crate::host::buffer::Buffer;
use crate::host::device::Device;
use crate::host::error::DeviceError;
use crate::host::jagged::offsets_of;

/// The capacities of the bins of a grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant explains its fields")]
pub enum BinLayout<'a> {
    /// This many bins of one entry.
    Single { bins: u32 },
    /// This many bins of one capacity.
    Array { bins: u32, capacity: u32 },
    /// Each bin with its own capacity.
    Dynamic { capacities: &'a [u32] },
}

/// The bins of a grid, or of a whole collection, on a device. Kernels fill them with the populators
/// of [`Item`](navray_core::grid::Item), in any number of launches.
pub struct BinsBuffer<T> {
    offsets: Buffer<u32>,
    tallies: Buffer<u32>,
    slots: Buffer<u32>,
    values: Buffer<T>,
    overfull: Buffer<u32>,
}

impl Device {
    /// Empty bins for items that are numbered below `items`.
    pub fn bins_buffer<T: Pod>(
        &self,
        layout: BinLayout<'_>,
        items: usize,
    ) -> Result<BinsBuffer<T>, DeviceError> {
        let offsets = match layout {
            BinLayout::Single { bins } => offsets_of((0..bins).map(|_| 1)),
            BinLayout::Array { bins, capacity } => offsets_of((0..bins).map(|_| capacity)),
            BinLayout::Dynamic { capacities } => offsets_of(capacities.iter().copied()),
        }?;
        let bins = offsets.len() - 1;
        Ok(BinsBuffer {
            offsets: self.upload(&offsets)?,
            tallies: self.zeroed(bins * Tally::WORDS)?,
            slots: self.zeroed(offsets[bins] as usize)?,
            values: self.buffer(items)?,
            overfull: self.zeroed(1)?,
        })
    }
}

impl<T: Pod> BinsBuffer<T> {
    /// A view for kernels to fill.
    pub fn view_mut(&mut self) -> BinsViewMut<'_, T> {
        BinsViewMut {
            offsets: self.offsets.view(),
            tallies: self.tallies.view_mut(),
            slots: self.slots.view_mut(),
            values: self.values.view_mut(),
            overfull: self.overfull.view_mut(),
        }
    }

    /// A view for kernels to read, once all queued work is done. Fails if a bin is overfull.
    pub fn view(&self) -> Result<BinsView<'_, T>, DeviceError> {
        self.check()?;
        let (first, bins) = (self.tallies.first().cast(), self.offsets.len() as u32 - 1);
        Ok(BinsView {
            offsets: self.offsets.view(),
            // SAFETY: the buffer holds each bin's words, and the borrow keeps writers away.
            tallies: unsafe { View::from_raw(first, bins, self.tallies.device().space()) },
            slots: self.slots.view(),
            values: self.values.view(),
        })
    }

    /// A copy of each bin's entries, once all queued work is done. Fails if a bin is overfull.
    pub fn to_jagged(&self) -> Result<Jagged<T>, DeviceError> {
        self.check()?;
        let (offsets, tallies) = (self.offsets.to_vec()?, self.tallies.to_vec()?);
        let (slots, values) = (self.slots.to_vec()?, self.values.to_vec()?);
        let view = BinsView {
            offsets: View::new(&offsets),
            tallies: View::new(bytemuck::cast_slice(&tallies)),
            slots: View::new(&slots),
            values: View::new(&values),
        };
        Ok((0..view.bins()).map(|bin| view.entries(bin)).collect())
    }

    /// The capacity that each bin needs for what it was given, overfull or not. Dynamic bins with
    /// these capacities take the same launches with no slot to spare.
    pub fn needs(&self) -> Result<Vec<u32>, DeviceError> {
        let words = self.tallies.to_vec()?;
        Ok(bytemuck::cast_slice(&words).iter().copied().map(Tally::need).collect())
    }

    /// Queues emptying every bin.
    pub fn enqueue_clear(&mut self) -> Result<(), DeviceError> {
        [&mut self.tallies, &mut self.slots, &mut self.overfull]
            .into_iter()
            .try_for_each(Buffer::enqueue_clear)
    }

    /// Reports the first overfull bin.
    fn check(&self) -> Result<(), DeviceError> {
        if self.overfull.to_vec()? == [0] {
            return Ok(());
        }
        let offsets = self.offsets.to_vec()?;
        (0..).zip(self.needs()?).zip(offsets.windows(2)).try_for_each(|((bin, needed), ends)| {
            let capacity = ends[1] - ends[0];
            if needed > capacity {
                return Err(DeviceError::BinOverflow { bin, capacity, needed });
            }
            Ok(())
        })
    }
}
