//! Counter-based random numbers.

use navray_derive::Record;

use crate::kernel::real::{Precision, Real};

/// A stream of random numbers that depends only on a seed, an event and an item, so results do
/// not change with the device, the thread count or the batching.
///
/// The generator is Philox4x32-10 (Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as
/// easy as 1, 2, 3", SC11). Each method uses one block of four words; a stream has 2^32 blocks.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Record)]
pub struct Random {
    key: [u32; 2],
    /// The block number, the event, and the item's two halves.
    counter: [u32; 4],
}

impl Random {
    /// The stream of one item (a track, a photon) of one event.
    #[inline(always)]
    pub fn new(seed: u64, event: u32, item: u64) -> Self {
        Self {
            key: [seed as u32, (seed >> 32) as u32],
            counter: [0, event, item as u32, (item >> 32) as u32],
        }
    }

    /// The same stream, where it has given `blocks` blocks since its start.
    #[inline(always)]
    pub fn at_block(mut self, blocks: u32) -> Self {
        self.counter[0] = blocks;
        self
    }

    /// The blocks given so far, which is all that a paused stream need keep.
    #[inline(always)]
    pub fn blocks(&self) -> u32 {
        self.counter[0]
    }

    /// The event that this stream belongs to.
    #[inline(always)]
    pub fn event(&self) -> u32 {
        self.counter[1]
    }

    /// The item that this stream belongs to.
    #[inline(always)]
    pub fn item(&self) -> u64 {
        u64::from(self.counter[3]) << 32 | u64::from(self.counter[2])
    }

    /// The next four random words.
    #[inline(always)]
    pub fn words(&mut self) -> [u32; 4] {
        let block = philox(self.counter, self.key);
        self.counter[0] = self.counter[0].wrapping_add(1);
        block
    }

    /// Two independent numbers, uniform between 0 and 1 and equal to neither. Those of `f32` are
    /// those of `f64` with fewer digits.
    #[inline(always)]
    pub fn uniform_pair<R: Real>(&mut self) -> [R; 2] {
        let [a, b, c, d] = self.words();
        [open_unit(a, b), open_unit(c, d)]
    }

    /// Four such numbers for the price of two. They have only 32 random bits in `f64`.
    #[inline(always)]
    pub fn uniform_four<R: Real>(&mut self) -> [R; 4] {
        let [a, b, c, d] = self.words();
        [open_unit(a, 0), open_unit(b, 0), open_unit(c, 0), open_unit(d, 0)]
    }

    /// Two independent standard normal numbers, by the Box-Muller transform.
    #[inline(always)]
    pub fn normal_pair<R: Real>(&mut self) -> [R; 2] {
        let [size, turns] = self.uniform_pair::<R>();
        let radius = (-R::TWO * size.ln()).sqrt();
        let (sin, cos) = (R::TWO * R::PI * turns).sin_cos();
        [radius * cos, radius * sin]
    }
}

/// The middle of one of 2^23 or 2^52 equal cells of the unit interval.
#[inline(always)]
fn open_unit<R: Real>(high: u32, low: u32) -> R {
    match R::PRECISION {
        Precision::Single => (R::of_i32((high >> 9) as i32) + R::HALF) * R::power_of_two(-23),
        Precision::Double => {
            let cell = (u64::from(high) << 32 | u64::from(low)) >> 12;
            (R::of(cell as f64) + R::HALF) * R::power_of_two(-52)
        }
    }
}

#[inline(always)]
fn philox(mut block: [u32; 4], mut key: [u32; 2]) -> [u32; 4] {
    for _ in 0..10 {
        let first = u64::from(block[0]) * 0xD251_1F53;
        let second = u64::from(block[2]) * 0xCD9E_8D57;
        block = [
            (second >> 32) as u32 ^ block[1] ^ key[0],
            second as u32,
            (first >> 32) as u32 ^ block[3] ^ key[1],
            first as u32,
        ];
        key = [key[0].wrapping_add(0x9E37_79B9), key[1].wrapping_add(0xBB67_AE85)];
    }
    block
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The known-answer vectors published with Random123.
    #[test]
    fn philox_gives_the_published_answers() {
        assert_eq!(philox([0; 4], [0; 2]), [0x6627_e8d5, 0xe169_c58d, 0xbc57_ac4c, 0x9b00_dbd8]);
        assert_eq!(philox([!0; 4], [!0; 2]), [0x408f_276d, 0x41c8_3b0e, 0xa20b_c7c6, 0x6d54_51fd]);
        assert_eq!(
            philox(
                [0x243f_6a88, 0x85a3_08d3, 0x1319_8a2e, 0x0370_7344],
                [0xa409_3822, 0x299f_31d0]
            ),
            [0xd16c_fe09, 0x94fd_cceb, 0x5001_e420, 0x2412_6ea1]
        );
    }

    #[test]
    fn uniform_numbers_are_never_zero_or_one() {
        assert!(open_unit::<f32>(0, 0) > 0.0 && open_unit::<f32>(!0, !0) < 1.0);
        assert!(open_unit::<f64>(0, 0) > 0.0 && open_unit::<f64>(!0, !0) < 1.0);
    }

    #[test]
    fn normal_numbers_have_gaussian_moments() {
        let count = 100_000;
        let pairs: Vec<[f64; 2]> = (0..count).map(|i| Random::new(7, 0, i).normal_pair()).collect();
        let mean = |f: fn(&[f64; 2]) -> f64| pairs.iter().map(f).sum::<f64>() / count as f64;
        // Four standard errors; x, xy, x^2 and x^4 have variances 1, 1, 2 and 96.
        let limit = |variance: f64| 4.0 * (variance / count as f64).sqrt();
        assert!(mean(|[x, _]| *x).abs() < limit(1.0));
        assert!(mean(|[x, y]| x * y).abs() < limit(1.0));
        assert!((mean(|[_, y]| y * y) - 1.0).abs() < limit(2.0));
        assert!((mean(|[x, _]| x.powi(4)) - 3.0).abs() < limit(96.0));
    }
}
