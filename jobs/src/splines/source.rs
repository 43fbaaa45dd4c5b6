//! The options that name a file of splines and its configuration.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Args;
use navray_core::Real;
use navray_io::files::FileError;
use navray_splines::{Configuration, FileKind, SplineFile, read_modes};
use serde::{Deserialize, Serialize};

use crate::checks::{need, required};
use crate::files::Files;

/// A file of splines and its configuration.
#[derive(Args, Clone, Debug, Default, Serialize, Deserialize)]
#[command(about = None, long_about = None)]
#[serde(default)]
#[non_exhaustive]
pub struct SplineFiles {
    /// A ROOT file of event graphs, a saved monolith or binned splines; a table of knots; or a prepared set
    pub splines: PathBuf,
    /// The parameters, as MaCh3's YAML or as a table; without them, every spline is a TSpline3
    #[arg(long, value_name = "FILE")]
    pub parameters: Option<PathBuf>,
    /// MaCh3's YAML of interaction modes, for binned splines
    #[arg(long, value_name = "FILE")]
    pub modes: Option<PathBuf>,
    /// Use only the parameters whose SampleNames match this
    #[arg(long, value_name = "NAME")]
    pub sample: Option<String>,
}

impl SplineFiles {
    pub(super) fn files(&self, files: &mut Files) {
        files.read([&self.splines]).read(&self.parameters).read(&self.modes);
    }

    /// Reads them.
    pub fn read<R: Real>(&self) -> Result<(SplineFile<R>, Configuration)> {
        required("splines", &self.splines)?;
        need(&[("--sample", self.sample.is_some())], ("--parameters", self.parameters.is_some()))?;
        let read = |path: &Path| Configuration::read(path, self.sample.as_deref());
        let configuration = self.parameters.as_deref().map(read).transpose()?;
        let modes = self.modes.as_deref().map(read_modes).transpose()?;
        let parameters = configuration.as_ref().map(|configuration| &configuration.splines[..]);
        let file = SplineFile::read(&self.splines, parameters, modes.as_deref())?;
        if let (FileKind::KnotTable, Some(path), Some(_)) =
            (file.kind, &self.parameters, &self.sample)
        {
            // Leaving parameters out would change what the table's numbers mean.
            ensure!(
                Configuration::read(path, None)?.splines.len() == file.parameters.len(),
                FileError::new(
                    &self.splines,
                    "--sample cannot leave out parameters of a table of knots; give it a file with just its own"
                )
            );
        }
        Ok((file, configuration.unwrap_or_default()))
    }
}
