//! The options for light from files of charged tracks.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use serde::{Deserialize, Serialize};

use super::motion::Motion;
use crate::checks::Given;
use crate::files::Files;
use crate::written::one_or_more;

/// Charged tracks, or the energy that they left, as the source of light.
#[derive(Args, Clone, Debug, Default, Serialize, Deserialize)]
#[command(about = None, long_about = None, next_help_heading = "Charged tracks and energy deposits")]
#[serde(default)]
#[non_exhaustive]
pub struct TrackOptions {
    /// Make the light of free tracks: track_id,x,y,z,t,px,py,pz,q in mm and GeV
    #[arg(long, value_name = "FILE")]
    #[serde(deserialize_with = "one_or_more")]
    pub tracks: Vec<PathBuf>,
    /// Make the scintillation of energy deposits: event,track_id,x,y,z,t,edep in mm, ns and MeV
    #[arg(long, value_name = "FILE")]
    #[serde(deserialize_with = "one_or_more")]
    pub deposits: Vec<PathBuf>,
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
        self.given().iter().any(|option| option.1)
    }

    pub(super) fn given(&self) -> [Given; 2] {
        [("--tracks", !self.tracks.is_empty()), ("--deposits", !self.deposits.is_empty())]
    }

    pub(super) fn files(&self, files: &mut Files) {
        self.motion.field.files(files);
        files.read(&self.tracks).read(&self.deposits).write(&self.gensteps_out);
    }

    /// Refuses options that would do nothing.
    pub(super) fn check(&self) -> Result<()> {
        let is_plain = !self.event_per_track && (self.gensteps_out.is_none() || self.are_given());
        ensure!(
            !self.tracks.is_empty() || (is_plain && self.motion.is_default()?),
            "the options of charged tracks need --tracks"
        );
        Ok(())
    }
}
