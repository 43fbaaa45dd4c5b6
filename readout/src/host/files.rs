//! The JSON file of electronics, and the table of signals.

use std::path::Path;

use navray_io::files::{Content, FileError, json};
use navray_io::table::{Cells, Kind, TableWriter};
use serde::Deserialize;

use crate::host::channels::Signals;
use crate::host::electronics::{Distribution, Electronics};
use crate::host::hit_channels::ChannelHit;

const VERSION: u32 = 1;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ElectronicsFile {
    version: u32,
    channels: Option<Vec<Option<u32>>>,
    time_ns: Option<DistributionEntry>,
    charge: Option<DistributionEntry>,
}

#[derive(Deserialize)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "expected a number, an object of mean and sigma, or one of the lists values and cdf"
)]
enum DistributionEntry {
    Fixed(f64),
    Gaussian { mean: f64, sigma: f64 },
    Table { values: Vec<f64>, cdf: Vec<f64> },
}

impl Electronics {
    /// Reads a JSON file. What it leaves out has the default.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let path = path.as_ref();
        let file: ElectronicsFile =
            Content::expect(&[Content::Electronics], path, || json::read(path))?;
        if file.version != VERSION {
            let cause = format!("found {}, but only {VERSION} is known", file.version);
            return Err(FileError::at(path, "version", cause));
        }
        let distribution = |place, entry, default| {
            match entry {
                None => Ok(default),
                Some(DistributionEntry::Fixed(value)) => Distribution::fixed(value),
                Some(DistributionEntry::Gaussian { mean, sigma }) => {
                    Distribution::gaussian(mean, sigma)
                }
                Some(DistributionEntry::Table { values, cdf }) => {
                    Distribution::from_cdf(&values, &cdf)
                }
            }
            .map_err(|cause| FileError::at(path, place, cause))
        };
        let ideal = Self::default();
        Ok(Self {
            channels: file.channels,
            time: distribution("time_ns", file.time_ns, ideal.time)?,
            charge: distribution("charge", file.charge, ideal.charge)?,
        })
    }
}

/// A table of `event,readout,channel,time,charge,count,flags`, with a row for each hit.
#[derive(Debug)]
pub struct SignalWriter(TableWriter);

impl SignalWriter {
    /// Starts the file, which appears only when it is finished.
    pub fn create(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let columns = [
            Kind::U32.named(["event", "readout", "channel"]),
            Kind::F64.named(["time", "charge"]),
            Kind::U64.named(["count"]),
            Kind::U32.named(["flags"]),
        ]
        .concat();
        TableWriter::create(path.as_ref(), columns).map(Self)
    }

    /// Appends hits by event, readout and channel, and returns how many.
    pub fn append(&mut self, signals: &Signals) -> Result<u64, FileError> {
        let (events, readouts) = (signals.events(), signals.readouts());
        let trials = events.len() * readouts as usize;
        let hits = |trial: usize| {
            let (event, readout) =
                (events.start + trial as u32 / readouts, trial as u32 % readouts);
            let hits =
                (0_u32..).zip(signals.trial(event, readout)).filter(|(_, signal)| signal.is_hit());
            hits.map(move |(channel, signal)| ChannelHit { event, readout, channel, signal })
        };
        self.0.append(trials, |trial, cells| hits(trial).for_each(|hit| row(&hit, cells)))?;
        Ok((0..trials).map(|trial| hits(trial).count() as u64).sum())
    }

    /// Appends these hits.
    pub fn append_hits(&mut self, hits: &[ChannelHit]) -> Result<(), FileError> {
        self.0.append(hits.len(), |place, cells| row(&hits[place], cells))
    }

    /// Completes the file and gives it its name.
    pub fn finish(self) -> Result<(), FileError> {
        self.0.finish()
    }
}

fn row(&ChannelHit { event, readout, channel, signal }: &ChannelHit, cells: &mut Cells) {
    cells.integer(event).integer(readout).integer(channel).reals([signal.time, signal.charge]);
    cells.integer(signal.count).integer(signal.flags).end_row();
}
