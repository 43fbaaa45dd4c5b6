//! What chains say about each parameter, and whether they agree.
//!
//! The steps are summed in blocks, so memory does not grow with their number. R-hat and the
//! effective size are those of Gelman and others, Bayesian Data Analysis (third edition), sections
//! 11.4 and 11.5, with each chain split in two.

use super::{ACCEPTANCE, Chains};
use crate::host::error::{AnalysisError, Result};

const MOST_BLOCKS: usize = 1024;
const FEWEST_BLOCKS: usize = 16;
/// Of all chains and parameters, unless that would give a chain too few.
const BLOCKS_IN_ALL: usize = 1 << 22;

/// One parameter's posterior.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Marginal {
    /// Over all chains.
    pub mean: f64,
    /// The standard deviation.
    pub deviation: f64,
    /// It falls to 1 as the chains come to agree. It is NaN if there are under eight steps, or if
    /// the parameter never moved.
    pub r_hat: f64,
    /// How many independent draws would give the mean as well as all the chains do; or NaN likewise.
    pub effective_size: f64,
    /// Steps at even intervals from all the chains, in rising order.
    pub draws: Vec<f64>,
}

impl Marginal {
    /// The value that this share of the draws is below.
    pub fn quantile(&self, share: f64) -> f64 {
        let place = (share * self.draws.len() as f64) as usize;
        self.draws.get(place).or(self.draws.last()).copied().unwrap_or(f64::NAN)
    }
}

/// Welford's running mean and sum of squared deviations, and the latest value.
#[derive(Clone, Copy, Default)]
struct Block {
    mean: f64,
    spread: f64,
    latest: f64,
}

/// Collects the steps of [`Chains`] after their burn-in.
pub struct Posterior {
    chains: usize,
    parameters: usize,
    /// Those before the first block, and in each.
    skipped: usize,
    length: usize,
    /// As \[block\]\[chain\]\[parameter\].
    blocks: Vec<Block>,
    steps: usize,
    acceptance: f64,
}

impl Posterior {
    /// For so many `steps` of each chain. Up to 0.2% more than `burn_in` are left out, so that the
    /// rest make equal blocks; more for thousands of parameters and chains.
    pub fn new(chains: &Chains, steps: u32, burn_in: u32) -> Result<Self> {
        AnalysisError::check_range("the number of steps", steps.into(), [1.0, u32::MAX.into()])?;
        AnalysisError::check_range("the burn-in", burn_in.into(), [0.0, (steps - 1).into()])?;
        let (chains, parameters) = (chains.walkers.len(), chains.parameters);
        let most = (BLOCKS_IN_ALL / (chains * parameters)).clamp(FEWEST_BLOCKS, MOST_BLOCKS);
        let kept = (steps - burn_in) as usize;
        let length = kept.div_ceil(most);
        let blocks = vec![Block::default(); kept / length * chains * parameters];
        let skipped = burn_in as usize + kept % length;
        Ok(Self { chains, parameters, skipped, length, blocks, steps: 0, acceptance: 0.0 })
    }

    /// Adds the [rows](Chains::rows) of the next step.
    pub fn add(&mut self, rows: &[f64]) {
        self.steps += 1;
        let Some(kept) = (self.steps - 1).checked_sub(self.skipped) else { return };
        let share = 1.0 / (kept % self.length + 1) as f64;
        let blocks = self.blocks.chunks_mut(self.parameters).skip(kept / self.length * self.chains);
        for (row, blocks) in rows.chunks(rows.len() / self.chains).zip(blocks) {
            self.acceptance += row[self.parameters + ACCEPTANCE];
            for (block, &value) in blocks.iter_mut().zip(row) {
                let change = value - block.mean;
                block.mean += change * share;
                block.spread += change * (value - block.mean);
                block.latest = value;
            }
        }
    }

    /// The mean probability of accepting a proposal.
    pub fn acceptance(&self) -> f64 {
        self.acceptance / (self.chains * self.steps.saturating_sub(self.skipped)) as f64
    }

    /// That of the parameter at this place, once every step has been added.
    pub fn marginal(&self, place: usize) -> Marginal {
        let of_chain = |chain: usize| -> Vec<Block> {
            let first = chain * self.parameters + place;
            self.blocks[first..].iter().step_by(self.chains * self.parameters).copied().collect()
        };
        let chains: Vec<_> = (0..self.chains).map(of_chain).collect();
        let all = chains.concat();
        let (mean, variance) = self.moments(&all);
        let mut draws: Vec<_> = all.iter().map(|block| block.latest).collect();
        draws.sort_by(f64::total_cmp);

        let (half, mut diagnostics) = (chains[0].len() / 2, [f64::NAN; 2]);
        if half >= 4 && variance > 0.0 {
            let halves: Vec<_> = chains.iter().flat_map(|own| own.rchunks_exact(half)).collect();
            diagnostics = self.diagnose(&halves);
        }
        let [r_hat, effective_size] = diagnostics;
        Marginal { mean, deviation: variance.sqrt(), r_hat, effective_size, draws }
    }

    /// The mean and the variance of the steps of these blocks.
    fn moments(&self, blocks: &[Block]) -> (f64, f64) {
        let (mean, between) = mean_and_spread(blocks.iter().map(|block| block.mean));
        let within: f64 = blocks.iter().map(|block| block.spread).sum();
        (mean, (within + between * self.length as f64) / (blocks.len() * self.length - 1) as f64)
    }

    fn diagnose(&self, halves: &[&[Block]]) -> [f64; 2] {
        let (count, blocks) = (halves.len() as f64, halves[0].len());
        let moments: Vec<_> = halves.iter().map(|own| self.moments(own)).collect();
        let within = moments.iter().map(|own| own.1).sum::<f64>() / count;
        let between = mean_and_spread(moments.iter().map(|own| own.0)).1 / (count - 1.0);
        let variance = within * (1.0 - 1.0 / (blocks * self.length) as f64) + between;

        // The blocks' means are chains too, with the same mean. Their autocorrelation is summed
        // while pairs of its terms are positive, as Geyer proposed.
        let spreads = halves.iter().map(|own| mean_and_spread(own.iter().map(|it| it.mean)).1);
        let of_blocks = spreads.sum::<f64>() / (count * blocks as f64) + between;
        let correlation = |lag: usize| {
            let pairs = halves.iter().flat_map(|own| own.iter().zip(&own[lag..]));
            let squares: f64 = pairs.map(|(a, b)| (a.mean - b.mean) * (a.mean - b.mean)).sum();
            1.0 - squares / (2.0 * of_blocks * count * (blocks - lag) as f64)
        };
        let pairs = (0..blocks / 2).map(|pair| correlation(2 * pair) + correlation(2 * pair + 1));
        let time = 2.0 * pairs.take_while(|&pair| pair > 0.0).sum::<f64>() - 1.0;
        let size = count * blocks as f64 * variance / (of_blocks * time.max(0.0));
        [(variance / within).sqrt(), size.min(count * (blocks * self.length) as f64)]
    }
}

/// With the sum of the squared deviations.
fn mean_and_spread(values: impl ExactSizeIterator<Item = f64> + Clone) -> (f64, f64) {
    // From the first value, so that equal values have no spread at all.
    let (count, first) = (values.len() as f64, values.clone().next().unwrap_or_default());
    let mean = first + values.clone().map(|value| value - first).sum::<f64>() / count;
    (mean, values.map(|value| (value - mean) * (value - mean)).sum())
}
