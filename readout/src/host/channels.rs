//! The signals of many readouts, on a device and on the host.

use std::ops::Range;

use navray_core::{View, ViewMut};
use navray_device::{Buffer, Device};

use crate::host::error::ReadoutError;
use crate::kernel::cell::{self, Cells, Layout, Signal, WORDS};
use crate::kernel::read_out::Count;

pub(crate) const COUNTS: usize = Count::Unreadable as usize + 1;

/// The power of two in which charges up to `reach` have 30 bits.
pub(crate) fn quantum_for(reach: f64) -> f64 {
    const EXPONENT: u64 = 0x7FF << 52;
    f64::from_bits(reach.max(1e-200).to_bits() & EXPONENT) / f64::from(1 << 29)
}

/// Every channel's [`Signal`] in every *trial*, which is one readout of one event, on a device.
/// Each takes 24 bytes.
pub struct Channels {
    pub(crate) words: Buffer<u64>,
    pub(crate) counts: Buffer<u64>,
    pub(crate) layout: Layout,
}

impl Channels {
    pub(crate) fn new(device: &Device, layout: Layout) -> Result<Self, ReadoutError> {
        let Layout { channels, events, readouts, .. } = layout;
        ReadoutError::require(events > 0 && readouts > 0, "events and readouts", "1 or more")?;
        let (size, limit) = (u64::from(events) * u64::from(readouts), u32::MAX / WORDS);
        if size.saturating_mul(channels.max(1).into()) > limit.into() {
            return Err(ReadoutError::TooLarge { channels, size, what: "trials", limit });
        }
        let words = device.zeroed((WORDS * channels * layout.trials()) as usize)?;
        let counts = device.zeroed(COUNTS)?;
        // Photons may be added from another stream.
        device.wait()?;
        Ok(Self { words, counts, layout })
    }

    /// A measured event, with one signal for each channel, as readout 0 of event 0.
    pub fn measured(device: &Device, signals: &[Signal]) -> Result<Self, ReadoutError> {
        let hits = || (0..).zip(signals).filter(|(_, signal)| signal.is_hit());
        let finite = hits().all(|(_, hit)| hit.time.is_finite() && hit.charge.is_finite());
        ReadoutError::require(finite, "a hit's time and charge", "finite")?;
        // Twenty more bits than a photoelectron's, since nothing is added to these.
        let reach = hits().fold(0.0, |reach, (_, hit)| hit.charge.abs().max(reach));
        let quantum = quantum_for(reach) / f64::from(1 << 20);
        let channels = signals.len().try_into().unwrap_or(u32::MAX);
        let mut measured = Self::new(
            device,
            Layout { channels, first_event: 0, events: 1, readouts: 1, quantum },
        )?;
        let mut words = vec![0; measured.words.len()];
        for (channel, hit) in hits() {
            let quanta = (hit.charge / quantum).round() as i64;
            let count = hit.count.try_into().unwrap_or(u32::MAX);
            cell::add(
                ViewMut::new(&mut words),
                channel,
                hit.time,
                quanta,
                count,
                hit.flags & 0xFFFF,
            );
        }
        measured.words.write(&words)?;
        Ok(measured)
    }

    /// The numbers of its events.
    pub fn events(&self) -> Range<u32> {
        self.layout.event_range()
    }

    /// How often each event is read out.
    pub fn readouts(&self) -> u32 {
        self.layout.readouts
    }

    /// Queues emptying them, on their own stream.
    pub fn enqueue_clear(&mut self) -> Result<(), ReadoutError> {
        self.words.enqueue_clear()?;
        Ok(self.counts.enqueue_clear()?)
    }

    /// A copy on the host. Fails if a detected photon was of another event, or was unreadable.
    pub fn read(&self) -> Result<Signals, ReadoutError> {
        let counts = self.checked_counts()?;
        Ok(Signals { words: self.words.to_vec()?, counts, layout: self.layout })
    }

    pub(crate) fn checked_counts(&self) -> Result<Vec<u64>, ReadoutError> {
        let counts = self.counts.to_vec()?;
        match (counts[Count::Unreadable as usize], counts[Count::OtherEvent as usize]) {
            (0, 0) => Ok(counts),
            (0, photons) => Err(ReadoutError::OtherEvents { photons, events: self.events() }),
            (photons, _) => Err(ReadoutError::Unreadable(photons)),
        }
    }

    pub(crate) fn cells(&self) -> Cells<'_> {
        Cells { words: self.words.view(), layout: self.layout }
    }
}

impl Layout {
    fn event_range(&self) -> Range<u32> {
        self.first_event..self.first_event + self.events
    }

    /// The trial that is this readout of the event with this number.
    pub(crate) fn find_trial(&self, event: u32, readout: u32) -> Result<u32, ReadoutError> {
        let (events, readouts) = (self.event_range(), self.readouts);
        if !events.contains(&event) || readout >= readouts {
            return Err(ReadoutError::NoSuchTrial { event, readout, events, readouts });
        }
        Ok(self.trial(event - events.start, readout))
    }
}

/// A copy of [`Channels`] on the host.
#[derive(Clone, Debug, PartialEq)]
pub struct Signals {
    words: Vec<u64>,
    counts: Vec<u64>,
    layout: Layout,
}

impl Signals {
    /// The numbers of its events.
    pub fn events(&self) -> Range<u32> {
        self.layout.event_range()
    }

    /// How often each event was read out.
    pub fn readouts(&self) -> u32 {
        self.layout.readouts
    }

    /// Each channel's signal in one readout of one event. Panics if there is no such trial.
    pub fn trial(&self, event: u32, readout: u32) -> impl ExactSizeIterator<Item = Signal> {
        let trial =
            self.layout.find_trial(event, readout).unwrap_or_else(|error| panic!("{error}"));
        (0..self.layout.channels).map(move |channel| self.cells().signal(channel, trial))
    }

    /// One channel's signal in each trial, by event and then by readout. Panics if there is no such
    /// channel.
    pub fn channel(&self, channel: u32) -> impl ExactSizeIterator<Item = Signal> {
        assert!(channel < self.layout.channels, "there is no channel {channel}");
        (0..self.layout.trials()).map(move |trial| self.cells().signal(channel, trial))
    }

    /// How many detected photons had no sensor, or one that feeds no channel.
    pub fn unconnected_photons(&self) -> u64 {
        self.counts[Count::Unconnected as usize]
    }

    /// How many detected photons had a weight above 1. Such a photon gives several photoelectrons
    /// at one place and time: mean counts and charges are right, but channels are hit too seldom.
    pub fn heavy_photons(&self) -> u64 {
        self.counts[Count::Heavy as usize]
    }

    fn cells(&self) -> Cells<'_> {
        Cells { words: View::new(&self.words), layout: self.layout }
    }
}
