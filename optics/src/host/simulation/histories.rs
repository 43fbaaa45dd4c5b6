//! Counts histories, and compares two runs by them.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use navray_core::bytemuck;
use navray_io::files::{Content, FileError};
use navray_io::npy::Reader;
use statrs::distribution::{ChiSquared, ContinuousCDF};

use crate::kernel::photon::history::History;

/// The photons that the smaller run must expect in a group for chi-squared to hold.
const LEAST_EXPECTED: f64 = 15.0;

/// How many photons had each sequence of flags, whatever their boundaries.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct HistoryCounts(HashMap<History, u64>);

impl Extend<History> for HistoryCounts {
    fn extend<I: IntoIterator<Item = History>>(&mut self, histories: I) {
        for history in histories {
            *self.0.entry(history.without_boundaries()).or_default() += 1;
        }
    }
}

/// A test of whether two runs draw their histories from one distribution.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Comparison {
    /// The groups of histories, with the worst first.
    pub groups: Vec<HistoryGroup>,
    /// The sum of their terms.
    pub chi_squared: f64,
    /// One less than there are groups.
    pub degrees_of_freedom: usize,
    /// How often runs of one distribution differ this much or more.
    pub p_value: f64,
}

/// One history, or the rare ones together.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct HistoryGroup {
    /// Such as `TO BT SD`, `rare, ending in AB`, or `rare` for those that are rare even so.
    pub name: String,
    /// Its photons in each run.
    pub counts: [u64; 2],
    /// Its term of chi-squared.
    pub chi_squared: f64,
}

impl HistoryCounts {
    /// Counts the histories of an npy file of shape `(N, 2, 2)`.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let path = path.as_ref();
        Content::expect(&[Content::Histories], path, || Self::count_in(path))
    }

    fn count_in(path: &Path) -> Result<Self, FileError> {
        let mut reader = Reader::open(path)?;
        let mut left = reader.rows_of_shape(&[2, 2]).map_err(|mut error| {
            error.cause += ", as in a `seq` file of histories";
            error
        })?;
        if reader.dtype() != "u8" {
            let cause = format!("found {}; histories are u8 (uint64)", reader.dtype());
            return Err(FileError::at(path, "dtype", cause));
        }
        let (mut counts, mut rows) = (Self::default(), vec![History::default(); 1 << 14]);
        while left > 0 {
            rows.truncate(left);
            reader.read_into::<u64>(bytemuck::cast_slice_mut(&mut rows))?;
            counts.extend(rows.iter().copied());
            left -= rows.len();
        }
        Ok(counts)
    }

    /// The number of photons.
    pub fn photons(&self) -> u64 {
        self.0.values().sum()
    }

    /// How many had these flags.
    pub fn of(&self, history: History) -> u64 {
        self.0.get(&history.without_boundaries()).copied().unwrap_or(0)
    }

    /// Each history with its count, the commonest first.
    pub fn commonest(&self) -> Vec<(History, u64)> {
        let mut all: Vec<_> = self.0.iter().map(|(&history, &count)| (history, count)).collect();
        all.sort_unstable_by_key(|&(history, count)| (Reverse(count), history));
        all
    }

    /// Pearson's test of homogeneity, for independent runs of any two sizes. It is `None` if they
    /// have too few photons to fill even one group.
    pub fn compare(&self, other: &Self) -> Option<Comparison> {
        let [first, second] = [self, other].map(|run| run.photons() as f64);
        let share = first.min(second) / (first + second);
        let is_enough = |[a, b]: [u64; 2]| (a + b) as f64 * share >= LEAST_EXPECTED;

        let histories = self.0.keys().chain(other.0.keys().filter(|&it| !self.0.contains_key(it)));
        let by_history = add_up(histories.map(|&history| {
            let counts = [self.of(history), other.of(history)];
            let name = match history.flags().last() {
                Some(_) if is_enough(counts) => history.to_string(),
                Some(last) => format!("rare, ending in {last}"),
                None => "no flags".into(),
            };
            (name, counts)
        }));
        let rename =
            |(name, counts)| (if is_enough(counts) { name } else { "rare".into() }, counts);
        let mut groups: Vec<_> = (add_up(by_history.into_iter().map(rename)).into_iter())
            .filter(|&(_, counts)| is_enough(counts))
            .map(|(name, counts)| {
                let [a, b] = counts.map(|count| count as f64);
                let chi_squared = (a * second - b * first).powi(2) / (first * second * (a + b));
                HistoryGroup { name, counts, chi_squared }
            })
            .collect();
        groups.sort_by(|a, b| b.chi_squared.total_cmp(&a.chi_squared));

        let degrees_of_freedom = groups.len().checked_sub(1)?;
        let chi_squared = groups.iter().map(|group| group.chi_squared).sum();
        let p_value = ChiSquared::new(degrees_of_freedom.max(1) as f64).ok()?.sf(chi_squared);
        Some(Comparison { groups, chi_squared, degrees_of_freedom, p_value })
    }
}

fn add_up(groups: impl Iterator<Item = (String, [u64; 2])>) -> BTreeMap<String, [u64; 2]> {
    let mut sums = BTreeMap::new();
    for (name, [a, b]) in groups {
        let sum: &mut [u64; 2] = sums.entry(name).or_default();
        *sum = [sum[0] + a, sum[1] + b];
    }
    sums
}

impl History {
    /// The same flags with no boundaries, by which histories are counted.
    pub(crate) fn without_boundaries(self) -> Self {
        Self([self.0[0], self.0[1], 0, 0])
    }
}
