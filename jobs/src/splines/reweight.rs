//! The weights of events at vectors of parameter values.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use clap::Args;
use navray_core::Real;
use navray_device::Device;
use navray_io::table::{Kind, TableWriter};
use navray_splines::{Per, Reweighter, some_of};
use serde::{Deserialize, Serialize};

use super::inputs::{Inputs, Purpose};
use crate::checks::required;
use crate::compute::Compute;
use crate::files::Files;
use crate::in_precision;
use crate::observer::Observer;
use crate::summary::Summary;

/// The options of `navray reweight`.
#[derive(Args, Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ReweightConfig {
    /// The splines and the values.
    #[command(flatten)]
    #[serde(flatten)]
    pub inputs: Inputs,
    /// A table of events: mode, var1, var2 and var3 for binned splines, and what cuts look at
    #[arg(long, value_name = "FILE")]
    pub events: Option<PathBuf>,
    /// Write a row for each event and parameter, in place of each event's product
    #[arg(long)]
    pub per_spline: bool,
    /// The table to write: event,v0,v1,...
    #[arg(long, value_name = "FILE")]
    pub out: PathBuf,
    /// Also write the label of each column of weights, which the summary has too: column,vector
    #[arg(long, value_name = "FILE")]
    pub labels: Option<PathBuf>,
}

impl ReweightConfig {
    pub(crate) fn files(&self, files: &mut Files) {
        self.inputs.files(files);
        files.read(&self.events).write([&self.out]).write(&self.labels);
    }

    pub(crate) fn run(
        &self,
        device: &Device,
        compute: &Compute,
        _: &mut dyn Observer,
    ) -> Result<Summary> {
        required("out", &self.out)?;
        in_precision!(compute, reweight(self, device, compute))
    }
}

fn reweight<R: Real>(
    config: &ReweightConfig,
    device: &Device,
    compute: &Compute,
) -> Result<Summary> {
    let job = config
        .inputs
        .read::<R>(&Purpose { events: config.events.as_deref(), ..Purpose::default() })?;
    let (values, vectors) = (job.vectors.values_of(&job.columns)?, job.vectors.labels().len());
    let (per, keys) = match config.per_spline {
        true => (Per::Spline, &[("event", Kind::U64), ("parameter", Kind::Text)][..]),
        false => (Per::Event, &[("event", Kind::U64)][..]),
    };
    let header = keys
        .iter()
        .map(|&(key, kind)| (key.into(), kind))
        .chain(Kind::real::<R>().named((0..vectors).map(|vector| format!("v{vector}"))));
    let mut table = TableWriter::create(&config.out, header)?;

    let start = Instant::now();
    let mut reweighter = Reweighter::new(device, &job.set, job.extrapolation)?;
    let weights = reweighter.weights(per, &values)?;
    let time = start.elapsed();

    let row = |place: usize| weights[place..].iter().step_by(weights.len() / vectors).copied();
    let numbers: Vec<u64> = match &job.events {
        Some(events) => events.numbers().collect(),
        None => (0..job.set.events() as u64).collect(),
    };
    if config.per_spline {
        let mut responses: Vec<_> = job.set.responses().collect();
        responses.sort_by_key(|response| response.event);
        table.append(responses.len(), |place, cells| {
            let response = responses[place];
            cells.integer(numbers[response.event]).text(&job.columns[response.parameter]);
            cells.reals(row(response.spline)).end_row();
        })?;
    } else {
        table.append(numbers.len(), |event, cells| {
            cells.integer(numbers[event]).reals(row(event)).end_row()
        })?;
    }
    let (mut tables, labels) = (vec![table], job.vectors.labels());
    if let Some(path) = &config.labels {
        let mut table = TableWriter::create(path, Kind::Text.named(["column", "vector"]))?;
        table.append(vectors, |vector, cells| {
            cells.text(&format!("v{vector}")).text(&labels[vector]).end_row()
        })?;
        tables.push(table);
    }
    tables.into_iter().try_for_each(TableWriter::finish)?;
    let spoilt = weights.iter().filter(|weight| !weight.is_finite()).count();
    let summary = job
        .describe(Summary::on(device, compute.precision))
        .with("not_finite", (spoilt > 0).then_some(spoilt));
    let is_labelled =
        labels.iter().zip(0..).any(|(label, number)| *label != usize::to_string(&number));
    let shown = some_of(labels.iter().zip(0..).map(|(label, number)| format!("v{number} {label}")));
    let summary =
        if is_labelled { summary.with_text("vector_labels", labels, shown) } else { summary };
    Ok((summary.with_time(time, vectors as u64))
        .with_output("weights", Some(&config.out))
        .with_output("labels", config.labels.as_deref()))
}
