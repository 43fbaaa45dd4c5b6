//! The kernels that copy photons, and turn them into rows for the host.

use navray_core::algebra::norm;
use navray_core::{DeviceCopy, Kernel, Real, Record, View, ViewMut};
use navray_navigation::Status;

use super::selection::SelectionView;
use crate::kernel::photon::opticks::OpticksPhoton;
use crate::kernel::photon::stored::StoredPhoton;

/// The bits of a stream's item that hold the photon's index in its event. Those above them tell its
/// copies apart.
pub(crate) const INDEX_BITS: u32 = 40;

/// A photon that was picked as a hit.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, PartialEq, Record)]
#[non_exhaustive]
pub struct Hit {
    /// Its last state, with its sensor and its row in the run.
    pub photon: OpticksPhoton,
    /// How many photons of its event came before it.
    pub index_in_event: u64,
    /// Its event.
    pub event: u32,
    /// How many photons it stands for.
    pub weight: f32,
    /// In ns, and in full; that in `photon` is rounded to `f32`.
    pub time: f64,
    /// The track that made it, in a run of [`Simulation`](crate::Simulation); -1 if there is none.
    pub track_id: i64,
}

/// Fills `copies` with `photons`, over and over. Each round adds `stride` more to
/// the items of their streams.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub(crate) struct Repeat<'a, R: Real> {
    pub photons: View<'a, StoredPhoton<R>>,
    pub stride: u64,
    pub event_stride: u32,
    pub copies: ViewMut<'a, StoredPhoton<R>>,
}

impl<R: Real> Kernel for Repeat<'_, R> {
    #[inline(always)]
    fn run(&self, slot: u32) {
        let len = self.photons.len();
        let mut photon = self.photons.at(slot % len);
        photon.item += u64::from(slot / len + 1) * self.stride;
        photon.event = photon.event.wrapping_add((slot / len).wrapping_mul(self.event_stride));
        self.copies.set(slot, photon);
    }
}

#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub(crate) struct Gather<'a, R: Real> {
    pub photons: View<'a, StoredPhoton<R>>,
    pub selection: SelectionView<'a>,
    pub picked: ViewMut<'a, StoredPhoton<R>>,
}

impl<R: Real> Kernel for Gather<'_, R> {
    #[inline(always)]
    fn run(&self, slot: u32) {
        if let Some(place) = self.selection.place(slot) {
            self.picked.set(place, self.photons.at(slot));
        }
    }
}

/// Undoes [`Gather`].
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub(crate) struct Scatter<'a, R: Real> {
    pub picked: View<'a, StoredPhoton<R>>,
    pub selection: SelectionView<'a>,
    pub photons: ViewMut<'a, StoredPhoton<R>>,
}

impl<R: Real> Kernel for Scatter<'_, R> {
    #[inline(always)]
    fn run(&self, slot: u32) {
        if let Some(place) = self.selection.place(slot) {
            self.photons.set(slot, self.picked.at(place));
        }
    }
}

/// Writes as many hits as `hits` holds.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub(crate) struct GatherHits<'a, R: Real> {
    pub photons: View<'a, StoredPhoton<R>>,
    pub selection: SelectionView<'a>,
    pub first_row: u64,
    pub hits: ViewMut<'a, Hit>,
}

impl<R: Real> Kernel for GatherHits<'_, R> {
    #[inline(always)]
    fn run(&self, slot: u32) {
        if let Some(place) = self.selection.place(slot).filter(|&place| place < self.hits.len()) {
            let stored = self.photons.at(slot);
            let photon = stored.restore(0);
            let hit = Hit {
                photon: OpticksPhoton::new(&photon, self.first_row + u64::from(slot)),
                index_in_event: stored.item & ((1 << INDEX_BITS) - 1),
                event: stored.event,
                weight: photon.weight,
                time: photon.time.canonical(),
                track_id: -1,
            };
            self.hits.set(place, hit);
        }
    }
}

/// Either output may be empty.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub(crate) struct Export<'a, R: Real> {
    pub photons: View<'a, StoredPhoton<R>>,
    pub first_row: u64,
    pub rows: ViewMut<'a, OpticksPhoton>,
    pub weights: ViewMut<'a, f32>,
}

impl<R: Real> Kernel for Export<'_, R> {
    #[inline(always)]
    fn run(&self, slot: u32) {
        let photon = self.photons.at(slot).restore(0);
        if !self.rows.is_empty() {
            self.rows.set(slot, OpticksPhoton::new(&photon, self.first_row + u64::from(slot)));
        }
        if !self.weights.is_empty() {
            self.weights.set(slot, photon.weight);
        }
    }
}

/// Ends the photons that are at a checkpoint and have got nowhere since `earlier`.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub(crate) struct EndTrapped<'a, R: Real> {
    pub earlier: View<'a, StoredPhoton<R>>,
    pub photons: ViewMut<'a, StoredPhoton<R>>,
    /// In mm/ns, along the straight line from its earlier place.
    pub least_speed: f64,
    pub checkpoint: u32,
}

impl<R: Real> Kernel for EndTrapped<'_, R> {
    #[inline(always)]
    fn run(&self, slot: u32) {
        let (earlier, mut photon) = (self.earlier.at(slot), self.photons.at(slot).restore(0));
        let is_due =
            photon.interactions == self.checkpoint && earlier.interactions < self.checkpoint;
        if photon.is_alive() && (is_due || self.least_speed == f64::INFINITY) {
            let net_distance = norm(photon.position - earlier.position);
            if !(net_distance > self.least_speed * (photon.time - earlier.time)) {
                photon.status = Status::PathLimit;
                self.photons.set(slot, photon.store());
            }
        }
    }
}

kernels! {
    end_trapped<R> = EndTrapped<'_, R>;
    repeat<R> = Repeat<'_, R>;
    gather<R> = Gather<'_, R>;
    scatter<R> = Scatter<'_, R>;
    gather_hits<R> = GatherHits<'_, R>;
    export<R> = Export<'_, R>;
}
