//! The options that ask for files, and the files while they are written.

use std::num::NonZeroU16;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::Result;
use clap::Args;
use navray_io::files::FileError;
use navray_io::table::TableWriter;
use navray_optics::files::{Content, ResultWriter, sensor_table};
use navray_optics::{Filter, Flag, Sensor, Settings};
use serde::{Deserialize, Serialize};

use super::simulation::AnyBatch;
use crate::checks::need;
use crate::either;
use crate::written::Written;

const RECORDED_POINTS: u16 = 32;
const COUNTED_HISTORIES: u64 = 100_000;

/// The files that a run writes.
#[derive(Args, Clone, Debug, Default, Serialize, Deserialize)]
#[command(about = None, long_about = None, next_help_heading = "Output")]
#[serde(default)]
#[non_exhaustive]
pub struct OutputOptions {
    /// Write the hits: in Opticks's layout, or as a table with their events if FILE ends in .csv, .parquet or .root
    #[arg(long, value_name = "FILE")]
    pub hits: Option<PathBuf>,
    /// The flags that a photon must have had, all of them, to be a hit [default: SD]
    #[arg(long, value_name = "FLAG,...")]
    pub hit_mask: Option<Written<Flags>>,
    /// Write each hit's event
    #[arg(long, value_name = "FILE.npy")]
    pub hit_events: Option<PathBuf>,
    /// Write each photon's last state, in input order
    #[arg(long, value_name = "FILE.npy")]
    pub out: Option<PathBuf>,
    /// Write each photon's history: its first 32 flags
    #[arg(long, value_name = "FILE.npy")]
    pub seq: Option<PathBuf>,
    /// Write each photon's last weight
    #[arg(long, value_name = "FILE.npy")]
    pub weights: Option<PathBuf>,
    /// Write each photon's state at its first points
    #[arg(long, value_name = "FILE.npy")]
    pub record: Option<PathBuf>,
    /// The number of those points [default: 32]
    #[arg(long, value_name = "N")]
    pub max_record: Option<NonZeroU16>,
    /// Write each sensor's number, name, position, placement, copy number and path
    #[arg(long, value_name = "FILE")]
    pub sensors: Option<PathBuf>,
    /// The summary's histories are those of this many photons, from the first [default: 100000]
    #[arg(long, value_name = "N")]
    pub count_histories: Option<u64>,
}

/// Files that appear only when they are finished.
pub struct Writers {
    results: Vec<ResultWriter>,
    sensors: Option<TableWriter>,
}

impl OutputOptions {
    /// Each file that is asked for, with its key in the summary.
    fn results(&self) -> impl Iterator<Item = (&'static str, Content, &Path)> {
        let hits =
            self.hit_mask.as_deref().map_or(Filter::DETECTED, |flags| Filter::WithFlags(flags.0));
        let points = self.max_record.map_or(RECORDED_POINTS, NonZeroU16::get);
        // Hits come first: they take the longest to finish, and nothing is left if that fails.
        let all = [
            ("hit_file", Content::Hits(hits), &self.hits),
            ("hit_events", Content::HitEvents(hits), &self.hit_events),
            ("out", Content::FinalPhotons, &self.out),
            ("seq", Content::Histories, &self.seq),
            ("weights", Content::Weights, &self.weights),
            ("record", Content::Points(points), &self.record),
        ];
        all.into_iter().filter_map(|(key, content, path)| Some((key, content, path.as_deref()?)))
    }

    pub(super) fn paths(&self) -> impl Iterator<Item = (&'static str, &Path)> {
        let results = self.results().map(|(key, _, path)| (key, path));
        results.chain(self.sensors.as_deref().map(|path| ("sensors", path)))
    }

    /// Starts the files of a run of this many photons, if that is known, and makes `settings` give what they need.
    pub(super) fn create(
        &self,
        photons: Option<u64>,
        sensors: &[Sensor],
        settings: &mut Settings,
    ) -> Result<Writers> {
        need(&[("--max-record", self.max_record.is_some())], ("--record", self.record.is_some()))?;
        settings.counted_histories = self.count_histories.unwrap_or(COUNTED_HISTORIES);
        let results = self.results().map(|(_, content, path)| {
            content.request(settings);
            ResultWriter::create(path, content, photons)
        });
        let results = results.collect::<Result<_, _>>()?;
        let sensors = self.sensors.as_ref().map(|path| sensor_table(path, sensors)).transpose()?;
        Ok(Writers { results, sensors })
    }
}

impl Writers {
    pub fn append(&mut self, batch: &AnyBatch<'_>) -> Result<(), FileError> {
        self.results.iter_mut().try_for_each(|writer| either!(batch, |batch| writer.append(batch)))
    }

    pub fn finish(self) -> Result<(), FileError> {
        self.results.into_iter().try_for_each(ResultWriter::finish)?;
        self.sensors.map_or(Ok(()), TableWriter::finish)
    }
}

/// A set of flags. It parses from their names, with commas between them.
#[derive(Clone, Copy, Debug)]
pub struct Flags(u32);

impl FromStr for Flags {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        text.split(',').try_fold(Self(0), |flags, name| match Flag::named(name.trim()) {
            Some(flag) => Ok(Self(flags.0 | flag.bit())),
            None => Err(format!("the flags are {}", Flag::ALL.map(Flag::name).join(", "))),
        })
    }
}
