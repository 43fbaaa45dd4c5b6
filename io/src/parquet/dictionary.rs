//! Dictionary encoding, as in Parquet's Encodings.md: a page of the distinct values, and then each
//! row's index, in runs or packed into as few bits as the dictionary needs.
//!
//! The crate's encoder is not public, and would be the slowest step of a run.

use std::collections::HashMap;

use crate::column::{Kind, Series};

/// A dictionary with more than one entry for so many rows would save little.
const ROWS_PER_ENTRY: usize = 3;
/// Floats are tried only if a quarter of their first so many repeat the row before.
const SAMPLE_ROWS: usize = 256;
/// A shorter run saves less than its header and the next one cost.
const RUN_BITS: usize = 40;

#[derive(Debug, Default)]
pub struct Dictionary {
    /// Of each row.
    indices: Vec<u16>,
    /// An open hash table of numbers: 0, or 1 more than an entry's index.
    slots: Vec<u16>,
}

/// Appends a text in the plain encoding.
pub fn put_text(page: &mut Vec<u8>, text: &str) {
    page.extend((text.len() as u32).to_le_bytes());
    page.extend_from_slice(text.as_bytes());
}

impl Dictionary {
    /// Puts the distinct values in the empty `page`, and counts them, unless they are too many.
    pub fn build(&mut self, series: &Series, page: &mut Vec<u8>) -> Option<usize> {
        let most = (series.rows() / ROWS_PER_ENTRY).min(u16::MAX.into());
        self.indices.resize(series.rows(), 0);
        let entries = match series.kind {
            Kind::F32 if !has_runs(series.numbers::<4>()) => None,
            Kind::F64 if !has_runs(series.numbers::<8>()) => None,
            Kind::U32 | Kind::I32 | Kind::F32 => self.of_numbers(series.numbers::<4>(), most, page),
            Kind::U64 | Kind::I64 | Kind::F64 => self.of_numbers(series.numbers::<8>(), most, page),
            Kind::Text => self.of_texts(series, most, page),
        };
        if entries.is_none() {
            page.clear();
        }
        entries
    }

    fn of_numbers<const N: usize>(
        &mut self,
        numbers: &[[u8; N]],
        most: usize,
        page: &mut Vec<u8>,
    ) -> Option<usize> {
        let bits = (2 * most).max(2).next_power_of_two().ilog2();
        self.slots.clear();
        self.slots.resize(1 << bits, 0);
        // Numbers that happen to collide must not take quadratic time.
        let mut probes_left = 8 * numbers.len();
        for (number, index) in numbers.iter().zip(&mut self.indices) {
            let mut wide = [0; 8];
            wide[..N].copy_from_slice(number);
            // Fibonacci hashing (Knuth, The Art of Computer Programming, 6.4).
            let hash = u64::from_le_bytes(wide).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            let mut slot = (hash >> (64 - bits)) as usize;
            *index = loop {
                match self.slots[slot].checked_sub(1) {
                    Some(entry) if page.as_chunks().0[usize::from(entry)] == *number => {
                        break entry;
                    }
                    Some(_) => {
                        probes_left = probes_left.checked_sub(1)?;
                        slot = (slot + 1) & ((1 << bits) - 1);
                    }
                    None if page.len() / N == most => return None,
                    None => {
                        page.extend_from_slice(number);
                        self.slots[slot] = (page.len() / N) as u16;
                    }
                }
            };
        }
        Some(page.len() / N)
    }

    fn of_texts(&mut self, series: &Series, most: usize, page: &mut Vec<u8>) -> Option<usize> {
        let mut entries = HashMap::new();
        for (text, index) in series.texts().zip(&mut self.indices) {
            let next = entries.len() as u16;
            *index = *entries.entry(text).or_insert_with(|| {
                put_text(page, text);
                next
            });
            if entries.len() > most {
                return None;
            }
        }
        Some(entries.len())
    }

    /// Appends the indices of the last dictionary, which has so many `entries`.
    pub fn put_indices(&self, entries: usize, page: &mut Vec<u8>) {
        let width = entries.max(2).next_power_of_two().ilog2() as usize;
        page.push(width as u8);
        let (indices, shortest_run) = (&self.indices[..], RUN_BITS.div_ceil(width));
        let (mut done, mut next) = (0, 0);
        while let Some(&index) = indices.get(next) {
            let run = indices[next..].iter().take_while(|&&other| other == index).count();
            if run < shortest_run {
                // Only the last packed indices may be other than a multiple of 8.
                next += 8;
                continue;
            }
            put_packed(page, &indices[done..next], width);
            put_varint(page, run << 1);
            page.extend_from_slice(&index.to_le_bytes()[..width.div_ceil(8)]);
            next += run;
            done = next;
        }
        put_packed(page, &indices[done..], width);
    }
}

fn has_runs<const N: usize>(numbers: &[[u8; N]]) -> bool {
    let sample = &numbers[..numbers.len().min(SAMPLE_ROWS)];
    4 * sample.windows(2).filter(|pair| pair[0] == pair[1]).count() >= sample.len()
}

/// Eight indices take `width` bytes, the first in the lowest bits.
fn put_packed(page: &mut Vec<u8>, indices: &[u16], width: usize) {
    if indices.is_empty() {
        return;
    }
    put_varint(page, indices.len().div_ceil(8) << 1 | 1);
    let (whole, rest) = indices.as_chunks::<8>();
    let last = (!rest.is_empty()).then(|| std::array::from_fn(|i| *rest.get(i).unwrap_or(&0)));
    for eight in whole.iter().chain(&last) {
        let packed = |four: &[u16]| four.iter().rfold(0, |all, &it| all << width | u64::from(it));
        let all = u128::from(packed(&eight[4..])) << (4 * width) | u128::from(packed(&eight[..4]));
        // A copy of fixed length is quicker than one of `width`.
        page.extend_from_slice(&all.to_le_bytes());
        page.truncate(page.len() - 16 + width);
    }
}

fn put_varint(page: &mut Vec<u8>, mut number: usize) {
    while number >= 0x80 {
        page.push(number as u8 | 0x80);
        number >>= 7;
    }
    page.push(number as u8);
}
