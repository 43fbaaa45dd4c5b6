//! `navray convert`: writes a detector as detray's JSON files.

use std::path::PathBuf;

use clap::Args;
use navray_geometry::detray::{self, Packing};
use navray_jobs::{DetectorFiles, Summary};

use crate::command::describe::detector;

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    detector: DetectorFiles,
    /// The folder for the files; it is made if need be
    #[arg(long, value_name = "FOLDER")]
    out: PathBuf,
    /// Compress the files
    #[arg(long)]
    gzip: bool,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<Summary> {
    let detector = arguments.detector.open()?;
    let packing = if arguments.gzip { Packing::Gzip } else { Packing::Plain };
    let paths = detray::write(&detector, &arguments.out, packing)?;
    let names: Vec<_> = paths.iter().map(|path| path.display().to_string()).collect();
    Ok(detector::describe(&detector).with_text("files", &names, names.join("\n")))
}
