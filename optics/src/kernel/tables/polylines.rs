//! Rising functions that are read in either direction: spectra, delays and lists of angles.

use navray_core::{DeviceCopy, Real, View};

/// Lines through two points or more, along which neither coordinate falls.
///
/// A spectrum goes from the share of redder photons to what they are uniform in: the reciprocal of
/// the wavelength, or else the wavelength negated, so the sign tells which.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub(crate) struct Polylines<'a, R: Real> {
    /// The first and the last point of each line.
    pub ends: View<'a, [u32; 2]>,
    pub points: View<'a, [R; 2]>,
}

impl<R: Real> Polylines<'_, R> {
    /// The second coordinate where the first is `x`; constant beyond the ends.
    #[inline(always)]
    pub fn at(&self, line: u32, x: R) -> R {
        self.follow::<0, 1>(line, x)
    }

    /// The wavelength that a share `u` of a spectrum exceeds.
    #[inline(always)]
    pub fn wavelength(&self, spectrum: u32, u: R) -> R {
        let coordinate = self.at(spectrum, u);
        if coordinate > R::ZERO { coordinate.moderate_recip() } else { -coordinate }
    }

    /// The share of a spectrum that exceeds `wavelength`.
    #[inline(always)]
    pub fn share_beyond(&self, spectrum: u32, wavelength: R) -> R {
        let in_energy = self.points.at(self.ends.at(spectrum)[0])[1] > R::ZERO;
        self.follow::<1, 0>(
            spectrum,
            if in_energy { wavelength.moderate_recip() } else { -wavelength },
        )
    }

    #[inline(always)]
    fn follow<const FROM: usize, const TO: usize>(&self, line: u32, given: R) -> R {
        let [mut low, mut high] = self.ends.at(line);
        while high - low > 1 {
            let middle = (low + high) / 2;
            if self.points.at_or_last(middle)[FROM] <= given { low = middle } else { high = middle }
        }
        let (low, high) = (self.points.at(low), self.points.at(high));
        let fraction = (given - low[FROM]) * (high[FROM] - low[FROM]).moderate_recip();
        if given >= high[FROM] {
            high[TO]
        } else {
            fraction.max(R::ZERO).mul_add(high[TO] - low[TO], low[TO])
        }
    }
}
