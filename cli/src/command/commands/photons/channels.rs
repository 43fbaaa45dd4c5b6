//! The options that read photons out, and the channels while they fill.

use std::num::NonZeroU32;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::Context;
use clap::Args;

use crate::command::summary::Summary;
use crate::core::Real;
use crate::optics::{Photons, Setup};
use crate::readout::{Channels, Electronics, Readout, SignalWriter};

#[derive(Args)]
#[command(next_help_heading = "Readout")]
pub struct ChannelArguments {
    /// Write each hit channel's earliest time, charge, count and flags, for each event
    #[arg(long, value_name = "FILE.csv", group = "files")]
    pub channels: Option<PathBuf>,
    /// The map of sensors to channels, and the distributions of delay and charge [default: ideal]
    #[arg(long, value_name = "FILE.json", requires = "channels")]
    electronics: Option<PathBuf>,
    /// Read each event out this many times
    #[arg(long, value_name = "N", default_value = "1", requires = "channels")]
    readouts: NonZeroU32,
}

pub struct ChannelFile<'a> {
    path: &'a Path,
    writer: SignalWriter,
    readout: Readout,
    channels: Channels,
    seed: u64,
}

impl ChannelArguments {
    /// Starts the file, if one is asked for.
    pub fn create<R: Real>(
        &self,
        setup: &Setup<R>,
        events: impl FnOnce() -> anyhow::Result<Range<u32>>,
        seed: u64,
    ) -> anyhow::Result<Option<ChannelFile<'_>>> {
        let Some(path) = &self.channels else { return Ok(None) };
        let electronics = self.electronics.as_ref().map(Electronics::read).transpose()?;
        let readout =
            Readout::new(setup.device(), &electronics.unwrap_or_default(), setup.sensors().len())
                .with_context(|| self.electronics.as_ref().unwrap_or(path).display().to_string())?;
        let events = events()?;
        let events = if events.is_empty() { 0..1 } else { events };
        let channels = (readout.channels(events.clone(), self.readouts.get()))
            .with_context(|| format!("--channels for the events {events:?}"))?;
        Ok(Some(ChannelFile { path, writer: SignalWriter::create(path)?, readout, channels, seed }))
    }
}

impl ChannelFile<'_> {
    pub fn add<R: Real>(&mut self, photons: &Photons<R>) -> anyhow::Result<()> {
        self.readout.enqueue(photons.device(), photons.view(), self.seed, &mut self.channels)?;
        Ok(photons.device().wait()?)
    }

    pub fn finish(mut self, summary: Summary) -> anyhow::Result<Summary> {
        let signals = self.channels.read()?;
        let hits = self.writer.append(&signals)?;
        self.writer.finish()?;
        let remark =
            |count, text| if count == 0 { String::new() } else { format!("{count} ({text})") };
        let (unconnected, heavy) = (signals.unconnected_photons(), signals.heavy_photons());
        Ok(summary
            .with("hit_channels", hits)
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
