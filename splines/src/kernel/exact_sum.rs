//! Sums in wide fixed point, whose bits do not depend on the order of their terms.

use navray_core::{DeviceCopy, Real, ViewMut};

use crate::kernel::statistic::Prediction;

/// A sum has seven digits of 40 bits, each in a word with room for its carries, so that it spans
/// 2^-150 to 2^130. An eighth word counts the terms that were larger, or NaN.
const DIGITS: u32 = 7;
const DIGIT_BITS: u32 = 40;
const LOWEST_POWER: i32 = -150;

/// How many terms a sum can take.
pub const MOST_TERMS: usize = 1 << (64 - DIGIT_BITS);
/// The words of one bin at one vector: the sum of weights, then that of their squares.
pub const WORDS: u32 = 2 * (DIGITS + 1);

/// The histograms being filled.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct Sums<'a> {
    /// As \[bin\]\[word\]\[vector\].
    pub words: ViewMut<'a, u64>,
    /// How many histograms there are.
    pub vectors: u32,
}

impl Sums<'_> {
    #[inline(always)]
    fn place(&self, bin: u32, word: u32, vector: u32) -> u32 {
        (bin * WORDS + word) * self.vectors + vector
    }

    /// Adds to a bin. Neither part may be negative.
    #[inline(always)]
    pub fn add(&self, bin: u32, vector: u32, part: Prediction) {
        self.add_term(self.place(bin, 0, vector), part.sum);
        self.add_term(self.place(bin, DIGITS + 1, vector), part.squares);
    }

    #[inline(always)]
    fn add_term(&self, first: u32, term: f64) {
        const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;
        const DIGIT_MASK: u64 = (1 << DIGIT_BITS) - 1;
        // Where the term's leading 1 falls among the sum's bits.
        let top = (term.to_bits() >> FRACTION_BITS) as i32 - (f64::MAX_EXP - 1) - LOWEST_POWER;
        if top < 0 {
            return;
        }
        let (digit, bit) = (top as u32 / DIGIT_BITS, top as u32 % DIGIT_BITS);
        if digit >= DIGITS {
            self.words.fetch_add(first + DIGITS * self.vectors, 1);
            return;
        }
        let mantissa = term.to_bits() << (63 - FRACTION_BITS) | 1 << 63;
        let rest = mantissa << (bit + 1);
        let parts =
            [mantissa >> (63 - bit), rest >> (64 - DIGIT_BITS), rest << (2 * DIGIT_BITS - 64)];
        for below in 0..3 {
            let part = parts[below as usize] & DIGIT_MASK;
            if part != 0 && digit >= below {
                self.words.fetch_add(first + (digit - below) * self.vectors, part);
            }
        }
    }

    /// A bin's totals. It is left empty for the next step.
    #[inline(always)]
    pub fn take(&self, bin: u32, vector: u32) -> Prediction {
        let mut words = [0; WORDS as usize];
        for word in 0..WORDS {
            words[word as usize] = self.words.at(self.place(bin, word, vector));
        }
        let mut totals = [0.0; 2];
        for word in 0..WORDS {
            let (content, digit) = (words[word as usize], word % (DIGITS + 1));
            if content != 0 {
                self.words.set(self.place(bin, word, vector), 0);
            }
            let total = &mut totals[(word / (DIGITS + 1)) as usize];
            if digit < DIGITS {
                let exponent = LOWEST_POWER + (digit * DIGIT_BITS) as i32 + f64::MAX_EXP - 1;
                *total += content as f64 * f64::from_bits((exponent as u64) << 52);
            } else if content != 0 {
                *total = <f64 as Real>::NAN;
            }
        }
        Prediction { sum: totals[0], squares: totals[1] }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn total(terms: impl IntoIterator<Item = f64>) -> f64 {
        let mut words = [0; WORDS as usize];
        let sums = Sums { words: ViewMut::new(&mut words), vectors: 1 };
        terms.into_iter().for_each(|term| sums.add(0, 0, Prediction { sum: 0.0, squares: term }));
        let total = sums.take(0, 0);
        assert_eq!((total.sum, words), (0.0, [0; WORDS as usize]));
        total.squares
    }

    proptest! {
        #[test]
        fn one_term_comes_back_unchanged(power in -97.0..130.0_f64) {
            prop_assert_eq!(total([power.exp2()]), power.exp2());
        }

        #[test]
        fn order_does_not_matter(powers in prop::collection::vec(-60.0..60.0_f64, 1..50)) {
            let terms = powers.iter().map(|power| power.exp2());
            prop_assert_eq!(total(terms.clone()), total(terms.clone().rev()));
            prop_assert!((total(terms.clone()) / terms.sum::<f64>() - 1.0).abs() < 1e-14);
        }
    }

    #[test]
    fn terms_beyond_the_range_are_never_miscounted() {
        for term in [1e40, f64::INFINITY, f64::NAN, -f64::NAN] {
            assert!(total([1.0, term]).is_nan());
        }
        assert_eq!(total([0.0, 1e-50, f64::MIN_POSITIVE / 2.0]), 0.0);
    }
}
