//! The options that a fit and a scan of resolution share.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use navray_fit::FitSettings;
use navray_geometry::Detector;
use navray_navigation::files::read_alignment;
use serde::{Deserialize, Serialize};

use crate::field::FieldOptions;
use crate::files::Files;
use crate::tracks::Species;

/// What acts on the tracks that are fitted.
#[derive(Args, Clone, Debug, Default, Serialize, Deserialize)]
#[command(about = None, long_about = None, next_help_heading = "Physics")]
#[serde(default)]
#[non_exhaustive]
pub struct Physics {
    /// The magnetic field.
    #[command(flatten)]
    #[serde(flatten)]
    pub field: FieldOptions,
    /// The particle.
    #[command(flatten)]
    #[serde(flatten)]
    pub species: Species,
    /// Ignore material
    #[arg(long)]
    pub no_material: bool,
    /// Move surfaces by the rows of a table: surface_index or geometry_id, and dx,dy,dz,rx,ry,rz
    #[arg(long, value_name = "FILE")]
    pub alignment: Option<PathBuf>,
}

impl Physics {
    pub(super) fn files(&self, files: &mut Files) {
        self.field.files(files);
        files.read(&self.alignment);
    }

    /// The library's settings for this detector.
    pub fn settings(&self, detector: &Detector) -> Result<FitSettings> {
        let mut settings = FitSettings::default();
        settings.particle = self.species.named()?.unwrap_or(settings.particle);
        (settings.field, settings.material) = (self.field.open_in(detector)?, !self.no_material);
        if let Some(path) = &self.alignment {
            settings.alignment = read_alignment(path, detector)?;
        }
        Ok(settings)
    }
}
