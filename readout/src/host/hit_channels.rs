//! The signals of just those channels that were hit, for any event numbers.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use navray_core::{Kernel, Real, View, ViewMut};
use navray_optics::{Filter, NONE, PhotonError, Photons, StoredPhoton};
use rayon::prelude::*;

use crate::host::channels::COUNTS;
use crate::host::error::ReadoutError;
use crate::host::readout::Readout;
use crate::kernel::cell::{Cells, Layout, Signal, WORDS};
use crate::kernel::read_out::{Count, ReadOut};

/// The most cells that a batch gets on its device: 48 MiB.
const MOST_CELLS: u64 = 1 << 21;

/// One channel in one event: [`WORDS`] for each readout.
type Words = Box<[u64]>;

/// The signals that [`Channels`](crate::Channels) would have, bit for bit, in memory that follows
/// the hits: about 50 bytes for each channel that an event hits, and 24 for each readout of it.
pub struct HitChannels {
    readout: Readout,
    /// The host's copies of the readout's tables.
    channel_of_sensor: Vec<u32>,
    times: Vec<[f64; 2]>,
    charges: Vec<[f64; 2]>,
    readouts: u32,
    /// By event and channel.
    hits: BTreeMap<(u32, u32), Words>,
    counts: [u64; COUNTS],
}

impl HitChannels {
    /// No hits yet, in `readouts` readouts of every event.
    pub fn new(readout: Readout, readouts: u32) -> Result<Self, ReadoutError> {
        let fits = (1..=1 << 24).contains(&readouts);
        ReadoutError::require(fits, "readouts", "from 1 to 16,777,216")?;
        Ok(Self {
            channel_of_sensor: readout.channel_of_sensor.to_vec()?,
            times: readout.times.to_vec()?,
            charges: readout.charges.to_vec()?,
            readout,
            readouts,
            hits: BTreeMap::new(),
            counts: [0; COUNTS],
        })
    }

    /// Adds the detected ones of `photons`, as [`Readout::enqueue`] does. `events` holds all theirs.
    pub fn add<R: Real>(
        &mut self,
        photons: &Photons<R>,
        events: RangeInclusive<u32>,
        seed: u64,
    ) -> Result<(), ReadoutError> {
        let (first, last) = events.into_inner();
        let span = u64::from(last.saturating_sub(first)) + 1;
        let pairs = span.saturating_mul(self.readout.channel_count().max(1).into());
        // The device needs a cell for every pair, which pays only if there are more photons.
        let is_dense = pairs <= photons.len() as u64
            && pairs * u64::from(self.readouts) <= MOST_CELLS
            && last < u32::MAX;
        if is_dense {
            self.add_on_device(photons, first, last, seed)?;
        } else {
            match photons.select(Filter::DETECTED).and_then(|detected| detected.to_vec()) {
                Ok(detected) => self.add_on_host(&detected, seed),
                Err(PhotonError::Device(cause)) => return Err(cause.into()),
                Err(other) => unreachable!("only the device can fail a selection: {other}"),
            }
        }
        match self.counts[Count::Unreadable as usize] {
            0 => Ok(()),
            photons => Err(ReadoutError::Unreadable(photons)),
        }
    }

    fn add_on_device<R: Real>(
        &mut self,
        photons: &Photons<R>,
        first: u32,
        last: u32,
        seed: u64,
    ) -> Result<(), ReadoutError> {
        let mut channels =
            self.readout.channels_on(photons.device(), first..last + 1, self.readouts)?;
        self.readout.enqueue(photons.device(), photons.view(), seed, &mut channels)?;
        self.add_counts(&channels.checked_counts()?);
        let keys = (0..).flat_map(|channel| (first..=last).map(move |event| (event, channel)));
        for (key, words) in keys.zip(channels.words.to_vec()?.chunks(self.words_in_a_hit())) {
            self.merge(key, words);
        }
        Ok(())
    }

    /// Runs the kernel on the photons of each event and channel in turn, with only their cells.
    fn add_on_host<R: Real>(&mut self, photons: &[StoredPhoton<R>], seed: u64) {
        /// The words that are filled at a time.
        const ROUND: usize = 1 << 20;
        let key = |(place, stored): (u32, &StoredPhoton<R>)| {
            let photon = stored.restore(0);
            let channel = self.channel_of_sensor.get(photon.sensor() as usize);
            (photon.random.event(), channel.copied().unwrap_or(NONE), place)
        };
        let mut order: Vec<_> = (0..).zip(photons).map(key).collect();
        order.sort_unstable();
        let groups: Vec<_> = order.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)).collect();
        let only_channel = |&channel: &u32| if channel == NONE { NONE } else { 0 };
        let channel_of_sensor: Vec<_> = self.channel_of_sensor.iter().map(only_channel).collect();

        let len = self.words_in_a_hit();
        for groups in groups.chunks(ROUND.div_ceil(len)) {
            let mut filled = vec![0; groups.len() * (len + COUNTS)];
            filled.par_chunks_mut(len + COUNTS).zip(groups).for_each(|(filled, group)| {
                let (words, counts) = filled.split_at_mut(len);
                let kernel = ReadOut {
                    photons: View::new(photons),
                    channel_of_sensor: View::new(&channel_of_sensor),
                    times: View::new(&self.times),
                    charges: View::new(&self.charges),
                    words: ViewMut::new(words),
                    counts: ViewMut::new(counts),
                    layout: self.layout_of(group[0].0),
                    seed,
                    lanes: 1,
                };
                group.iter().for_each(|&(.., place)| kernel.run(place));
            });
            for (filled, group) in filled.chunks(len + COUNTS).zip(groups) {
                self.merge((group[0].0, group[0].1), &filled[..len]);
                self.add_counts(&filled[len..]);
            }
        }
    }

    fn words_in_a_hit(&self) -> usize {
        (WORDS * self.readouts) as usize
    }

    /// That of one channel in this event.
    fn layout_of(&self, event: u32) -> Layout {
        let (readouts, quantum) = (self.readouts, self.readout.quantum);
        Layout { channels: 1, first_event: event, events: 1, readouts, quantum }
    }

    fn add_counts(&mut self, more: &[u64]) {
        self.counts.iter_mut().zip(more).for_each(|(count, more)| *count += more);
    }

    /// Joins cells as the kernel's atomics do.
    fn merge(&mut self, key: (u32, u32), more: &[u64]) {
        const FLAGS: u64 = 0xFFFF;
        if more.iter().all(|&word| word == 0) {
            return;
        }
        let words = self.hits.entry(key).or_insert_with(|| vec![0; more.len()].into());
        let cells = words.as_chunks_mut::<{ WORDS as usize }>().0;
        for ([time, charge, tally], more) in cells.iter_mut().zip(more.chunks(WORDS as usize)) {
            (*time, *charge) = (more[0].max(*time), charge.wrapping_add(more[1]));
            *tally = tally.wrapping_add(more[2] & !FLAGS) | more[2] & FLAGS;
        }
    }

    /// Takes out the hits of the events before `end`, or of all, and shows them to `visit` some at a
    /// time, by event, readout and channel.
    pub fn drain<E>(
        &mut self,
        end: Option<u32>,
        mut visit: impl FnMut(&[ChannelHit]) -> Result<(), E>,
    ) -> Result<(), E> {
        const AT_A_TIME: usize = 1 << 14;
        let later = end.map(|end| self.hits.split_off(&(end, 0))).unwrap_or_default();
        let mut taken = std::mem::replace(&mut self.hits, later).into_iter().peekable();
        let mut rows = Vec::new();
        while let Some(&((event, _), _)) = taken.peek() {
            let own: Vec<_> =
                std::iter::from_fn(|| taken.next_if(|((it, _), _)| *it == event)).collect();
            let layout = self.layout_of(event);
            for readout in 0..self.readouts {
                for &((_, channel), ref words) in &own {
                    let signal = Cells { words: View::new(words), layout }.signal(0, readout);
                    rows.extend(signal.is_hit().then_some(ChannelHit {
                        event,
                        readout,
                        channel,
                        signal,
                    }));
                }
                if rows.len() >= AT_A_TIME {
                    visit(&rows)?;
                    rows.clear();
                }
            }
        }
        visit(&rows)
    }

    /// As [`Signals::unconnected_photons`](crate::Signals::unconnected_photons).
    pub fn unconnected_photons(&self) -> u64 {
        self.counts[Count::Unconnected as usize]
    }

    /// As [`Signals::heavy_photons`](crate::Signals::heavy_photons).
    pub fn heavy_photons(&self) -> u64 {
        self.counts[Count::Heavy as usize]
    }
}

/// A channel that was hit in one readout of one event.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ChannelHit {
    /// The event's number.
    pub event: u32,
    /// Which readout of it.
    pub readout: u32,
    /// The channel's number.
    pub channel: u32,
    /// What it saw.
    pub signal: Signal,
}
