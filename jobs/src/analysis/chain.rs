//! `navray analyse chain`.

use std::time::{Duration, Instant};

use anyhow::Result;
use navray_analysis::{ChainOptions, Chains, Checkpoint, Marginal, Posterior};
use navray_draw::report::{Chart, Curve, Section, Stroke};
use navray_io::files::Format;
use navray_io::table::{Kind, TableWriter};
use navray_splines::some_of;

use super::config::{Run, table};
use super::report::{aligned, as_json, rounded};
use crate::summary::Summary;

/// How often progress is shown and the checkpoint is brought up to date.
const PAUSE: Duration = Duration::from_millis(100);
/// Of the numbers that wait to be written.
const MOST_WAITING: usize = 1 << 19;
/// Chains with a larger R-hat or a smaller effective size have not converged.
const LARGEST_R_HAT: f64 = 1.05;
const SMALLEST_SIZE: f64 = 100.0;
const HISTOGRAM_BINS: usize = 40;

/// Where each step's rows go.
struct Sink {
    out: Option<TableWriter>,
    posterior: Posterior,
    chains: usize,
    width: usize,
    waiting: Vec<f64>,
    written: usize,
}

impl Sink {
    fn add(&mut self, rows: &[f64]) -> Result<()> {
        self.posterior.add(rows);
        if self.out.is_some() {
            self.waiting.extend(rows);
        }
        if self.waiting.len() > MOST_WAITING { self.write() } else { Ok(()) }
    }

    fn write(&mut self) -> Result<()> {
        let Self { out: Some(out), chains, width, waiting, written, .. } = self else {
            return Ok(());
        };
        out.append(waiting.len() / *width, |row, cells| {
            let (step, chain) = ((*written + row) / *chains, row % *chains);
            cells.reals(waiting[row * *width..][..*width].iter().copied());
            cells.integer(step as u32).integer(chain as u32).end_row();
        })?;
        *written += waiting.len() / *width;
        waiting.clear();
        Ok(())
    }
}

/// It leaves its checkpoint in `kept`.
pub fn run(
    run: &mut Run<'_>,
    summary: Summary,
    seed: u64,
    kept: &mut Option<Checkpoint>,
) -> Result<Summary> {
    let Run { config, analysis, observer, .. } = run;
    let mut options = ChainOptions::default();
    options.chains = config.chains.unwrap_or(options.chains);
    options.spread = config.spread.unwrap_or(options.spread);
    options.seed = seed;
    let steps = config.steps.map_or_else(|| analysis.steps(), Ok)?;
    let (mut chains, burn_in) =
        (Chains::start(analysis, options)?, config.burn_in.unwrap_or(steps / 5));
    let posterior = Posterior::new(&chains, steps, burn_in)?;
    let columns = [Kind::F64.named(chains.columns()), Kind::U32.named(["step", "chain"])].concat();
    let out = match &config.out {
        Some(path) if Format::of(path) == Some(Format::Root) => {
            Some(TableWriter::create_tree(path, "posteriors", columns)?)
        }
        other => table(other, columns)?,
    };
    let (count, width) = (options.chains as usize, chains.columns().len());
    let mut sink = Sink { out, posterior, chains: count, width, waiting: Vec::new(), written: 0 };

    if let Some(path) = config.checkpoint() {
        *kept =
            Some(Checkpoint::open(&path, (&mut chains, analysis), steps, |rows| sink.add(rows))?);
    }
    let (resumed, start) = (chains.steps(), Instant::now());
    observer.begin("steps", Some((steps - resumed).into()));
    while chains.steps() < steps {
        let (before, pause) = (chains.steps(), Instant::now() + PAUSE);
        while chains.steps() == before || chains.steps() < steps && Instant::now() < pause {
            chains.step(analysis)?;
            kept.iter_mut().try_for_each(|checkpoint| checkpoint.add(&chains))?;
            sink.add(chains.rows())?;
        }
        kept.iter_mut().try_for_each(Checkpoint::flush)?;
        observer.advance((chains.steps() - before).into())?;
    }
    sink.write()?;
    sink.out.map(TableWriter::finish).transpose()?;
    let (time, vectors) = (start.elapsed(), u64::from(steps - resumed) * u64::from(options.chains));

    run.report
        .figures
        .extend([("chains", count.to_string()), ("steps of each", steps.to_string())]);
    let summary = (summary.with("chains", count).with("steps", steps).with("burn_in", burn_in))
        .with_text(
            "resumed_after",
            resumed,
            if resumed > 0 { format!("{resumed} steps") } else { "".into() },
        );
    Ok(describe(run, &sink.posterior, summary).with_time(time, vectors))
}

fn describe(run: &mut Run<'_>, posterior: &Posterior, summary: Summary) -> Summary {
    const HEADINGS: [&str; 8] =
        ["parameter", "mean", "deviation", "q16", "median", "q84", "r_hat", "effective_size"];
    let (mut rows, mut table) = (Vec::new(), vec![HEADINGS.map(String::from).to_vec()]);
    let (mut charts, mut unsettled, mut medians) = (Vec::new(), Vec::new(), run.analysis.central());
    for place in run.analysis.free() {
        let (own, name) = (posterior.marginal(place), &run.analysis.parameters()[place].name);
        let [low, median, high] = [0.16, 0.5, 0.84].map(|share| own.quantile(share));
        let Marginal { mean, deviation, r_hat, effective_size, .. } = own;
        rows.push((name.clone(), [mean, deviation, low, median, high, r_hat, effective_size]));
        let cells = [mean, deviation, low, median, high].map(|number| rounded(number, deviation));
        let diagnostics = [rounded(r_hat, 0.1), rounded(effective_size, 100.0)];
        table.push([&[name.clone()][..], &cells, &diagnostics].concat());
        if !(r_hat <= LARGEST_R_HAT && effective_size >= SMALLEST_SIZE) {
            unsettled.push(name.clone());
        }
        charts.push(histogram(name, &own.draws));
        // A mean may lie between two modes, but a median is a step of a chain.
        medians[place] = median;
    }
    let rule =
        format!("an R-hat of at most {LARGEST_R_HAT} and an effective size of {SMALLEST_SIZE}");
    run.report.verdict = match &unsettled[..] {
        [] => (Some(true), format!("Every parameter has {rule}.")),
        names => {
            let warning = format!("the chains have not converged: {} lack {rule}", some_of(names));
            run.warnings.push(warning.clone());
            (Some(false), warning)
        }
    };
    let acceptance = posterior.acceptance();
    let summary = summary
        .with_text("acceptance", acceptance, format!("{acceptance:.3}"))
        .with("converged", unsettled.is_empty())
        .with_text("posterior", as_json(HEADINGS, &rows), aligned(&table));
    let note = "From all chains, after their burn-in. The quantiles and the histograms are of steps at even intervals.".into();
    run.report.sections.push(Section { heading: "Posteriors".into(), note, table, charts });
    run.report.figures.push(("acceptance", format!("{acceptance:.3}")));
    run.report.fitted = Some(("posterior medians", medians));
    summary
}

/// Of draws in rising order.
fn histogram(name: &str, draws: &[f64]) -> Chart {
    let (low, width) = (draws[0], (draws[draws.len() - 1] - draws[0]) / HISTOGRAM_BINS as f64);
    let mut y = vec![0.0; HISTOGRAM_BINS];
    for draw in draws {
        y[(((draw - low) / width) as usize).min(HISTOGRAM_BINS - 1)] += 1.0 / draws.len() as f64;
    }
    let x = (0..=HISTOGRAM_BINS).map(|edge| low + edge as f64 * width).collect();
    let curves = vec![Curve { name: "posterior".into(), stroke: Stroke::Steps, x, y }];
    Chart { labels: [name.into(), "share of steps".into()], curves }
}
