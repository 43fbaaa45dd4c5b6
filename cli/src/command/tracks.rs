//! Where the tracks of a command come from, and their way through a propagator into files.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{bail, ensure};
use clap::{ArgGroup, Args};

use crate::command::options::{Common, numbers};
use crate::command::progress::Progress;
use crate::command::shard::Shard;
use crate::command::summary::Summary;
use crate::core::Real;
use crate::geometry::{Detector, GeometryIds};
use crate::navigation::files::{Carried, Content, ResultWriter, TrackReader};
use crate::navigation::generator::{Momentum, Polar, TrackGenerator, Values};
use crate::navigation::{Particle, Propagator, Results, Settings, Tally, Tracks};

#[derive(Args)]
#[command(
    next_help_heading = "Tracks (VALUES is a number, a list such as 1,10,100, or a range such as 1:100)"
)]
#[command(group = ArgGroup::new("source").required(true))]
#[command(group = ArgGroup::new("generator").multiple(true).conflicts_with("tracks"))]
pub struct TrackArguments {
    /// A CSV file of tracks: free (track_id,x,y,z,t,px,py,pz,q) or bound (track_id, surface_index or
    /// geometry_id, loc0,loc1,phi,theta,qop,time). It may have event, pdg or m, and covariances in
    /// c00..c55. Or one of ACTS's files of particles, or a folder of them
    #[arg(long, value_name = "FILE", group = "source")]
    tracks: Option<PathBuf>,
    /// Generate this many tracks at random
    #[arg(long, value_name = "N", group = "source")]
    generate: Option<u64>,
    /// Their momentum [default: 1:100]
    #[arg(long, value_name = "VALUES", group = "generator")]
    p: Option<Values>,
    /// Their transverse momentum, in place of --p
    #[arg(long, value_name = "VALUES", group = "generator", conflicts_with = "p")]
    pt: Option<Values>,
    /// Their pseudorapidity [default: -3:3]
    #[arg(long, value_name = "VALUES", group = "generator")]
    eta: Option<Values>,
    /// Their polar angle, in place of --eta
    #[arg(long, value_name = "VALUES", group = "generator", conflicts_with = "eta")]
    theta: Option<Values>,
    /// Their azimuth [default: all the way round]
    #[arg(long, value_name = "VALUES", group = "generator")]
    phi: Option<Values>,
    /// Their charge [default: the particle's, with either sign]
    #[arg(long, value_name = "VALUES", group = "generator")]
    charge: Option<Values>,
    /// Where they start [default: 0,0,0]
    #[arg(long, value_name = "X,Y,Z", group = "generator", value_parser = numbers::<3>)]
    vertex: Option<[f64; 3]>,
    /// The Gaussian widths of that start [default: 0,0,0]
    #[arg(long, value_name = "X,Y,Z", group = "generator", value_parser = numbers::<3>)]
    vertex_spread: Option<[f64; 3]>,
}

pub enum Source {
    /// With the most tracks that are still to come.
    File(Box<TrackReader>, usize),
    /// With the ids that are still to come.
    Generator(TrackGenerator, Range<u64>),
}

impl TrackArguments {
    pub fn is_given(&self) -> bool {
        self.tracks.is_some() || self.generate.is_some()
    }

    pub fn open(&self, settings: &Settings, detector: &Detector) -> anyhow::Result<Source> {
        if let Some(path) = &self.tracks {
            let mut reader = TrackReader::open(path)?;
            reader.set_geometry_ids(detector.geometry_ids());
            return Ok(Source::File(reader.into(), usize::MAX));
        }
        let (mut generator, charge) = (TrackGenerator::default(), settings.particle.charge);
        let momentum =
            self.pt.clone().map(Momentum::Transverse).or(self.p.clone().map(Momentum::Total));
        let polar = self.theta.clone().map(Polar::Theta).or(self.eta.clone().map(Polar::Eta));
        generator.seed = settings.seed;
        generator.momentum = momentum.unwrap_or(generator.momentum);
        generator.polar = polar.unwrap_or(generator.polar);
        generator.phi = self.phi.clone().unwrap_or(generator.phi);
        generator.charge = self.charge.clone().unwrap_or(Values::OneOf(vec![-charge, charge]));
        generator.vertex = self.vertex.unwrap_or_default().into();
        generator.vertex_spread = self.vertex_spread.unwrap_or_default().into();
        Ok(Source::Generator(generator, 0..self.generate.unwrap_or(0)))
    }

    /// Just one shard's tracks. A file is read twice, the first time to count them.
    pub fn open_shard(
        &self,
        settings: &Settings,
        detector: &Detector,
        shard: Shard,
    ) -> anyhow::Result<Source> {
        if let Some(path) =
            self.tracks.as_ref().filter(|path| path.exists() && !path.is_file() && !path.is_dir())
        {
            bail!("{}: --shard needs a file that can be read twice", path.display());
        }
        Ok(match self.open(settings, detector)? {
            Source::Generator(generator, ids) => Source::Generator(generator, shard.rows(ids.end)),
            Source::File(reader, _) => {
                let rows = shard.rows(self.open(settings, detector)?.skip(u64::MAX)?);
                let mut source = Source::File(reader, rows.end as usize);
                source.skip(rows.start)?;
                source
            }
        })
    }
}

impl Source {
    /// Passes over at most `count` tracks, and returns how many there were.
    fn skip(&mut self, count: u64) -> anyhow::Result<u64> {
        let mut done = 0;
        while let more @ 1.. = self.next::<f32>((count - done).min(1 << 16) as usize)?.starts.len()
        {
            done += more as u64;
        }
        Ok(done)
    }

    pub fn carried(&self) -> Carried {
        if let Self::File(reader, _) = self { reader.carried() } else { Carried::default() }
    }

    /// The next tracks; there are none after the last.
    pub fn next<R: Real>(&mut self, most: usize) -> anyhow::Result<Tracks<R>> {
        Ok(match self {
            Self::File(reader, left) => {
                let tracks = reader.read(most.min(*left))?;
                *left -= tracks.starts.len();
                tracks
            }
            Self::Generator(generator, ids) => {
                let end = ids.end.min(ids.start.saturating_add(most as u64));
                generator.tracks(std::mem::replace(&mut ids.start, end)..end)?
            }
        })
    }

    pub fn progress(&self) -> Progress {
        Progress::new(
            "tracks",
            if let Self::Generator(_, ids) = self { Some(ids.end - ids.start) } else { None },
        )
    }
}

/// Fails if a track says that it is something else than the `particle` that the user named.
pub fn check_species<R: Real>(tracks: &Tracks<R>, particle: Particle<f64>) -> anyhow::Result<()> {
    let differs =
        |own: &Particle<R>| (own.mass.to_f64() - particle.mass).abs() > 0.01 * particle.mass;
    match tracks.starts.iter().zip(&tracks.particles).find(|(_, own)| differs(own)) {
        Some((start, own)) => bail!(
            "track {} has a mass of {} GeV by its own columns, but the particle of this run has {} GeV",
            start.id(),
            own.mass,
            particle.mass
        ),
        None => Ok(()),
    }
}

/// A file that a command may be asked for: its key in the summary, its content and its path.
pub type Wanted<'a> = (&'static str, Content, Option<&'a Path>);

/// Propagates all the tracks of `source` into the files, with `prepare` applied to each batch.
/// `columns` says what the tracks carry after that, and names the surfaces. `observe` sees each batch's results.
pub fn stream<R: Real>(
    propagator: &Propagator<R>,
    mut source: Source,
    prepare: impl Fn(&mut Tracks<R>) -> anyhow::Result<()>,
    mut observe: impl FnMut(&Tracks<R>, &Results<R>),
    columns: (Carried, Option<GeometryIds>),
    files: &[Wanted<'_>],
    common: &Common,
) -> anyhow::Result<Summary> {
    let (mut writers, mut paths) = (Vec::new(), Vec::new());
    for (content, path) in files.iter().filter_map(|&(_, content, path)| Some((content, path?))) {
        writers.push(ResultWriter::create::<R>(
            path,
            content,
            propagator.settings(),
            columns.0,
            columns.1.clone(),
        )?);
        let absolute = std::path::absolute(path)?;
        ensure!(!paths.contains(&absolute), "{}: two outputs have this name", path.display());
        paths.push(absolute);
    }

    let (start, progress, mut tally) = (Instant::now(), source.progress(), Tally::default());
    let mut kernel = None;
    let next = |most| {
        let mut tracks = source.next(most)?;
        prepare(&mut tracks)?;
        anyhow::Ok((!tracks.starts.is_empty()).then_some(tracks))
    };
    propagator.stream(next, |tracks, results| {
        writers.iter_mut().try_for_each(|writer| writer.append(&tracks, &results))?;
        observe(&tracks, &results);
        kernel = kernel.or(results.kernel());
        tally.add(&tracks.starts, &results.outcomes);
        progress.advance(tracks.starts.len() as u64);
        Ok(())
    })?;
    writers.into_iter().try_for_each(ResultWriter::finish)?;

    let summary = with_tally(Summary::on(propagator.device(), common.precision), &tally);
    let summary = summary.with("kernel", kernel).with_time(start.elapsed(), tally.tracks());
    Ok(files.iter().fold(summary, |summary, &(key, _, path)| summary.with_output(key, path)))
}

fn with_tally(summary: Summary, tally: &Tally) -> Summary {
    let counts = tally.statuses().map(|(status, count)| (status.name().to_owned(), count.into()));
    let seen = tally.statuses().filter(|&(_, count)| count > 0);
    let seen: Vec<_> = seen.map(|(status, count)| format!("{status} {count}")).collect();
    let fault = tally.first_fault();
    let (hits, path, steps) = (tally.sensitive_hits(), tally.mean_path(), tally.mean_steps());
    summary
        .with("tracks", tally.tracks())
        .with_text("statuses", counts.collect::<serde_json::Map<_, _>>(), seen.join(", "))
        .with_text(
            "first_fault",
            fault.map(|(id, status)| serde_json::json!({"track_id": id, "status": status.name()})),
            fault.map_or(String::new(), |(id, status)| format!("track {id}: {status}")),
        )
        .with_text(
            "sensitive_hits",
            hits,
            format_args!("{hits} ({:.3} a track)", tally.mean_sensitive_hits()),
        )
        .with_text("mean_path_mm", path, format_args!("{path:.2}"))
        .with_text("mean_steps", steps, format_args!("{steps:.2}"))
}
