//! `navray prepare`: saves splines in the form that loads fastest.

use std::path::PathBuf;

use clap::Args;

use crate::command::options::{Common, in_precision};
use crate::command::splines::Source;
use crate::command::summary::Summary;
use crate::core::Real;

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    source: Source,
    /// The prepared set to write, in the chosen precision
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

pub fn run(arguments: &Arguments, common: &Common) -> anyhow::Result<Summary> {
    in_precision!(common, prepare(arguments, common))
}

fn prepare<R: Real>(arguments: &Arguments, common: &Common) -> anyhow::Result<Summary> {
    let (file, _) = arguments.source.read::<R>()?;
    file.save(&arguments.out)?;
    Ok(Summary::default()
        .with("precision", common.precision)
        .with("parameters", file.splines.parameters().len())
        .with("splines", file.splines.splines())
        .with_text("notes", &file.notes, file.notes.join("\n"))
        .with_output("prepared", Some(&arguments.out)))
}
