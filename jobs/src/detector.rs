//! The options that name a detector of surfaces.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use navray_geometry::{Detector, Opening};
use serde::{Deserialize, Serialize};

use crate::checks::required;
use crate::files::Files;

/// A detector and its material.
#[derive(Args, Clone, Debug, Default, Serialize, Deserialize)]
#[command(about = None, long_about = None)]
#[serde(default)]
#[non_exhaustive]
pub struct DetectorFiles {
    /// ACTS's geometry JSON, a folder of detray JSON files, its geometry file, or one of toy, toy7,
    /// wire-chamber, straw-chamber and telescope
    pub detector: PathBuf,
    /// One of ACTS's JSON material maps, which gives surfaces their material by geometry id
    #[arg(long, value_name = "FILE")]
    pub material_map: Option<PathBuf>,
}

impl DetectorFiles {
    pub(crate) fn files(&self, files: &mut Files) {
        files.read([&self.detector]).read(&self.material_map);
    }

    /// Reads the detector.
    pub fn open(&self) -> Result<Detector> {
        self.read(Opening::default())
    }

    /// Also takes a detector that is refused for its gaps, and gives that refusal with it.
    pub fn open_with_gaps(&self) -> Result<(Detector, Option<anyhow::Error>)> {
        let refusal = match self.open() {
            Ok(detector) => return Ok((detector, None)),
            Err(refusal) => refusal,
        };
        let mut lenient = Opening::default();
        lenient.allow_gaps = true;
        match self.read(lenient) {
            Ok(detector) => Ok((detector, Some(refusal))),
            Err(_) => Err(refusal),
        }
    }

    fn read(&self, mut opening: Opening) -> Result<Detector> {
        required("detector", &self.detector)?;
        opening.material_map.clone_from(&self.material_map);
        Ok(opening.open(&self.detector)?)
    }
}
