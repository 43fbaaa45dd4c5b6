//! `navray reweight`: the weights of events at vectors of parameter values.

use std::path::PathBuf;
use std::time::Instant;

use clap::Args;

use crate::command::options::{Common, in_precision};
use crate::command::splines::Inputs;
use crate::command::summary::Summary;
use crate::core::Real;
use crate::io::table::{Kind, TableWriter};
use crate::splines::{Per, Reweighter};

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    inputs: Inputs,
    /// A CSV of events: mode, var1, var2 and var3 for binned splines, and what normalisations cut on
    #[arg(long, value_name = "FILE")]
    events: Option<PathBuf>,
    /// Write a row for each event and parameter, in place of each event's product
    #[arg(long)]
    per_spline: bool,
    /// The CSV to write: event,v0,v1,...
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

pub fn run(arguments: &Arguments, common: &Common) -> anyhow::Result<Summary> {
    in_precision!(common, reweight(arguments, common))
}

fn reweight<R: Real>(arguments: &Arguments, common: &Common) -> anyhow::Result<Summary> {
    let device = common.open_device()?;
    let job = arguments.inputs.read::<R>(arguments.events.as_deref())?;
    let (values, vectors) = (job.vectors.values_of(&job.columns)?, job.vectors.labels().len());
    let (per, keys) = match arguments.per_spline {
        true => (Per::Spline, &[("event", Kind::U64), ("parameter", Kind::Text)][..]),
        false => (Per::Event, &[("event", Kind::U64)][..]),
    };
    let header = keys
        .iter()
        .map(|&(key, kind)| (key.into(), kind))
        .chain(Kind::real::<R>().named((0..vectors).map(|vector| format!("v{vector}"))));
    let mut table = TableWriter::create(&arguments.out, header)?;

    let start = Instant::now();
    let mut reweighter = Reweighter::new(&device, &job.set, job.extrapolation)?;
    let weights = reweighter.weights(per, &values)?;
    let time = start.elapsed();

    let row = |place: usize| weights[place..].iter().step_by(weights.len() / vectors).copied();
    let numbers: Vec<u64> = match &job.events {
        Some(events) => events.numbers().collect(),
        None => (0..job.set.events() as u64).collect(),
    };
    if arguments.per_spline {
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
    table.finish()?;
    let spoilt = weights.iter().filter(|weight| !weight.is_finite()).count();
    let summary = job
        .describe(Summary::on(&device, common.precision))
        .with("not_finite", (spoilt > 0).then_some(spoilt));
    Ok(summary.with_time(time, vectors as u64).with_output("weights", Some(&arguments.out)))
}
