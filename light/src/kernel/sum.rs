//! Sums in 128-bit fixed point, which no order of threads changes.

use navray_core::ViewMut;

/// What 1 is in a sum. Most additions then leave the high word alone.
const UNIT: f64 = (1u64 << 48) as f64;
const WORD: f64 = 2.0 * (1u64 << 63) as f64;
/// A larger term counts as this, so that a million of them fit.
const LARGEST: f64 = (1u64 << 58) as f64;

/// Adds to the sum whose low word is at `place`, with its high word after it.
#[inline(always)]
pub(crate) fn add(words: ViewMut<'_, u64>, place: u32, value: f64) {
    let size = if value < 0.0 { -value } else { value };
    let scaled = (if size > LARGEST { LARGEST } else { size }) * (UNIT / WORD);
    let mut high = scaled as u64;
    let mut low = ((scaled - high as f64) * WORD) as u64;
    if value < 0.0 {
        (low, high) = (low.wrapping_neg(), (!high).wrapping_add(u64::from(low == 0)));
    }
    if low != 0 {
        high = high.wrapping_add(u64::from(words.fetch_add(place, low).overflowing_add(low).1));
    }
    if high != 0 {
        words.fetch_add(place + 1, high);
    }
}

/// The whole number in a sum's two words.
pub(crate) fn whole([low, high]: [u64; 2]) -> i128 {
    (u128::from(high) << 64 | u128::from(low)).cast_signed()
}

/// The value of such a number.
pub(crate) fn value(whole: i128) -> f64 {
    whole as f64 / UNIT
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sum_is_exact_in_any_order_through_carries_and_signs() {
        let terms = [65_535.5, 0.75, -1e12, 3e-9, -65_536.0, 1e12, -3e-9, -0.5];
        for first in 0..terms.len() {
            let mut words = [0; 2];
            let view = ViewMut::new(&mut words);
            terms.iter().cycle().skip(first).take(terms.len()).for_each(|&term| add(view, 0, term));
            assert_eq!(value(whole(words)), -0.25);
        }
    }
}
