//! -ln L of binned data at vectors of parameter values.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Instant;

use anyhow::{Context, Result};
use clap::builder::PossibleValue;
use clap::{Args, ValueEnum};
use navray_core::Real;
use navray_device::Device;
use navray_io::table::{Kind, TableWriter};
use navray_splines::{Likelihood, Prior, Sample, Statistic, read_data};
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::inputs::{Inputs, Loaded, Purpose};
use super::skipped;
use crate::checks::{need, required};
use crate::compute::Compute;
use crate::document::choice;
use crate::files::Files;
use crate::in_precision;
use crate::observer::Observer;
use crate::summary::Summary;

/// The options of `navray likelihood`.
#[derive(Args, Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct LikelihoodConfig {
    /// The splines and the values.
    #[command(flatten)]
    #[serde(flatten)]
    pub inputs: Inputs,
    /// A table of events: event, bin (-1 for none) and perhaps base_weight
    #[arg(long, value_name = "FILE")]
    pub events: PathBuf,
    /// The events' column of weights, or none; by default base_weight, or else weight
    #[arg(long, value_name = "NAME")]
    pub weight_column: Option<String>,
    /// A table of counts: bin,data
    #[arg(long, value_name = "FILE")]
    pub data: PathBuf,
    /// How each bin is judged
    #[arg(long, value_name = "NAME", value_enum, default_value_t)]
    pub statistic: NamedStatistic,
    /// Add MaCh3's prior of the parameters' YAML
    #[arg(long)]
    pub prior: bool,
    /// Use the first vector's summed squares for all
    #[arg(long)]
    pub freeze_squares: bool,
    /// The table to write: vector,nll
    #[arg(long, value_name = "FILE")]
    pub out: PathBuf,
    /// Also write the derivatives, with a column for each parameter
    #[arg(long, value_name = "FILE")]
    pub gradient: Option<PathBuf>,
    /// Also write the predictions: vector,bin,mc,w2
    #[arg(long, value_name = "FILE")]
    pub histograms: Option<PathBuf>,
}

/// A statistic, which goes by its [name](Statistic::name).
#[derive(Clone, Copy, Debug, Default)]
pub struct NamedStatistic(pub Statistic);

impl ValueEnum for NamedStatistic {
    fn value_variants<'a>() -> &'a [Self] {
        static ALL: LazyLock<Vec<NamedStatistic>> =
            LazyLock::new(|| Statistic::ALL.map(NamedStatistic).into());
        &ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(self.0.name().into())
    }
}

impl Serialize for NamedStatistic {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.0.name())
    }
}

impl<'de> Deserialize<'de> for NamedStatistic {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        choice("it", &String::deserialize(deserializer)?).map_err(D::Error::custom)
    }
}

impl LikelihoodConfig {
    pub(crate) fn files(&self, files: &mut Files) {
        self.inputs.files(files);
        files.read([&self.events, &self.data]);
        files.write([&self.out]).write(&self.gradient).write(&self.histograms);
    }

    pub(crate) fn run(
        &self,
        device: &Device,
        compute: &Compute,
        _: &mut dyn Observer,
    ) -> Result<Summary> {
        required("events", &self.events)
            .and(required("data", &self.data))
            .and(required("out", &self.out))?;
        need(
            &[("--prior", self.prior)],
            ("--parameters", !self.inputs.source.parameters.is_empty()),
        )?;
        in_precision!(compute, evaluate(self, device, compute))
    }
}

fn evaluate<R: Real>(
    config: &LikelihoodConfig,
    device: &Device,
    compute: &Compute,
) -> Result<Summary> {
    let data = read_data(&config.data)?;
    let column = config.weight_column.as_deref();
    let mut job = config.inputs.read::<R>(&Purpose {
        events: Some(&config.events),
        column: column.filter(|&name| name != "none"),
        bins: Some(data.len()),
        prior: config.prior,
        gradient: config.gradient.is_some(),
    })?;
    let prior = config.prior.then(|| prior(config, &mut job)).transpose()?;
    let events = job.events.as_ref().expect("a table of events was given");
    let bins = events.bins(data.len())?;
    let weights = match column {
        None => events.base_weights()?,
        Some("none") => None,
        Some(name) => Some(events.weights(name)?),
    };
    let weights: Option<Vec<_>> =
        weights.map(|weights| weights.iter().copied().map(R::of).collect());
    let mut sample = Sample::new(&job.set, &bins, &data).with_statistic(config.statistic.0);
    sample.weights = weights.as_deref();

    let skipped =
        skipped::count(device, &sample, job.extrapolation, &job.vectors.values_of(&job.columns)?)?;

    let start = Instant::now();
    let mut likelihood = Likelihood::new(device, &[sample], job.extrapolation)?;
    if let Some(prior) = prior {
        likelihood.set_prior(prior);
    }
    let columns = [&job.columns[..], &likelihood.parameters()[job.columns.len()..]].concat();
    let (values, labels) = (job.vectors.values_of(&columns)?, job.vectors.labels());
    if config.freeze_squares {
        likelihood.freeze_squares(&values[..columns.len()])?;
    }
    let mut table = TableWriter::create(&config.out, [("vector", Kind::Text), ("nll", Kind::F64)])?;
    let nll = likelihood.batch(&values)?;
    let (time, spoilt) = (start.elapsed(), nll.iter().filter(|nll| !nll.is_finite()).count());
    table.append(nll.len(), |vector, cells| {
        cells.text(&labels[vector]).real(nll[vector]).end_row()
    })?;

    let (mut tables, vectors) = (vec![table], || labels.iter().zip(values.chunks(columns.len())));
    if let Some(path) = &config.gradient {
        tables.push(gradients(path, &mut likelihood, &columns, &job.held, vectors())?);
    }
    if let Some(path) = &config.histograms {
        tables.push(histograms(path, &mut likelihood, vectors())?);
    }
    tables.into_iter().try_for_each(TableWriter::finish)?;
    if let count @ 1.. = skipped.negative_weight {
        job.notes.push(format!("{count} events have a negative weight at some vector, and are skipped there as in MaCh3"));
    }
    let skipped = [
        ("no_bin", skipped.no_bin),
        ("negative_weight", skipped.negative_weight),
        ("zero_weight", skipped.zero_weight),
    ];
    Ok((job.describe(Summary::on(device, compute.precision)))
        .with_counts("skipped_events", skipped)
        .with("bins", data.len())
        .with("statistic", config.statistic.0.name())
        .with("not_finite", (spoilt > 0).then_some(spoilt))
        .with_time(time, labels.len() as u64)
        .with_output("likelihoods", Some(&config.out))
        .with_output("gradient", config.gradient.as_deref())
        .with_output("histograms", config.histograms.as_deref()))
}

/// The prior covers every parameter that has values, whether or not it acts on events.
fn prior<R: Real>(config: &LikelihoodConfig, job: &mut Loaded<R>) -> Result<Prior> {
    let names = [job.set.parameters(), &job.spare].concat();
    let read = || {
        let mut declared = names.iter().filter_map(|name| job.configuration.declaration(name));
        anyhow::ensure!(
            declared.any(|own| own.is_flat || own.prefit.is_some() || own.error.is_some()),
            "no parameter with values has a PreFitValue and an Error, or a FlatPrior"
        );
        Ok(job.configuration.prior(&names)?)
    };
    let files = config.inputs.source.parameters.iter().map(|path| path.display());
    let prior = read().with_context(|| navray_splines::some_of(files))?;
    job.notes.extend(prior_note(&prior));
    Ok(prior)
}

/// What a user should know of a prior that came from a configuration.
pub fn prior_note(prior: &Prior) -> Option<String> {
    let added = prior.added_variance();
    (added > 0.0).then(|| format!(
        "the prior's covariance is not positive definite, so {added:.1e} is added to each variance, as in MaCh3"
    ))
}

fn gradients<'a, R: Real>(
    path: &Path,
    likelihood: &mut Likelihood<R>,
    columns: &[String],
    held: &[String],
    vectors: impl Iterator<Item = (&'a String, &'a [f64])>,
) -> Result<TableWriter> {
    let free: Vec<_> =
        (0..columns.len()).filter(|&place| !held.contains(&columns[place])).collect();
    let mut table = TableWriter::create(
        path,
        [Kind::Text.named(["vector"]), Kind::F64.named(free.iter().map(|&place| &columns[place]))]
            .concat(),
    )?;
    for (label, values) in vectors {
        let (_, gradient) = likelihood.gradient(values)?;
        table.append(1, |_, cells| {
            cells.text(label).reals(free.iter().map(|&place| gradient[place])).end_row()
        })?;
    }
    Ok(table)
}

fn histograms<'a, R: Real>(
    path: &Path,
    likelihood: &mut Likelihood<R>,
    vectors: impl Iterator<Item = (&'a String, &'a [f64])>,
) -> Result<TableWriter> {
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
