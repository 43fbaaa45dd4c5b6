//! Equal bins of the time of detection.

use navray_core::DeviceCopy;

/// Equal bins of time, in ns; each holds its start and not its end. It parses from `T0:T1:N`.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
pub struct TimeBins {
    start: f64,
    end: f64,
    count: u32,
}

impl TimeBins {
    /// No bins, so that all light is outside them.
    pub(crate) const NONE: Self = Self { start: 0.0, end: 1.0, count: 0 };
    const MOST: u32 = 1 << 16;

    /// `None` unless the times rise, and there are from 1 to 65,536 bins.
    pub fn new(start: f64, end: f64, count: u32) -> Option<Self> {
        let is_sound =
            start < end && (end - start).is_finite() && (1..=Self::MOST).contains(&count);
        is_sound.then_some(Self { start, end, count })
    }

    /// How many there are.
    #[inline(always)]
    pub fn count(&self) -> u32 {
        self.count
    }

    /// The start and the end of a bin.
    pub fn edges(&self, bin: u32) -> [f64; 2] {
        let edge = |k| self.start + (self.end - self.start) * f64::from(k) / f64::from(self.count);
        [edge(bin), edge(bin + 1)]
    }

    /// The bin of a time, or their count if it is in none.
    #[inline(always)]
    pub fn of(&self, time: f64) -> u32 {
        let place = (time - self.start) * f64::from(self.count) / (self.end - self.start);
        if place >= 0.0 { (place as u32).min(self.count) } else { self.count }
    }
}

impl core::str::FromStr for TimeBins {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse = || {
            let (start, (end, count)) =
                text.split_once(':').and_then(|(a, b)| Some((a, b.split_once(':')?)))?;
            Self::new(
                start.trim().parse().ok()?,
                end.trim().parse().ok()?,
                count.trim().parse().ok()?,
            )
        };
        parse().ok_or("give T0:T1:N, with rising times in ns and from 1 to 65536 bins")
    }
}
