//! `navray likelihood`: -ln L of binned data at vectors of parameter values.

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::Context;
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::command::options::{Common, in_precision};
use crate::command::splines::{Inputs, Job};
use crate::command::summary::Summary;
use crate::core::Real;
use crate::io::table::{Kind, TableWriter};
use crate::splines::{Likelihood, Sample, Statistic, read_data};

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    inputs: Inputs,
    /// A CSV of events: event, bin (-1 for none) and perhaps base_weight
    #[arg(long, value_name = "FILE")]
    events: PathBuf,
    /// A CSV of counts: bin,data
    #[arg(long, value_name = "FILE")]
    data: PathBuf,
    /// How each bin is judged
    #[arg(long, value_name = "NAME", default_value = "poisson", value_parser = statistics())]
    statistic: Statistic,
    /// Add the Gaussian prior of the parameters' YAML
    #[arg(long, requires = "parameters")]
    prior: bool,
    /// Use the first vector's summed squares for all
    #[arg(long)]
    freeze_squares: bool,
    /// The CSV to write: vector,nll
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Also write the derivatives, with a column for each parameter
    #[arg(long, value_name = "FILE")]
    gradient: Option<PathBuf>,
    /// Also write the predictions: vector,bin,mc,w2
    #[arg(long, value_name = "FILE")]
    histograms: Option<PathBuf>,
}

fn statistics() -> impl TypedValueParser<Value = Statistic> {
    PossibleValuesParser::new(Statistic::ALL.map(Statistic::name)).map(|name| {
        Statistic::ALL
            .into_iter()
            .find(|known| known.name() == name)
            .expect("clap checked the name")
    })
}

pub fn run(arguments: &Arguments, common: &Common) -> anyhow::Result<Summary> {
    in_precision!(common, evaluate(arguments, common))
}

fn evaluate<R: Real>(arguments: &Arguments, common: &Common) -> anyhow::Result<Summary> {
    let (device, data) = (common.open_device()?, read_data(&arguments.data)?);
    let job = arguments.inputs.read::<R>(Some(&arguments.events))?;
    let events = job.events.as_ref().expect("a table of events was given");
    let bins = events.bins(data.len())?;
    let weights: Option<Vec<_>> =
        events.base_weights()?.map(|weights| weights.iter().copied().map(R::of).collect());
    let mut sample = Sample::new(&job.set, &bins, &data).with_statistic(arguments.statistic);
    sample.weights = weights.as_deref();

    let start = Instant::now();
    let mut likelihood = Likelihood::new(&device, &[sample], job.extrapolation)?;
    if let Some(path) = arguments.inputs.source.parameters.as_ref().filter(|_| arguments.prior) {
        add_prior(&mut likelihood, &job).with_context(|| path.display().to_string())?;
    }
    let columns = [&job.columns[..], &likelihood.parameters()[job.columns.len()..]].concat();
    let (values, labels) = (job.vectors.values_of(&columns)?, job.vectors.labels());
    if arguments.freeze_squares {
        likelihood.freeze_squares(&values[..columns.len()])?;
    }
    let mut table =
        TableWriter::create(&arguments.out, [("vector", Kind::Text), ("nll", Kind::F64)])?;
    let nll = likelihood.batch(&values)?;
    let (time, spoilt) = (start.elapsed(), nll.iter().filter(|nll| !nll.is_finite()).count());
    table.append(nll.len(), |vector, cells| {
        cells.text(&labels[vector]).real(nll[vector]).end_row()
    })?;

    let (mut tables, vectors) = (vec![table], || labels.iter().zip(values.chunks(columns.len())));
    if let Some(path) = &arguments.gradient {
        tables.push(gradients(path, &mut likelihood, &columns, vectors())?);
    }
    if let Some(path) = &arguments.histograms {
        tables.push(histograms(path, &mut likelihood, vectors())?);
    }
    tables.into_iter().try_for_each(TableWriter::finish)?;
    Ok((job.describe(Summary::on(&device, common.precision)))
        .with("bins", data.len())
        .with("statistic", arguments.statistic.name())
        .with("not_finite", (spoilt > 0).then_some(spoilt))
        .with_time(time, labels.len() as u64)
        .with_output("likelihoods", Some(&arguments.out))
        .with_output("gradient", arguments.gradient.as_deref())
        .with_output("histograms", arguments.histograms.as_deref()))
}

/// The prior covers every parameter that has values, whether or not it acts on events.
fn add_prior<R: Real>(likelihood: &mut Likelihood<R>, job: &Job<R>) -> anyhow::Result<()> {
    let prior = job.configuration.prior(&[job.set.parameters(), &job.spare_columns()].concat())?;
    anyhow::ensure!(
        !prior.parameters().is_empty(),
        "no parameter with values has a PreFitValue, an Error and no FlatPrior"
    );
    likelihood.set_prior(prior);
    Ok(())
}

fn gradients<'a, R: Real>(
    path: &Path,
    likelihood: &mut Likelihood<R>,
    columns: &[String],
    vectors: impl Iterator<Item = (&'a String, &'a [f64])>,
) -> anyhow::Result<TableWriter> {
    let mut table = TableWriter::create(
        path,
        [Kind::Text.named(["vector"]), Kind::F64.named(columns)].concat(),
    )?;
    for (label, values) in vectors {
        let (_, gradient) = likelihood.gradient(values)?;
        table.append(1, |_, cells| cells.text(label).reals(gradient.iter().copied()).end_row())?;
    }
    Ok(table)
}

fn histograms<'a, R: Real>(
    path: &Path,
    likelihood: &mut Likelihood<R>,
    vectors: impl Iterator<Item = (&'a String, &'a [f64])>,
) -> anyhow::Result<TableWriter> {
    let mut table = TableWriter::create(
        path,
        [("vector", Kind::Text), ("bin", Kind::U32), ("mc", Kind::F64), ("w2", Kind::F64)],
    )?;
    for (label, values) in vectors {
        let bins = likelihood.histograms(values)?.concat();
        table.append(bins.len(), |bin, cells| {
            cells
                .text(label)
                .integer(bin as u64)
                .reals([bins[bin].sum, bins[bin].squares])
                .end_row();
        })?;
    }
    Ok(table)
}
