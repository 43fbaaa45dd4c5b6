//! The options that say where photons come from.

use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{bail, ensure};
use clap::{ArgGroup, Args};

use crate::command::options::numbers;
use crate::io::files::FileError;
use crate::optics::files::npy;
use crate::optics::{Beam, Source};

/// What the built-in detector gets when no source is named.
const EXAMPLE_PHOTONS: u64 = 100_000;

#[derive(Args)]
#[command(next_help_heading = "Source (repeat a file's option for one event a file)")]
#[command(group = ArgGroup::new("source"))]
#[command(group = ArgGroup::new("beam").multiple(true).conflicts_with_all(["photons", "gensteps", "torch"]))]
pub struct SourceArguments {
    /// Photons in Opticks's layout, (N, 4, 4)
    #[arg(long, value_name = "FILE.npy", group = "source")]
    photons: Vec<PathBuf>,
    /// Torch, Cerenkov and scintillation gensteps in Opticks's layout, (N, 6, 4)
    #[arg(long, value_name = "FILE.npy", group = "source")]
    gensteps: Vec<PathBuf>,
    /// A torch in Opticks's JSON
    #[arg(long, value_name = "FILE.json", group = "source")]
    torch: Vec<PathBuf>,
    /// Generate this many unpolarised photons [default for the built-in detector: 100000]
    #[arg(long, value_name = "N", group = "source")]
    #[arg(value_parser = clap::value_parser!(u64).range(..1 << 40))]
    generate: Option<u64>,
    /// Where they start [default: 0,0,0]
    #[arg(long, value_name = "X,Y,Z", group = "beam", value_parser = numbers::<3>)]
    vertex: Option<[f64; 3]>,
    /// Send them one way [default: all ways]
    #[arg(long, value_name = "X,Y,Z", group = "beam", value_parser = numbers::<3>)]
    direction: Option<[f64; 3]>,
    /// Spread them over a cone of this half angle about that way
    #[arg(long, value_name = "RADIANS", group = "beam", requires = "direction")]
    cone: Option<f64>,
    /// Their wavelength, or a range such as 350:550 [default: 420]
    #[arg(long, value_name = "NM", group = "beam", value_parser = wavelengths)]
    wavelength: Option<[f64; 2]>,
    /// The number of the first event
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub first_event: u32,
    /// The event of each photon or genstep of one source, (N,)
    #[arg(long, value_name = "FILE.npy", conflicts_with = "first_event")]
    events: Option<PathBuf>,
}

type Opener = fn(&Path) -> Result<Source<'static>, FileError>;

impl SourceArguments {
    /// An example geometry needs no source to be named.
    pub fn open(&self, is_example: bool) -> anyhow::Result<Source<'static>> {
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
                bail!("name a source: --photons, --gensteps, --torch, --tracks or --generate");
            };
            sources.push(Source::beam(self.beam()?, count));
        }
        if let Some(path) = &self.events {
            ensure!(
                sources.len() == 1,
                "--events is for one source, but there are {}",
                sources.len()
            );
            return Ok(sources.remove(0).with_event_file(path)?);
        }
        let events = self.first_event..=u32::MAX;
        ensure!(sources.len() <= events.size_hint().0, "event numbers end at {}", u32::MAX);
        let sources = events.zip(sources).map(|(event, source)| source.in_event(event));
        Ok(sources.fold(Source::default(), Source::chain))
    }

    /// From the lowest event to the highest.
    pub fn event_range(&self) -> anyhow::Result<Range<u32>> {
        let Some(path) = &self.events else {
            let files = self.photons.len() + self.gensteps.len() + self.torch.len();
            return Ok(self.first_event..self.first_event.saturating_add(files.max(1) as u32));
        };
        let events = npy::read::<u32>(path)?.values;
        let ends = events.iter().min().zip(events.iter().max());
        Ok(ends.map_or(0..0, |(&low, high)| low..high.saturating_add(1)))
    }

    fn beam(&self) -> anyhow::Result<Beam> {
        let mut beam = Beam::default();
        beam.position = self.vertex.unwrap_or_default().into();
        beam.wavelengths = self.wavelength.unwrap_or(beam.wavelengths);
        if let Some(direction) = self.direction {
            let cone = self.cone.unwrap_or(0.0);
            ensure!(direction != [0.0; 3], "--direction must not be zero");
            ensure!((0.0..=std::f64::consts::PI).contains(&cone), "--cone must be from 0 to pi");
            (beam.axis, beam.least_cos) = (direction.into(), crate::core::Real::sin_cos(cone).1);
        }
        Ok(beam)
    }
}

fn wavelengths(text: &str) -> Result<[f64; 2], &'static str> {
    let (low, high) = text.split_once(':').unwrap_or((text, text));
    match [low, high].map(str::parse::<f64>) {
        [Ok(low), Ok(high)] if 0.0 < low && low <= high && high.is_finite() => Ok([low, high]),
        _ => Err("give a positive number, or a rising range such as 350:550"),
    }
}
