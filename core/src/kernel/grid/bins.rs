//! Bins that many threads fill at once, with a result that does not depend on their order.
//!
//! Each item's value is stored once, under the item's number, and bins hold only numbers. Every
//! populator is then a few atomic additions and maxima, which commute.

use core::ops::Range;

use bytemuck::Pod;
use navray_derive::{DeviceCopy, Record};

use crate::kernel::view::{View, ViewMut};

/// What the populators have done to one bin. All zeros is an empty bin.
#[repr(C)]
#[derive(Clone, Copy, Debug, Record)]
pub struct Tally {
    /// How many items were attached, whether or not they fitted.
    attached: u32,
    /// 1 more than the highest item that replaced the content.
    replaced: u32,
    /// The bitwise complement of the lowest item that completed the bin.
    completed: u32,
}

impl Tally {
    const ATTACHED: u32 = 0;
    const REPLACED: u32 = 1;
    const COMPLETED: u32 = 2;
    /// How many words a tally has.
    pub const WORDS: usize = 3;

    /// The capacity that the bin needs.
    #[inline(always)]
    pub fn need(self) -> u32 {
        self.attached.max(self.replaced.min(1))
    }
}

/// Bins for a launch to fill. `navray_device::BinsBuffer` owns the memory and makes this view.
#[repr(C)]
#[derive(Clone, Copy, Debug, DeviceCopy)]
pub struct BinsViewMut<'a, T: Pod> {
    /// Where each bin's slots begin, then where the last one's end.
    pub offsets: View<'a, u32>,
    /// The words of each bin's [`Tally`].
    pub tallies: ViewMut<'a, u32>,
    /// The bitwise complements of each bin's attached items, falling; then zeros.
    pub slots: ViewMut<'a, u32>,
    /// Each item's value.
    pub values: ViewMut<'a, T>,
    /// One word, which stays 0 until a bin is overfull.
    pub overfull: ViewMut<'a, u32>,
}

impl<'a, T: Pod> BinsViewMut<'a, T> {
    /// Stores the value of the item with this number, ready to go into any number of bins.
    ///
    /// Numbers decide the order within a bin. Give each to one thread, and one value: the launch's
    /// index will often do. Panics if the bins were made for fewer items.
    #[inline(always)]
    #[track_caller]
    pub fn item(self, number: u32, value: T) -> Item<'a, T> {
        self.values.set(number, value);
        Item { bins: self, number }
    }
}

/// A value with its three populators. Each takes a bin's serial number, and panics if there is no
/// such bin.
#[derive(Clone, Copy, Debug)]
pub struct Item<'a, T: Pod> {
    bins: BinsViewMut<'a, T>,
    number: u32,
}

impl<T: Pod> Item<'_, T> {
    /// Makes this the bin's only entry. Of several items that do so, the highest wins.
    #[inline(always)]
    #[track_caller]
    pub fn replace(self, bin: u32) {
        if slots_of(self.bins.offsets, bin).is_empty() {
            self.bins.overfull.fetch_or(0, 1);
        }
        self.tally(bin).fetch_max(Tally::REPLACED, self.number + 1);
    }

    /// Fills all the slots that attached items leave. Of several items that do so, the lowest wins.
    #[inline(always)]
    #[track_caller]
    pub fn complete(self, bin: u32) {
        self.tally(bin).fetch_max(Tally::COMPLETED, !self.number);
    }

    /// Adds this to the bin, whose entries stay in the order of their numbers. It costs one atomic
    /// operation for each higher item that the bin already holds.
    #[inline(always)]
    #[track_caller]
    pub fn attach(self, bin: u32) {
        let slots = self.bins.slots.slice(slots_of(self.bins.offsets, bin));
        if self.tally(bin).fetch_add(Tally::ATTACHED, 1) >= slots.len() {
            self.bins.overfull.fetch_or(0, 1);
            return;
        }
        // Each slot keeps the greatest key that it is offered and passes the others on, so in the
        // end slot k has the k-th greatest. A slot only grows: one that is greater can be skipped,
        // and with it all before it.
        let (mut key, mut slot, mut end) = (!self.number, 0, slots.len());
        while slot < end {
            let middle = slot + (end - slot) / 2;
            (slot, end) = if slots.at(middle) > key { (middle + 1, end) } else { (slot, middle) };
        }
        while key != 0 {
            key = key.min(slots.fetch_max(slot, key));
            slot += 1;
        }
    }

    #[inline(always)]
    #[track_caller]
    fn tally(&self, bin: u32) -> ViewMut<'_, u32> {
        let first = bin.saturating_mul(Tally::WORDS as u32);
        self.bins.tallies.slice(first..first.saturating_add(Tally::WORDS as u32))
    }
}

/// Filled bins, none of them overfull, for a kernel or the host to read.
#[repr(C)]
#[derive(Clone, Copy, Debug, DeviceCopy)]
pub struct BinsView<'a, T: Pod> {
    /// As in [`BinsViewMut`].
    pub offsets: View<'a, u32>,
    /// Each bin's tally.
    pub tallies: View<'a, Tally>,
    /// As in [`BinsViewMut`].
    pub slots: View<'a, u32>,
    /// Each item's value.
    pub values: View<'a, T>,
}

impl<'a, T: Pod> BinsView<'a, T> {
    /// The number of bins.
    #[inline(always)]
    pub fn bins(self) -> u32 {
        self.tallies.len()
    }

    /// What one bin holds. Panics if there is no such bin.
    #[inline(always)]
    #[track_caller]
    pub fn entries(self, bin: u32) -> Entries<'a, T> {
        let Tally { attached, replaced, completed } = self.tallies.at(bin);
        let slots = self.slots.slice(slots_of(self.offsets, bin));
        let (attached, filler, len) = match (replaced, completed) {
            (0, 0) => (attached, 0, attached),
            (0, _) => (attached, !completed, slots.len()),
            _ => (0, replaced - 1, 1),
        };
        Entries { attached: slots.slice(0..attached), filler, places: 0..len, values: self.values }
    }
}

/// The values in one bin, in order.
#[derive(Clone, Debug)]
pub struct Entries<'a, T> {
    attached: View<'a, u32>,
    /// The item in the places after the attached ones.
    filler: u32,
    places: Range<u32>,
    values: View<'a, T>,
}

impl<T: Pod> Iterator for Entries<'_, T> {
    type Item = T;

    #[inline(always)]
    fn next(&mut self) -> Option<T> {
        let key = self.attached.get(self.places.next()?);
        Some(self.values.at(key.map_or(self.filler, |key| !key)))
    }

    #[inline(always)]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.places.size_hint()
    }
}

impl<T: Pod> ExactSizeIterator for Entries<'_, T> {}

#[inline(always)]
#[track_caller]
fn slots_of(offsets: View<'_, u32>, bin: u32) -> Range<u32> {
    offsets.at(bin)..offsets.at(bin + 1)
}
