//! The options that ask for files, and the files while they are written.

use std::path::{Path, PathBuf, absolute};

use anyhow::ensure;
use clap::{ArgGroup, Args};

use crate::command::summary::Summary;
use crate::core::Real;
use crate::io::files::FileError;
use crate::io::table::TableWriter;
use crate::optics::files::{Content, ResultWriter, sensor_table};
use crate::optics::{Batch, Filter, Flag, Sensor, Settings};

#[derive(Args)]
#[command(next_help_heading = "Output", group = ArgGroup::new("files").multiple(true))]
pub struct OutputArguments {
    /// Write the hits: in Opticks's layout, or as a table with their events if FILE ends in .csv
    #[arg(long, value_name = "FILE", group = "files")]
    hits: Option<PathBuf>,
    /// The flags that a photon must have had, all of them, to be a hit
    #[arg(long, value_name = "FLAG,...", default_value = "SD", value_parser = flags)]
    hit_mask: u32,
    /// Write each hit's event
    #[arg(long, value_name = "FILE.npy", group = "files")]
    hit_events: Option<PathBuf>,
    /// Write each photon's last state, in input order
    #[arg(long, value_name = "FILE.npy", group = "files")]
    out: Option<PathBuf>,
    /// Write each photon's history: its first 32 flags
    #[arg(long, value_name = "FILE.npy", group = "files")]
    seq: Option<PathBuf>,
    /// Write each photon's last weight
    #[arg(long, value_name = "FILE.npy", group = "files")]
    weights: Option<PathBuf>,
    /// Write each photon's state at its first points
    #[arg(long, value_name = "FILE.npy", group = "files")]
    record: Option<PathBuf>,
    /// The number of those points
    #[arg(long, value_name = "N", default_value_t = 32, requires = "record")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..))]
    max_record: u16,
    /// Write each sensor's number, name, position, placement, copy number and path
    #[arg(long, value_name = "FILE.csv", group = "files")]
    sensors: Option<PathBuf>,
    /// The summary's histories are those of this many photons, from the first
    #[arg(long, value_name = "N", default_value_t = 100_000)]
    count_histories: u64,
}

/// Files that appear only when they are finished.
pub struct Files<'a> {
    results: Vec<ResultWriter>,
    sensors_path: Option<&'a Path>,
    sensors: Option<TableWriter>,
}

impl OutputArguments {
    /// Each file that is asked for, with its key in the summary.
    fn results(&self) -> impl Iterator<Item = (&'static str, Content, &Path)> {
        let hits = Filter::WithFlags(self.hit_mask);
        // Hits come first: they take the longest to finish, and nothing is left if that fails.
        let all = [
            ("hit_file", Content::Hits(hits), &self.hits),
            ("hit_events", Content::HitEvents(hits), &self.hit_events),
            ("out", Content::FinalPhotons, &self.out),
            ("seq", Content::Histories, &self.seq),
            ("weights", Content::Weights, &self.weights),
            ("record", Content::Points(self.max_record), &self.record),
        ];
        all.into_iter().filter_map(|(key, content, path)| Some((key, content, path.as_deref()?)))
    }

    fn paths(&self) -> impl Iterator<Item = (&'static str, &Path)> {
        let results = self.results().map(|(key, _, path)| (key, path));
        results.chain(self.sensors.as_deref().map(|path| ("sensors", path)))
    }

    /// Starts the files of a run of this many photons, and makes `settings` give what they need.
    /// No two may share a name, nor one with the `others` that the command writes.
    pub fn create(
        &self,
        photons: u64,
        settings: &mut Settings,
        others: &[Option<&Path>],
    ) -> anyhow::Result<Files<'_>> {
        let mut taken = Vec::new();
        for path in self.paths().map(|(_, path)| path).chain(others.iter().flatten().copied()) {
            let full = absolute(path)?;
            ensure!(!taken.contains(&full), "{}: two outputs have this name", path.display());
            taken.push(full);
        }
        settings.counted_histories = self.count_histories;
        let results = self.results().map(|(_, content, path)| {
            content.request(settings);
            ResultWriter::create(path, content, photons)
        });
        let results = results.collect::<Result<_, _>>()?;
        Ok(Files { results, sensors_path: self.sensors.as_deref(), sensors: None })
    }

    pub fn name_files(&self, summary: Summary) -> Summary {
        self.paths().fold(summary, |summary, (key, path)| summary.with_output(key, Some(path)))
    }
}

impl Files<'_> {
    pub fn add_sensors(&mut self, sensors: &[Sensor]) -> Result<(), FileError> {
        self.sensors = self.sensors_path.map(|path| sensor_table(path, sensors)).transpose()?;
        Ok(())
    }

    pub fn append<R: Real>(&mut self, batch: &Batch<'_, R>) -> Result<(), FileError> {
        self.results.iter_mut().try_for_each(|writer| writer.append(batch))
    }

    pub fn finish(self) -> Result<(), FileError> {
        self.results.into_iter().try_for_each(ResultWriter::finish)?;
        self.sensors.map_or(Ok(()), TableWriter::finish)
    }
}

fn flags(text: &str) -> Result<u32, String> {
    text.split(',').try_fold(0, |bits, name| match Flag::named(name.trim()) {
        Some(flag) => Ok(bits | flag.bit()),
        None => Err(format!("the flags are {}", Flag::ALL.map(Flag::name).join(", "))),
    })
}
