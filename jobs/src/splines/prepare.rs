//! Saves splines in the form that loads fastest.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use navray_core::Real;
use navray_device::Device;
use serde::{Deserialize, Serialize};

use super::events::{check_knots, is_correlated};
use super::source::SplineFiles;
use crate::checks::required;
use crate::compute::Compute;
use crate::files::Files;
use crate::in_precision;
use crate::observer::Observer;
use crate::summary::Summary;

/// The options of `navray prepare`.
#[derive(Args, Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct PrepareConfig {
    /// The splines.
    #[command(flatten)]
    #[serde(flatten)]
    pub source: SplineFiles,
    /// The prepared set to write, in the chosen precision
    #[arg(long, value_name = "FILE")]
    pub out: PathBuf,
}

impl PrepareConfig {
    pub(crate) fn files(&self, files: &mut Files) {
        self.source.files(files);
        files.write([&self.out]);
    }

    pub(crate) fn run(
        &self,
        _: &Device,
        compute: &Compute,
        _: &mut dyn Observer,
    ) -> Result<Summary> {
        required("out", &self.out)?;
        in_precision!(compute, prepare(self, compute))
    }
}

fn prepare<R: Real>(config: &PrepareConfig, compute: &Compute) -> Result<Summary> {
    let (file, configuration) = config.source.read::<R>()?;
    check_knots(&file, &configuration, &|name| is_correlated(&configuration, name))?;
    file.save(&config.out)?;
    Ok(Summary::default()
        .with("precision", compute.precision)
        .with("parameters", file.splines.parameters().len())
        .with("splines", file.splines.splines())
        .with_warnings("notes", &file.notes)
        .with_output("prepared", Some(&config.out)))
}
