//! The flags of a photon in order.

use core::fmt;
use core::str::FromStr;

use navray_core::Record;

use super::flag::Flag;

/// One row of Opticks's `seq` file: a photon's first 32 flags, then the low four bits of the
/// boundary at each. A flag is a nibble, its number + 1, so [`Flag::Missed`] is left out.
///
/// ```
/// # use navray_optics::History;
/// let history: History = "TO BT BT SA".parse()?;
/// assert_eq!(history.0, [0x8cc3, 0, 0, 0]);
/// assert_eq!(history.to_string(), "TO BT BT SA");
/// # Ok::<(), navray_optics::BadHistory>(())
/// ```
#[repr(transparent)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Record)]
pub struct History(pub [u64; 4]);

impl History {
    /// The most flags that it holds.
    pub(crate) const CAPACITY: u32 = 32;

    /// Notes `flag` as the photon's point number `point`, unless that is past the capacity.
    #[inline(always)]
    pub fn note(&mut self, point: u32, flag: Flag, boundary: u32) {
        let shift = 4 * (point & 15);
        let flag = u64::from((flag as u32 + 1) & 15) << shift;
        let boundary = u64::from(boundary & 15) << shift;
        for half in 0..2 {
            if point >> 4 == half as u32 {
                self.0[half] |= flag;
                self.0[2 + half] |= boundary;
            }
        }
    }

    /// The flags, birth first.
    pub fn flags(self) -> impl Iterator<Item = Flag> {
        let nibbles = u128::from(self.0[1]) << 64 | u128::from(self.0[0]);
        (0..Self::CAPACITY)
            .map(move |point| (nibbles >> (4 * point)) as u32 & 15)
            .take_while(|&nibble| nibble != 0)
            .map(|nibble| Flag::from_number(nibble - 1))
    }
}

impl fmt::Display for History {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.flags().enumerate().try_for_each(|(point, flag)| {
            write!(out, "{}{}", if point == 0 { "" } else { " " }, flag.name())
        })
    }
}

/// Text that is no [`History`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BadHistory {
    /// The word at fault, counted from 1.
    pub word: u32,
}

impl fmt::Display for BadHistory {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "word {}: a history is up to {} of", self.word, History::CAPACITY)?;
        let mut held = Flag::ALL.iter().filter(|&&flag| flag != Flag::Missed);
        held.try_for_each(|flag| write!(out, " {flag}"))
    }
}

impl core::error::Error for BadHistory {}

impl FromStr for History {
    type Err = BadHistory;

    fn from_str(text: &str) -> Result<Self, BadHistory> {
        let mut history = Self::default();
        for (point, word) in (0..).zip(text.split_whitespace()) {
            let flag = Flag::named(word)
                .filter(|&flag| flag != Flag::Missed && point < Self::CAPACITY)
                .ok_or(BadHistory { word: point + 1 })?;
            history.note(point, flag, 0);
        }
        Ok(history)
    }
}
