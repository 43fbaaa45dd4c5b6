//! The options for light from files of charged tracks.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use serde::{Deserialize, Serialize};

use super::motion::Motion;
use crate::files::Files;
use crate::written::one_or_more;

/// Charged tracks as the source of light.
#[derive(Args, Clone, Debug, Default, Serialize, Deserialize)]
#[command(about = None, long_about = None, next_help_heading = "Charged tracks (there are no secondaries)")]
#[serde(default)]
#[non_exhaustive]
pub struct TrackOptions {
    /// Make the light of free tracks: track_id,x,y,z,t,px,py,pz,q in mm and GeV
    #[arg(long, value_name = "FILE")]
    #[serde(deserialize_with = "one_or_more")]
    pub tracks: Vec<PathBuf>,
    /// Make each track an event, in place of each file or of its column of events
    #[arg(long)]
    pub event_per_track: bool,
    /// How they move.
    #[command(flatten)]
    #[serde(flatten)]
    pub motion: Motion,
    /// Write their gensteps in Opticks's layout, with their events
    #[arg(long, value_name = "FILE.npy")]
    pub gensteps_out: Option<PathBuf>,
}

impl TrackOptions {
    pub(super) fn are_given(&self) -> bool {
        !self.tracks.is_empty()
    }

    pub(super) fn files(&self, files: &mut Files) {
        self.motion.field.files(files);
        files.read(&self.tracks).write(&self.gensteps_out);
    }

    /// Refuses options that would do nothing.
    pub(super) fn check(&self) -> Result<()> {
        let is_plain = !self.event_per_track && self.gensteps_out.is_none();
        ensure!(
            self.are_given() || (is_plain && self.motion.is_default()?),
            "the options of charged tracks need --tracks"
        );
        Ok(())
    }
}
