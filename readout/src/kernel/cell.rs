//! One channel in one readout, as three words that integer atomics fill in any order.

use navray_core::{DeviceCopy, View, ViewMut};

/// The words of a cell: the time's key, the charge in quanta, and the count above 16 bits of flags.
pub(crate) const WORDS: u32 = 3;
const FLAG_BITS: u32 = 16;

/// What one channel saw in one readout.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Signal {
    /// Of the earliest photoelectron, in ns; infinite if there was none.
    pub time: f64,
    /// The sum over the photoelectrons.
    pub charge: f64,
    /// The number of photoelectrons.
    pub count: u64,
    /// The [bits](navray_optics::Flag::bit) of all their photons' flags.
    pub flags: u32,
}

impl Signal {
    /// A channel that was not hit.
    pub const NONE: Self = Self { time: f64::INFINITY, charge: 0.0, count: 0, flags: 0 };

    /// A measured hit, which counts as one photoelectron.
    pub fn hit(time: f64, charge: f64) -> Self {
        Self { time, charge, count: 1, flags: 0 }
    }

    /// Whether there was a photoelectron.
    #[inline(always)]
    pub fn is_hit(&self) -> bool {
        self.count > 0
    }
}

/// Maps the bits of a time to a key and back. An earlier time has a larger key, whatever its sign,
/// and a cleared word is later than all.
#[inline(always)]
fn flip(bits: u64) -> u64 {
    if bits >> 63 == 0 { bits ^ (u64::MAX >> 1) } else { bits }
}

/// Adds `count` photoelectrons to a cell.
#[inline(always)]
pub(crate) fn add(
    words: ViewMut<'_, u64>,
    cell: u32,
    time: f64,
    quanta: i64,
    count: u32,
    flags: u32,
) {
    let first = WORDS * cell;
    words.fetch_max(first, flip(time.to_bits()));
    words.fetch_add(first + 1, quanta as u64);
    words.fetch_add(first + 2, u64::from(count) << FLAG_BITS);
    words.fetch_or(first + 2, u64::from(flags));
}

/// How cells are laid out: by channel, then by event, then by readout.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
pub(crate) struct Layout {
    pub channels: u32,
    pub first_event: u32,
    pub events: u32,
    pub readouts: u32,
    /// The charge that one step of a cell's sum stands for.
    pub quantum: f64,
}

impl Layout {
    /// A trial is one readout of one event.
    #[inline(always)]
    pub fn trials(&self) -> u32 {
        self.events * self.readouts
    }

    /// `event` counts from the first.
    #[inline(always)]
    pub fn trial(&self, event: u32, readout: u32) -> u32 {
        event * self.readouts + readout
    }

    #[inline(always)]
    pub fn cell(&self, channel: u32, trial: u32) -> u32 {
        channel * self.trials() + trial
    }
}

/// Cells for a kernel to read.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub(crate) struct Cells<'a> {
    pub words: View<'a, u64>,
    pub layout: Layout,
}

impl Cells<'_> {
    #[inline(always)]
    pub fn signal(&self, channel: u32, trial: u32) -> Signal {
        let first = WORDS * self.layout.cell(channel, trial);
        let (key, quanta, tally) =
            (self.words.at(first), self.words.at(first + 1), self.words.at(first + 2));
        Signal {
            time: if key == 0 { f64::INFINITY } else { f64::from_bits(flip(key)) },
            charge: quanta as i64 as f64 * self.layout.quantum,
            count: tally >> FLAG_BITS,
            flags: tally as u32 & ((1 << FLAG_BITS) - 1),
        }
    }
}
