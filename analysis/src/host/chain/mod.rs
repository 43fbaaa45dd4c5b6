//! Markov chains with MaCh3's proposals, many to a batch.

mod checkpoint;
mod posterior;

use std::time::Instant;

use navray_core::{Random, Real};
use navray_splines::Role;
use rayon::prelude::*;

pub use self::checkpoint::Checkpoint;
pub use self::posterior::{Marginal, Posterior};
use crate::host::analysis::Analysis;
use crate::host::error::{AnalysisError, Result};
use crate::host::parameters::Parameters;

const MOST_CHAINS: u32 = 4096;
/// How often a start is thrown before it is left at the central values.
const THROWS: u32 = 64;
/// The least arithmetic that is worth another thread.
const PARALLEL_WORK: usize = 1 << 17;

/// The places in a row after the parameters. The handlers' -ln L follow, and the prior's ends it.
const NLL: usize = 0;
const ACCEPTANCE: usize = 1;
const TIME: usize = 2;
const HANDLERS: usize = 3;

/// How chains begin.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ChainOptions {
    /// How many there are. A chain's steps depend only on the seed and its own number.
    pub chains: u32,
    /// Of all random numbers.
    pub seed: u64,
    /// Each starts from a throw of the covariance about the central values, times this.
    pub spread: f64,
}

impl Default for ChainOptions {
    fn default() -> Self {
        Self { chains: 4, seed: 0, spread: 1.0 }
    }
}

/// What a chain needs for its next step.
#[derive(Clone, Default)]
struct Walker {
    /// The move of each parameter, whether each flips, and the number that decides acceptance.
    moves: Vec<f64>,
    flips: Vec<bool>,
    chance: f64,
    proposal: Vec<f64>,
    /// That of the proposal, unless it is out of bounds.
    prior: Option<f64>,
    pulls: Vec<f64>,
}

impl Walker {
    fn draw(&mut self, parameters: &Parameters, mut random: Random) {
        let mut spare = None;
        let mut normal = || {
            spare.take().unwrap_or_else(|| {
                let [first, second] = random.normal_pair();
                spare = Some(second);
                first
            })
        };
        self.moves.clear();
        self.moves
            .extend(parameters.all.iter().map(|own| if own.is_fixed { 0.0 } else { normal() }));
        parameters.throws.correlate(&mut self.moves);
        self.flips.clear();
        let flips = |own: &crate::Parameter| own.flip.is_some() && random.words()[0] & 1 == 1;
        self.flips.extend(parameters.all.iter().map(flips));
        self.chance = random.uniform_pair()[0];
    }

    /// Returns whether the proposal is within the bounds. A start has a `spread`, and does not flip.
    fn propose(&mut self, parameters: &Parameters, from: &[f64], spread: Option<f64>) -> bool {
        self.proposal.clear();
        for (place, own) in parameters.all.iter().enumerate() {
            let value =
                own.wrapped(from[place] + self.moves[place] * spread.unwrap_or(own.step_scale));
            self.proposal.push(match own.flip {
                _ if own.is_fixed => from[place],
                Some(point) if self.flips[place] && spread.is_none() => 2.0 * point - value,
                _ => value,
            });
        }
        parameters.penalty(&self.proposal).is_none()
    }
}

/// Metropolis chains over an [`Analysis`], which every call must be given again.
///
/// After each step, each chain has a row with the [`columns`](Self::columns) of MaCh3's tree. They
/// have the same bits on every device, but for the time.
pub struct Chains {
    options: ChainOptions,
    parameters: usize,
    columns: Vec<String>,
    rows: Vec<f64>,
    walkers: Vec<Walker>,
    steps: u32,
    /// A checksum of all that decides the steps.
    signature: u32,
}

impl Chains {
    /// Throws the starts. Fails if the fit's file asks for another kind of chain.
    pub fn start(analysis: &mut Analysis, options: ChainOptions) -> Result<Self> {
        analysis.fit.check_chains()?;
        let count = options.chains;
        AnalysisError::check_range(
            "the number of chains",
            count.into(),
            [1.0, MOST_CHAINS.into()],
        )?;
        AnalysisError::check_range("the spread of the starts", options.spread, [0.0, 100.0])?;
        if analysis.free().is_empty() {
            return Err(AnalysisError::AllFixed);
        }
        let (columns, central) = (columns(analysis)?, analysis.central());
        let mut chains = Self {
            options,
            parameters: central.len(),
            rows: vec![0.0; count as usize * columns.len()],
            columns,
            walkers: vec![Walker::default(); count as usize],
            steps: 0,
            signature: 0,
        };
        for (chain, walker) in (0..).zip(&mut chains.walkers) {
            walker.proposal.clone_from(&central);
            // Each parameter is thrown until it is within its bounds, since many may be near theirs.
            let (mut start, mut is_set) = (central.clone(), vec![false; central.len()]);
            for throw in 0..THROWS {
                let stream = u64::from(throw + 1) << 32 | chain;
                walker.draw(&analysis.parameters, Random::new(options.seed, 0, stream));
                let is_inside =
                    walker.propose(&analysis.parameters, &central, Some(options.spread));
                for (place, own) in analysis.parameters().iter().enumerate() {
                    if is_inside || !is_set[place] && own.allows(walker.proposal[place]) {
                        (start[place], is_set[place]) = (walker.proposal[place], true);
                    }
                }
                if is_inside {
                    break;
                }
            }
            (walker.proposal, walker.prior) = (start, Some(0.0));
        }
        let parts = chains.evaluate(analysis, 0)?;
        for (chain, parts) in parts.chunks(analysis.handlers()).enumerate() {
            if !chains.accept(chain, parts).is_finite() {
                return Err(analysis.not_finite(&chains.walkers[chain].proposal));
            }
        }
        chains.signature = chains.sign(analysis);
        Ok(chains)
    }

    /// The likelihood at the starts stands for the events, the data and the prior.
    fn sign(&self, analysis: &Analysis) -> u32 {
        let mut hasher = crc32fast::Hasher::new();
        let rules = analysis.parameters().iter().flat_map(|own| {
            let others = [own.step_scale, own.flip.unwrap_or(f64::MAX)];
            [own.bounds, own.circle.unwrap_or_default(), others].concat()
        });
        let moves = self.walkers.iter().flat_map(|own| &own.moves);
        for number in self.rows.iter().chain(moves).copied().chain(rules) {
            hasher.update(&number.to_le_bytes());
        }
        hasher.finalize()
    }

    /// The names of a row's numbers. The parameters come first, in their order.
    pub fn columns(&self) -> &[String] {
        &self.columns
    }

    /// The row of each chain.
    pub fn rows(&self) -> &[f64] {
        &self.rows
    }

    /// How many steps each has taken.
    pub fn steps(&self) -> u32 {
        self.steps
    }

    /// Each handler's -ln L at each proposal that has a prior. While the device works on the last
    /// pass, the host computes those priors and draws the moves of step `next`.
    fn evaluate(&mut self, analysis: &mut Analysis, next: u32) -> Result<Vec<f64>> {
        let inside = self.walkers.iter().filter(|own| own.prior.is_some());
        let vectors: Vec<_> = inside.flat_map(|own| &own.proposal).copied().collect();
        let (Analysis { engine, parameters, .. }, mut parts) = (analysis, Vec::new());
        for (number, pass) in vectors.chunks(engine.width * self.parameters).enumerate() {
            if number > 0 {
                engine.finish(&mut parts)?;
            }
            engine.begin(pass, false)?;
        }
        self.prepare(parameters, next);
        if !vectors.is_empty() {
            engine.finish(&mut parts)?;
        }
        Ok(parts)
    }

    fn prepare(&mut self, parameters: &Parameters, step: u32) {
        let seed = self.options.seed;
        let prepare = |(chain, own): (usize, &mut Walker)| {
            own.prior = own.prior.map(|_| parameters.prior(&own.proposal, &mut own.pulls));
            own.draw(parameters, Random::new(seed, step, chain as u64));
        };
        match PARALLEL_WORK.div_ceil(self.parameters * self.parameters) {
            least if 2 * least > self.walkers.len() => {
                self.walkers.iter_mut().enumerate().for_each(prepare)
            }
            least => self.walkers.par_iter_mut().enumerate().with_min_len(least).for_each(prepare),
        }
    }

    /// Moves a chain to its proposal, and returns -ln L there.
    fn accept(&mut self, chain: usize, parts: &[f64]) -> f64 {
        let (walker, width) = (&self.walkers[chain], self.columns.len());
        let (values, rest) = self.rows[chain * width..][..width].split_at_mut(self.parameters);
        let prior = walker.prior.unwrap_or_default();
        values.copy_from_slice(&walker.proposal);
        rest[HANDLERS..][..parts.len()].copy_from_slice(parts);
        (rest[HANDLERS + parts.len()], rest[NLL]) = (prior, prior + parts.iter().sum::<f64>());
        rest[NLL]
    }

    /// Takes one step in every chain. A proposal is rejected if it is out of bounds, or has no
    /// finite likelihood.
    pub fn step(&mut self, analysis: &mut Analysis) -> Result<()> {
        let (start, width) = (Instant::now(), self.columns.len());
        let mut chances = Vec::with_capacity(self.walkers.len());
        for (walker, row) in self.walkers.iter_mut().zip(self.rows.chunks(width)) {
            walker.prior = walker.propose(&analysis.parameters, row, None).then_some(0.0);
            chances.push(walker.chance);
        }
        self.steps = self.steps.saturating_add(1);
        let parts = self.evaluate(analysis, self.steps)?;
        let (mut parts, seconds) =
            (parts.chunks(analysis.handlers()), start.elapsed().as_secs_f64());
        for (chain, chance) in chances.into_iter().enumerate() {
            let (first, mut probability) = (chain * width + self.parameters, 0.0);
            if let Some(prior) = self.walkers[chain].prior {
                let parts = parts.next().expect("each proposal within the bounds was evaluated");
                let fall = self.rows[first + NLL] - (prior + parts.iter().sum::<f64>());
                probability = if fall.is_nan() { 0.0 } else { Real::exp(fall.min(0.0)) };
                if chance < probability {
                    self.accept(chain, parts);
                }
            }
            (self.rows[first + ACCEPTANCE], self.rows[first + TIME]) = (probability, seconds);
        }
        Ok(())
    }

    /// Puts the chains where they were after so many steps.
    fn restore(&mut self, analysis: &Analysis, steps: u32, rows: &[f64]) {
        self.rows.copy_from_slice(rows);
        self.steps = steps;
        self.prepare(&analysis.parameters, steps);
    }
}

fn columns(analysis: &Analysis) -> Result<Vec<String>> {
    let name = |(place, own): (usize, &crate::Parameter)| match own.role {
        Role::Oscillation => own.name.clone(),
        _ => format!("param_{place}"),
    };
    let mut columns: Vec<_> = analysis.parameters().iter().enumerate().map(name).collect();
    columns.extend(["LogL", "accProb", "stepTime"].map(String::from));
    columns.extend((0..analysis.handlers()).map(|handler| format!("LogL_sample_{handler}")));
    let name = analysis.fit.at("General.Systematics.XsecCovName").given();
    let name = name.map_or(Ok("xsec_cov".into()), |name| name.text())?;
    columns.push(format!("LogL_systematic_{name}"));
    Ok(columns)
}

impl Analysis {
    /// The fit's `MCMC.NSteps`.
    pub fn steps(&self) -> Result<u32> {
        let node = self.fit.at("General.MCMC.NSteps");
        let steps = u32::try_from(node.whole()?).ok().filter(|&steps| steps > 0);
        Ok(steps.ok_or_else(|| node.fault("it must be 1 or more"))?)
    }
}
