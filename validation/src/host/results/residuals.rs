//! A histogram of distances.

const BINS_PER_DECADE: usize = 4;
/// The decades run from 1e-14 mm to 100 mm.
const FIRST_DECADE: i32 = -14;
const BINS: usize = 16 * BINS_PER_DECADE;

/// Distances in mm, in logarithmic bins. The first and the last bin also hold what lies beyond.
#[derive(Clone, Debug, PartialEq)]
pub struct Residuals {
    counts: [u64; BINS],
    largest: f64,
}

impl Default for Residuals {
    fn default() -> Self {
        Self { counts: [0; BINS], largest: 0.0 }
    }
}

impl Residuals {
    /// Counts one distance.
    pub fn add(&mut self, distance: f64) {
        let bin = (distance.log10() - f64::from(FIRST_DECADE)) * BINS_PER_DECADE as f64;
        self.counts[(bin as usize).min(BINS - 1)] += 1;
        self.largest = self.largest.max(distance);
    }

    /// Counts all of another histogram's distances.
    pub fn merge(&mut self, other: &Self) {
        self.counts.iter_mut().zip(other.counts).for_each(|(count, more)| *count += more);
        self.largest = self.largest.max(other.largest);
    }

    /// Each bin's two edges and its count, from the smallest distances up.
    pub fn bins(&self) -> impl Iterator<Item = ([f64; 2], u64)> + Clone {
        let edge =
            |bin: usize| 10_f64.powf(f64::from(FIRST_DECADE) + bin as f64 / BINS_PER_DECADE as f64);
        self.counts.iter().enumerate().map(move |(bin, &count)| ([edge(bin), edge(bin + 1)], count))
    }

    /// The largest distance; zero if there are none.
    pub fn largest(&self) -> f64 {
        self.largest
    }

    /// A distance that at least this fraction of them do not exceed, to within a bin.
    pub fn quantile(&self, fraction: f64) -> f64 {
        let (wanted, mut seen) = (fraction * self.counts.iter().sum::<u64>() as f64, 0);
        let bin = self.bins().take(BINS - 1).find(|&(_, count)| {
            seen += count;
            seen as f64 >= wanted
        });
        bin.map_or(self.largest, |([_, high], _)| high.min(self.largest))
    }
}
