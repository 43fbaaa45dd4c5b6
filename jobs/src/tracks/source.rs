//! Where the tracks of a run come from.

use std::ops::Range;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use clap::{ArgGroup, Args};
use navray_core::Real;
use navray_geometry::Detector;
use navray_navigation::files::{Carried, TrackReader};
use navray_navigation::generator::{Momentum, Polar, TrackGenerator, Values};
use navray_navigation::{Settings, Tracks};
use serde::{Deserialize, Serialize};

use crate::checks::{at_most_one, need};
use crate::shard::Shard;
use crate::written::{Written, list, numbers};

/// A file of tracks, or how to generate them.
#[derive(Args, Clone, Debug, Default, Serialize, Deserialize)]
#[command(about = None, long_about = None)]
#[command(
    next_help_heading = "Tracks (VALUES is a number, a list such as 1,10,100, or a range such as 1:100)"
)]
#[command(groups = ["source", "generator"].map(|name| ArgGroup::new(name).multiple(true)))]
#[serde(default)]
#[non_exhaustive]
pub struct SourceOptions {
    /// A table of tracks: free (track_id,x,y,z,t,px,py,pz,q) or bound (track_id, surface_index or
    /// geometry_id, loc0,loc1,phi,theta,qop,time). It may have event, pdg or m, and covariances in
    /// c00..c55. Or one of ACTS's files of particles, or a folder of them
    #[arg(long, value_name = "FILE", group = "source")]
    pub tracks: Option<PathBuf>,
    /// Generate this many tracks at random
    #[arg(long, value_name = "N", group = "source")]
    pub generate: Option<u64>,
    /// Their momentum [default: 1:100]
    #[arg(long, value_name = "VALUES", group = "generator")]
    pub p: Option<Written<Values>>,
    /// Their transverse momentum, in place of --p
    #[arg(long, value_name = "VALUES", group = "generator")]
    pub pt: Option<Written<Values>>,
    /// Their pseudorapidity [default: -3:3]
    #[arg(long, value_name = "VALUES", group = "generator")]
    pub eta: Option<Written<Values>>,
    /// Their polar angle, in place of --eta
    #[arg(long, value_name = "VALUES", group = "generator")]
    pub theta: Option<Written<Values>>,
    /// Their azimuth [default: all the way round]
    #[arg(long, value_name = "VALUES", group = "generator")]
    pub phi: Option<Written<Values>>,
    /// Their charge [default: the particle's, with either sign]
    #[arg(long, value_name = "VALUES", group = "generator")]
    pub charge: Option<Written<Values>>,
    /// Where they start [default: 0,0,0]
    #[arg(long, value_name = "X,Y,Z", group = "generator", value_parser = numbers::<3>)]
    #[serde(deserialize_with = "list")]
    pub vertex: Option<[f64; 3]>,
    /// The Gaussian widths of that start [default: 0,0,0]
    #[arg(long, value_name = "X,Y,Z", group = "generator", value_parser = numbers::<3>)]
    #[serde(deserialize_with = "list")]
    pub vertex_spread: Option<[f64; 3]>,
}

/// Tracks that come batch by batch.
pub struct Source(Origin);

enum Origin {
    /// With the most tracks that are still to come.
    File(Box<TrackReader>, usize),
    /// With the ids that are still to come.
    Generator(TrackGenerator, Range<u64>),
}

impl SourceOptions {
    /// Whether they name any tracks.
    pub fn is_given(&self) -> bool {
        self.tracks.is_some() || self.generate.is_some()
    }

    /// Fails if they do not name one source, in one way.
    pub fn check(&self) -> Result<()> {
        ensure!(self.is_given(), "name the tracks: --tracks or --generate");
        let generate = ("--generate", self.generate.is_some());
        let [p, pt, eta, theta, phi, charge] = [
            ("--p", &self.p),
            ("--pt", &self.pt),
            ("--eta", &self.eta),
            ("--theta", &self.theta),
            ("--phi", &self.phi),
            ("--charge", &self.charge),
        ]
        .map(|(name, values)| (name, values.is_some()));
        let (vertex, spread) = (
            ("--vertex", self.vertex.is_some()),
            ("--vertex-spread", self.vertex_spread.is_some()),
        );
        at_most_one(&[("--tracks", self.tracks.is_some()), generate])?;
        need(&[p, pt, eta, theta, phi, charge, vertex, spread], generate)?;
        at_most_one(&[p, pt]).and(at_most_one(&[eta, theta]))
    }

    /// All the tracks. Generated ones have the particle and the seed of `settings`.
    pub fn open(&self, settings: &Settings, detector: &Detector) -> Result<Source> {
        self.check()?;
        if let Some(path) = &self.tracks {
            let mut reader = TrackReader::open(path)?;
            reader.set_geometry_ids(detector.geometry_ids());
            return Ok(Source(Origin::File(reader.into(), usize::MAX)));
        }
        let (mut generator, charge) = (TrackGenerator::default(), settings.particle.charge);
        let of = |values: &Option<Written<Values>>| values.as_deref().cloned();
        let momentum = of(&self.pt).map(Momentum::Transverse).or(of(&self.p).map(Momentum::Total));
        let polar = of(&self.theta).map(Polar::Theta).or(of(&self.eta).map(Polar::Eta));
        generator.seed = settings.seed;
        generator.momentum = momentum.unwrap_or(generator.momentum);
        generator.polar = polar.unwrap_or(generator.polar);
        generator.phi = of(&self.phi).unwrap_or(generator.phi);
        generator.charge = of(&self.charge).unwrap_or(Values::OneOf(vec![-charge, charge]));
        generator.vertex = self.vertex.unwrap_or_default().into();
        generator.vertex_spread = self.vertex_spread.unwrap_or_default().into();
        Ok(Source(Origin::Generator(generator, 0..self.generate.unwrap_or(0))))
    }

    /// Just one shard's tracks. A file is read twice, the first time to count them.
    pub fn open_shard(
        &self,
        settings: &Settings,
        detector: &Detector,
        shard: Shard,
    ) -> Result<Source> {
        if let Some(path) =
            self.tracks.as_ref().filter(|path| path.exists() && !path.is_file() && !path.is_dir())
        {
            bail!("{}: --shard needs a file that can be read twice", path.display());
        }
        Ok(match self.open(settings, detector)?.0 {
            Origin::Generator(generator, ids) => {
                Source(Origin::Generator(generator, shard.rows(ids.end)))
            }
            Origin::File(reader, _) => {
                let rows = shard.rows(self.open(settings, detector)?.skip(u64::MAX)?);
                let mut source = Source(Origin::File(reader, rows.end as usize));
                source.skip(rows.start)?;
                source
            }
        })
    }
}

impl Source {
    /// Passes over at most `count` tracks, and returns how many there were.
    fn skip(&mut self, count: u64) -> Result<u64> {
        let mut done = 0;
        while let more @ 1.. = self.next::<f32>((count - done).min(1 << 16) as usize)?.starts.len()
        {
            done += more as u64;
        }
        Ok(done)
    }

    /// What the tracks have beside their starts.
    pub fn carried(&self) -> Carried {
        if let Origin::File(reader, _) = &self.0 { reader.carried() } else { Carried::default() }
    }

    /// How many are still to come, if that is known.
    pub fn remaining(&self) -> Option<u64> {
        if let Origin::Generator(_, ids) = &self.0 { Some(ids.end - ids.start) } else { None }
    }

    /// The next tracks; there are none after the last.
    pub fn next<R: Real>(&mut self, most: usize) -> Result<Tracks<R>> {
        Ok(match &mut self.0 {
            Origin::File(reader, left) => {
                let tracks = reader.read(most.min(*left))?;
                *left -= tracks.starts.len();
                tracks
            }
            Origin::Generator(generator, ids) => {
                let end = ids.end.min(ids.start.saturating_add(most as u64));
                generator.tracks(std::mem::replace(&mut ids.start, end)..end)?
            }
        })
    }
}
