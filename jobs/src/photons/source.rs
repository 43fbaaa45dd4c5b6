//! The options that say where photons come from.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Result, bail, ensure};
use clap::Args;
use navray_core::Real;
use navray_io::files::FileError;
use navray_optics::{Beam, Source};
use serde::{Deserialize, Serialize};

use crate::checks::{Given, apart, at_most_one, need};
use crate::files::Files;
use crate::written::{Written, list, numbers, one_or_more};

/// What the built-in detector gets when no source is named.
const EXAMPLE_PHOTONS: u64 = 100_000;
/// A photon's place in its event has 40 bits.
const MOST_PHOTONS: u64 = 1 << 40;

/// Files of photons or gensteps, or a beam.
#[derive(Args, Clone, Debug, Default, Serialize, Deserialize)]
#[command(about = None, long_about = None, next_help_heading = "Source (repeat a file's option for one event a file)")]
#[serde(default)]
#[non_exhaustive]
pub struct SourceOptions {
    /// Photons in Opticks's layout, (N, 4, 4)
    #[arg(long, value_name = "FILE.npy")]
    #[serde(deserialize_with = "one_or_more")]
    pub photons: Vec<PathBuf>,
    /// Torch, Cerenkov and scintillation gensteps in Opticks's layout, (N, 6, 4)
    #[arg(long, value_name = "FILE.npy")]
    #[serde(deserialize_with = "one_or_more")]
    pub gensteps: Vec<PathBuf>,
    /// A torch in Opticks's JSON
    #[arg(long, value_name = "FILE.json")]
    #[serde(deserialize_with = "one_or_more")]
    pub torch: Vec<PathBuf>,
    /// Generate this many unpolarised photons [default for the built-in detector: 100000]
    #[arg(long, value_name = "N")]
    pub generate: Option<u64>,
    /// Where they start [default: 0,0,0]
    #[arg(long, value_name = "X,Y,Z", value_parser = numbers::<3>)]
    #[serde(deserialize_with = "list")]
    pub vertex: Option<[f64; 3]>,
    /// Send them one way [default: all ways]
    #[arg(long, value_name = "X,Y,Z", value_parser = numbers::<3>)]
    #[serde(deserialize_with = "list")]
    pub direction: Option<[f64; 3]>,
    /// Spread them over a cone of this half angle about that way
    #[arg(long, value_name = "RADIANS")]
    pub cone: Option<f64>,
    /// Their wavelength, or a range such as 350:550 [default: 420]
    #[arg(long, value_name = "NM")]
    pub wavelength: Option<Written<Wavelengths>>,
    /// The number of the first event
    #[arg(long, value_name = "N", default_value_t)]
    pub first_event: u32,
    /// The event of each photon or genstep of one source, (N,)
    #[arg(long, value_name = "FILE.npy")]
    pub events: Option<PathBuf>,
}

/// A source whose photons have their events.
pub struct Numbered {
    pub source: Source<'static>,
    /// Whether those are known never to fall.
    pub events_rise: bool,
}

type Opener = fn(&Path) -> Result<Source<'static>, FileError>;

impl SourceOptions {
    pub(super) fn files(&self, files: &mut Files) {
        files.read(&self.photons).read(&self.gensteps).read(&self.torch).read(&self.events);
    }

    /// `tracks` and `deposits` are the other sources.
    pub(super) fn check(&self, [tracks, deposits]: [Given; 2]) -> Result<()> {
        let files = [
            ("--photons", !self.photons.is_empty()),
            ("--gensteps", !self.gensteps.is_empty()),
            ("--torch", !self.torch.is_empty()),
            tracks,
            deposits,
        ];
        let beam @ [_, direction, cone, _] = [
            ("--vertex", self.vertex.is_some()),
            ("--direction", self.direction.is_some()),
            ("--cone", self.cone.is_some()),
            ("--wavelength", self.wavelength.is_some()),
        ];
        at_most_one(&[&files[..], &[("--generate", self.generate.is_some())]].concat())?;
        apart(&beam, &files)?;
        need(&[cone], direction)?;
        apart(
            &[("--events", self.events.is_some())],
            &[("--first-event", self.first_event != 0), tracks, deposits],
        )?;
        at_most_one(&[("--first-event", self.first_event != 0), deposits])?;
        ensure!(self.generate < Some(MOST_PHOTONS), "--generate must be less than {MOST_PHOTONS}");
        Ok(())
    }

    /// An example geometry needs no source to be named.
    pub(super) fn open(&self, is_example: bool) -> Result<Numbered> {
        let kinds: [(_, Opener); 3] = [
            (&self.photons, |path| Source::photon_file(path)),
            (&self.gensteps, |path| Source::genstep_file(path)),
            (&self.torch, |path| Source::torch_file(path)),
        ];
        let files =
            kinds.into_iter().flat_map(|(paths, open)| paths.iter().map(move |it| open(it)));
        let mut sources = files.collect::<Result<Vec<_>, _>>()?;
        if sources.is_empty() {
            let Some(count) = self.generate.or(is_example.then_some(EXAMPLE_PHOTONS)) else {
                bail!(
                    "name a source: --photons, --gensteps, --torch, --tracks, --deposits or --generate"
                );
            };
            sources.push(Source::beam(self.beam()?, count));
        }
        if let Some(path) = &self.events {
            ensure!(
                sources.len() == 1,
                "--events is for one source, but there are {}",
                sources.len()
            );
            return Ok(Numbered {
                source: sources.remove(0).with_event_file(path)?,
                events_rise: false,
            });
        }
        let events = self.first_event..=u32::MAX;
        ensure!(sources.len() <= events.size_hint().0, "event numbers end at {}", u32::MAX);
        let events_rise = sources.iter().all(|source| source.own_events().is_empty());
        let (mut whole, mut owners) = (Source::default(), BTreeMap::new());
        for (place, (event, source)) in events.zip(sources).enumerate() {
            // Only gensteps have their own events, so only they can clash.
            let name = |place: usize| self.gensteps[place].display();
            let (own, first) = (source.own_events(), source.own_events().first().copied());
            if let Some(first) = first {
                ensure!(
                    self.first_event == 0 || event == first,
                    "{}: these gensteps have their own events, from {first}; give no --first-event",
                    name(place)
                );
            }
            for event in own.iter().copied().chain(first.is_none().then_some(event)) {
                if let Some(other) = owners.insert(event, place) {
                    bail!(
                        "{}: these gensteps would be in event {event}, as those of {} are; run the files apart",
                        name(place),
                        name(other)
                    );
                }
            }
            whole = whole.chain(if first.is_some() { source } else { source.in_event(event) });
        }
        Ok(Numbered { source: whole, events_rise })
    }

    fn beam(&self) -> Result<Beam> {
        let mut beam = Beam::default();
        beam.position = self.vertex.unwrap_or_default().into();
        beam.wavelengths = self.wavelength.as_deref().map_or(beam.wavelengths, |range| range.0);
        self.direction.map_or(Ok(beam), |direction| aim(beam, direction, self.cone.unwrap_or(0.0)))
    }
}

/// Sends a beam one way, within a cone of this half angle in radians.
pub fn aim(mut beam: Beam, direction: [f64; 3], cone: f64) -> Result<Beam> {
    ensure!(direction != [0.0; 3], "--direction must not be zero");
    ensure!((0.0..=std::f64::consts::PI).contains(&cone), "--cone must be from 0 to pi");
    (beam.axis, beam.least_cos) = (direction.into(), Real::sin_cos(cone).1);
    Ok(beam)
}

/// The shortest and the longest, in nm. It parses from `420` or `350:550`.
#[derive(Clone, Copy, Debug)]
pub struct Wavelengths(pub(super) [f64; 2]);

impl FromStr for Wavelengths {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (low, high) = text.split_once(':').unwrap_or((text, text));
        match [low, high].map(str::parse::<f64>) {
            [Ok(low), Ok(high)] if 0.0 < low && low <= high && high.is_finite() => {
                Ok(Self([low, high]))
            }
            _ => Err("give a positive number, or a rising range such as 350:550"),
        }
    }
}
