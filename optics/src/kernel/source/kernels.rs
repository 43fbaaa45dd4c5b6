//! The kernels that fill a buffer with newborn photons.

use navray_core::{DeviceCopy, Kernel, Random, Real, Record, View, ViewMut};
use navray_solids::MaterialId;

use super::beam::Beam;
use super::genstep::Genstep;
use super::initial::input_photon;
use crate::kernel::navigator::Place;
use crate::kernel::photon::opticks::OpticksPhoton;
use crate::kernel::photon::stored::StoredPhoton;
use crate::kernel::tables::Tables;

/// Photons of one event that follow one another in a buffer, and come from one genstep if any.
#[repr(C)]
#[derive(Clone, Copy, Debug, Record)]
pub struct Span {
    /// The first photon's index in its event.
    pub item: u64,
    /// Its slot in the buffer.
    pub slot: u32,
    pub event: u32,
    /// Its index in its genstep.
    pub skipped: u32,
    pub spare: u32,
}

/// The buffer that a generation kernel fills, and the random numbers of each slot.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct PhotonSlots<'a, R: Real> {
    pub photons: ViewMut<'a, StoredPhoton<R>>,
    /// In rising slots, from 0.
    pub spans: View<'a, Span>,
    pub seed: u64,
}

impl<R: Real> PhotonSlots<'_, R> {
    /// The number of the span that holds `slot`, the photon's index in its genstep, and its stream.
    #[inline(always)]
    fn find(&self, slot: u32) -> (u32, u32, Random) {
        // The last of equal starts is the one that is not empty.
        let number = partition_point(
            self.spans.len(),
            #[inline(always)]
            |span| self.spans.at(span).slot <= slot,
        ) - 1;
        let span = self.spans.at(number);
        let offset = slot - span.slot;
        let random = Random::new(self.seed, span.event, span.item + u64::from(offset));
        (number, span.skipped + offset, random)
    }
}

/// The first index below `len` that is not `before`, given that those which are come first.
#[inline(always)]
pub(crate) fn partition_point(len: u32, before: impl Fn(u32) -> bool) -> u32 {
    let (mut low, mut high) = (0, len);
    while low < high {
        let middle = low + (high - low) / 2;
        if before(middle) { low = middle + 1 } else { high = middle }
    }
    low
}

#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct GenerateFromInput<'a, R: Real> {
    pub rows: View<'a, OpticksPhoton>,
    /// The rows' times in full, unless it is empty.
    pub times: View<'a, f64>,
    pub slots: PhotonSlots<'a, R>,
}

impl<R: Real> Kernel for GenerateFromInput<'_, R> {
    #[inline(always)]
    fn run(&self, slot: u32) {
        let (_, _, random) = self.slots.find(slot);
        let mut photon = input_photon(&self.rows.at(slot), random);
        photon.time = self.times.get(slot).map_or(photon.time, Real::canonical);
        self.slots.photons.set(slot, photon.store());
    }
}

#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct GenerateFromBeam<'a, R: Real> {
    pub beam: Beam,
    pub slots: PhotonSlots<'a, R>,
}

impl<R: Real> Kernel for GenerateFromBeam<'_, R> {
    #[inline(always)]
    fn run(&self, slot: u32) {
        let (_, _, random) = self.slots.find(slot);
        self.slots.photons.set(slot, self.beam.photon(random).store());
    }
}

/// Each genstep has a span and a place.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct GenerateFromGensteps<'a, R: Real> {
    pub gensteps: View<'a, Genstep>,
    pub places: View<'a, Place>,
    pub tables: Tables<'a, R>,
    /// What is added to every time, in ns.
    pub delay: f64,
    pub slots: PhotonSlots<'a, R>,
}

impl<R: Real> Kernel for GenerateFromGensteps<'_, R> {
    #[inline(always)]
    fn run(&self, slot: u32) {
        let (step, index, random) = self.slots.find(slot);
        let material = self.places.at(step).material;
        let mut photon = self.gensteps.at(step).photon(index, self.tables, material, random);
        photon.time = (photon.time + self.delay).canonical();
        self.slots.photons.set(slot, photon.store());
    }
}

#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct CheckComponents<'a, R: Real> {
    pub gensteps: View<'a, Genstep>,
    pub places: View<'a, Place>,
    pub tables: Tables<'a, R>,
    /// Its one element is lowered to each genstep that may mean either of two components.
    pub ambiguous: ViewMut<'a, u32>,
}

impl<R: Real> Kernel for CheckComponents<'_, R> {
    #[inline(always)]
    fn run(&self, step: u32) {
        let (genstep, material) =
            (self.gensteps.at(step), MaterialId(self.places.at(step).material));
        let Some(light) = genstep.scintillation_light() else { return };
        let emits = genstep.photons > 0 && material != MaterialId::NONE;
        if emits && light.component_in(self.tables, material).is_none() {
            self.ambiguous.fetch_min(0, step);
        }
    }
}

#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct FindMiddles<'a> {
    pub gensteps: View<'a, Genstep>,
    pub middles: ViewMut<'a, [f64; 3]>,
}

impl Kernel for FindMiddles<'_> {
    #[inline(always)]
    fn run(&self, step: u32) {
        let middle = self.gensteps.at(step).middle();
        self.middles.set(step, [middle.x, middle.y, middle.z]);
    }
}

#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct CountPhotons<'a> {
    pub gensteps: View<'a, Genstep>,
    pub counts: ViewMut<'a, u64>,
}

impl Kernel for CountPhotons<'_> {
    #[inline(always)]
    fn run(&self, step: u32) {
        self.counts.set(step, self.gensteps.at(step).photons.into());
    }
}

/// Gives each genstep its span, from the photons before it.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct SpanGensteps<'a> {
    pub before: View<'a, u64>,
    /// One for each genstep, or none for event 0.
    pub events: View<'a, u32>,
    pub spans: ViewMut<'a, Span>,
    /// Its one element is lowered to each genstep whose event is below that of the one before.
    pub disorder: ViewMut<'a, u32>,
}

impl Kernel for SpanGensteps<'_> {
    #[inline(always)]
    fn run(&self, step: u32) {
        let event = self.events.get(step).unwrap_or(0);
        if self.events.get(step.saturating_sub(1)).unwrap_or(0) > event {
            self.disorder.fetch_min(0, step);
        }
        let first = partition_point(
            step.min(self.events.len()),
            #[inline(always)]
            |other| self.events.at(other) < event,
        );
        let before = self.before.at(step);
        let item = before - self.before.at(first);
        self.spans.set(step, Span { item, slot: before as u32, event, skipped: 0, spare: 0 });
    }
}

kernels! {
    generate_from_input<R> = GenerateFromInput<'_, R>;
    generate_from_beam<R> = GenerateFromBeam<'_, R>;
    generate_from_gensteps<R> = GenerateFromGensteps<'_, R>;
    check_components<R> = CheckComponents<'_, R>;
    find_middles = FindMiddles<'_>;
    count_photons = CountPhotons<'_>;
    span_gensteps = SpanGensteps<'_>;
}
