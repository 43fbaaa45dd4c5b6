//! `--shard I/N`: one of several batch jobs that share a run.

use std::ops::Range;
use std::str::FromStr;

/// The Ith of N equal parts of a run. It parses from `I/N`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shard {
    index: u32,
    count: u32,
}

impl Shard {
    /// Its rows, out of `total`. The shards' ranges follow each other, and differ by at most a row.
    pub fn rows(self, total: u64) -> Range<u64> {
        let edge = |index| (u128::from(total) * u128::from(index) / u128::from(self.count)) as u64;
        edge(self.index)..edge(self.index + 1)
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.split_once('/').map(|(index, count)| (index.parse(), count.parse())) {
            Some((Ok(index), Ok(count))) if index < count => Ok(Self { index, count }),
            _ => Err("give I/N, with I from 0 to N - 1"),
        }
    }
}
