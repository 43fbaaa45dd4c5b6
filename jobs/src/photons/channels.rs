//! The options that read photons out, and the channels while they fill.

use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Args;
use navray_core::Real;
use navray_optics::Batch;
use navray_readout::{Electronics, HitChannels, Readout, SignalWriter};
use serde::{Deserialize, Serialize};

use super::simulation::Simulation;
use crate::checks::need;
use crate::summary::Summary;

/// How detected photons become signals of channels.
#[derive(Args, Clone, Debug, Default, Serialize, Deserialize)]
#[command(about = None, long_about = None, next_help_heading = "Readout")]
#[serde(default)]
#[non_exhaustive]
pub struct ReadoutOptions {
    /// Write each hit channel's earliest time, charge, count and flags, for each event
    #[arg(long, value_name = "FILE")]
    pub channels: Option<PathBuf>,
    /// The map of sensors to channels, and the distributions of delay and charge [default: ideal]
    #[arg(long, value_name = "FILE.json")]
    pub electronics: Option<PathBuf>,
    /// Read each event out this many times [default: 1]
    #[arg(long, value_name = "N")]
    pub readouts: Option<NonZeroU32>,
}

pub struct ChannelFile<'a> {
    path: &'a Path,
    writer: SignalWriter,
    channels: HitChannels,
    rows: u64,
    events_rise: bool,
    seed: u64,
}

impl ReadoutOptions {
    pub(super) fn check(&self) -> Result<()> {
        let options = [
            ("--electronics", self.electronics.is_some()),
            ("--readouts", self.readouts.is_some()),
        ];
        need(&options, ("--channels", self.channels.is_some()))
    }

    /// Starts the file, if one is asked for. If events never fall, each is written once it is over.
    pub(super) fn create(
        &self,
        simulation: &Simulation,
        events_rise: bool,
    ) -> Result<Option<ChannelFile<'_>>> {
        let Some(path) = &self.channels else { return Ok(None) };
        let electronics = self.electronics.as_ref().map(Electronics::read).transpose()?;
        let readout = Readout::new(
            simulation.device(),
            &electronics.unwrap_or_default(),
            simulation.sensors().len(),
        )
        .with_context(|| self.electronics.as_ref().unwrap_or(path).display().to_string())?;
        let channels = HitChannels::new(readout, self.readouts.map_or(1, NonZeroU32::get))?;
        let (writer, seed) = (SignalWriter::create(path)?, simulation.settings.transport.seed);
        Ok(Some(ChannelFile { path, writer, channels, rows: 0, events_rise, seed }))
    }
}

impl ChannelFile<'_> {
    pub fn add<R: Real>(&mut self, batch: &Batch<'_, R>) -> Result<()> {
        let [first, last] = batch.events;
        self.channels.add(batch.photons, first..=last, self.seed)?;
        if self.events_rise { self.write(Some(last)) } else { Ok(()) }
    }

    /// Writes the events before `end`, or all.
    fn write(&mut self, end: Option<u32>) -> Result<()> {
        Ok(self.channels.drain(end, |hits| {
            self.rows += hits.len() as u64;
            self.writer.append_hits(hits)
        })?)
    }

    pub fn finish(mut self, summary: Summary) -> Result<Summary> {
        self.write(None)?;
        self.writer.finish()?;
        let remark =
            |count, text| if count == 0 { String::new() } else { format!("{count} ({text})") };
        let (unconnected, heavy) =
            (self.channels.unconnected_photons(), self.channels.heavy_photons());
        Ok(summary
            .with("hit_channels", self.rows)
            .with_text(
                "unconnected_photons",
                unconnected,
                remark(unconnected, "detected, but in no channel"),
            )
            .with_text(
                "heavy_photons",
                heavy,
                remark(heavy, "weight above 1: only counts and charges are unbiased"),
            )
            .with_output("channels", Some(self.path)))
    }
}
