//! The light of files of charged tracks, a piece at a time.

use std::collections::VecDeque;
use std::path::Path;

use anyhow::{Context, Result};
use navray_core::Real;
use navray_core::units::NS;
use navray_io::npy;
use navray_navigation::files::TrackReader;
use navray_navigation::{Start, Tally};
use navray_optics::charged::Tracker;
use navray_optics::{Genstep, PhotonGeometry, Source};

use super::charged::TrackOptions;
use super::numbering::Numbering;
use super::simulation::Simulation;
use crate::faults::too_many_faults;
use crate::observer::Observer;
use crate::precision::Either;
use crate::summary::Summary;
use crate::{either, map_either};

/// The fewest tracks of one launch, and the most.
const BATCH: [usize; 2] = [32, 1 << 14];
/// The gensteps that a launch aims at, on a CPU and on a GPU.
const GENSTEPS: [usize; 2] = [1 << 16, 1 << 20];

/// Moves tracks as their light is needed.
pub struct TrackLight<'a> {
    options: &'a TrackOptions,
    tracker: Either<Tracker<'a, f32>, Tracker<'a, f64>>,
    seed: u64,
    first_event: u32,
    /// Whether the files have a column of events that counts.
    has_own_events: bool,
    wanted_gensteps: usize,
    pass: Pass<'a>,
    /// Light that was made to count it, and cannot be made again.
    kept: VecDeque<Source<'static>>,
    file: Option<npy::Writer<f32>>,
}

/// How far the tracks have been read.
struct Pass<'a> {
    paths: std::slice::Iter<'a, std::path::PathBuf>,
    open: Option<OpenFile<'a>>,
    numbering: Numbering,
    batch: usize,
    tally: Tally,
    gensteps: u64,
}

struct OpenFile<'a> {
    path: &'a Path,
    reader: TrackReader,
    /// The event of all its tracks, if they get one together.
    event: Option<u32>,
}

/// The light of consecutive tracks whose times count from one epoch, in ns.
#[derive(Default)]
struct Period {
    epoch: f64,
    gensteps: Vec<Genstep>,
    events: Vec<u32>,
}

impl<'a> TrackLight<'a> {
    pub fn open(
        options: &'a TrackOptions,
        geometry: &PhotonGeometry,
        simulation: &'a Simulation,
        first_event: u32,
    ) -> Result<Self> {
        let tracker =
            map_either!(&simulation.setup, |setup| options.motion.tracker(geometry, setup)?);
        // A name that is misspelt should not wait for the files before it.
        for path in options.tracks.iter().skip(1).filter(|path| path.is_file() || !path.exists()) {
            TrackReader::open(path)?;
        }
        let pass = Pass::begin(options, first_event)?;
        let create = |path| npy::Writer::create(path, None, &[6, 4]);
        Ok(Self {
            options,
            tracker,
            seed: simulation.settings.transport.seed,
            first_event,
            has_own_events: pass.open.as_ref().is_some_and(|file| file.event.is_none())
                && !options.event_per_track,
            wanted_gensteps: GENSTEPS[usize::from(simulation.device().is_gpu())],
            pass,
            kept: VecDeque::new(),
            file: options.gensteps_out.as_deref().map(create).transpose()?,
        })
    }

    pub fn warnings(&self) -> &[String] {
        either!(&self.tracker, |tracker| tracker.warnings())
    }

    /// Whether events are known never to fall from one track to the next.
    pub fn events_rise(&self) -> bool {
        !self.has_own_events
    }

    /// The light of some more tracks, or `None` after the last.
    pub fn next_piece(&mut self) -> Result<Option<Source<'static>>> {
        self.kept.pop_front().map_or_else(|| self.make_piece(), |piece| Ok(Some(piece)))
    }

    fn make_piece(&mut self) -> Result<Option<Source<'static>>> {
        let Self { options, seed, wanted_gensteps, pass, .. } = self;
        let periods =
            either!(&self.tracker, |tracker| pass.run(options, tracker, *seed, *wanted_gensteps))?;
        let Some(periods) = periods else { return Ok(None) };
        // The gensteps of a lone event 0 need no numbers.
        let are_numbered = self.has_own_events
            || options.event_per_track
            || options.tracks.len() > 1
            || self.first_event > 0;
        let mut source = Source::default();
        for Period { epoch, gensteps, events } in periods {
            if let Some(file) = &mut self.file {
                let mut rows = gensteps.clone();
                rows.iter_mut().for_each(|row| row.time = (f64::from(row.time) + epoch) as f32);
                file.append(&rows)?;
                if are_numbered {
                    file.append_labels(&events)?;
                }
            }
            source = source.chain(Source::gensteps_after(gensteps, epoch).with_events(events)?);
        }
        Ok(Some(source))
    }

    /// Runs all the tracks to count their photons, and goes back to the first. The light of a pipe,
    /// which cannot be read again, is kept.
    pub fn count_photons(&mut self, observer: &mut dyn Observer) -> Result<u64> {
        let has_pipe =
            self.options.tracks.iter().any(|it| it.exists() && !it.is_file() && !it.is_dir());
        let (file, mut photons) = (self.file.take_if(|_| !has_pipe), 0);
        observer.begin("photons to share", None);
        while let Some(piece) = self.make_piece()? {
            observer.advance(piece.len())?;
            photons += piece.len();
            self.kept.extend(has_pipe.then_some(piece));
        }
        if !has_pipe {
            (self.pass, self.file) = (Pass::begin(self.options, self.first_event)?, file);
        }
        Ok(photons)
    }

    /// The light as far as the photon in this row.
    pub fn up_to(&mut self, row: u64, observer: &mut dyn Observer) -> Result<Source<'static>> {
        let (mut source, mut photons) = (Source::default(), 0);
        while photons <= row
            && let Some(piece) = self.make_piece()?
        {
            observer.advance(0)?;
            photons += piece.len();
            source = source.chain(piece);
        }
        Ok(source)
    }

    /// How faults ended over 1% of the tracks, if they did.
    pub fn failure(&self) -> Option<String> {
        too_many_faults("tracks", self.pass.tally.statuses())
    }

    pub fn finish(self, summary: Summary) -> Result<Summary> {
        let Pass { tally, gensteps, .. } = self.pass;
        let statuses = tally.statuses().map(|(status, count)| (status.name(), count));
        let (summary, path) = (summary.with("tracks", tally.tracks()), tally.mean_path());
        self.file.map(npy::Writer::finish).transpose()?;
        Ok(summary
            .with_counts("track_statuses", statuses)
            .with_text("mean_path_mm", path, format_args!("{path:.2}"))
            .with("gensteps", gensteps)
            .with_output("gensteps_out", self.options.gensteps_out.as_deref()))
    }
}

impl<'a> Pass<'a> {
    fn begin(options: &'a TrackOptions, first_event: u32) -> Result<Self> {
        let mut pass = Self {
            paths: options.tracks.iter(),
            open: None,
            numbering: Numbering::counting_from(first_event),
            batch: BATCH[0],
            tally: Tally::default(),
            gensteps: 0,
        };
        pass.open_next(options.event_per_track).map(|()| pass)
    }

    fn open_next(&mut self, per_track: bool) -> Result<()> {
        self.open = None;
        let Some(path) = self.paths.next() else { return Ok(()) };
        let reader = TrackReader::open(path)?;
        let event = self.numbering.begin_file(reader.carried().events && !per_track, per_track);
        let event = event.with_context(|| path.display().to_string())?;
        self.open = Some(OpenFile { path, reader, event });
        Ok(())
    }

    /// Moves the next tracks, as many as should make `wanted` gensteps.
    fn run<R: Real>(
        &mut self,
        options: &TrackOptions,
        tracker: &Tracker<'_, R>,
        seed: u64,
        wanted: usize,
    ) -> Result<Option<Vec<Period>>> {
        let (tracks, path, event) = loop {
            let Some(OpenFile { path, reader, event }) = &mut self.open else { return Ok(None) };
            let tracks = reader.read::<f64>(self.batch)?;
            if !tracks.starts.is_empty() {
                break (tracks, *path, *event);
            }
            self.open_next(options.event_per_track)?;
        };
        let name = || path.display().to_string();
        options.motion.check(&tracks).with_context(name)?;
        let (starts, epochs): (Vec<_>, Vec<_>) =
            tracks.starts.iter().filter_map(within_epoch::<R>).unzip();
        let events = self.numbering.of(&tracks, event).with_context(name)?;
        let light = tracker.run(&starts, &events, seed)?;
        self.tally.add(&starts, &light.outcomes.to_vec()?);

        let (gensteps, events) = (light.gensteps.to_vec()?, light.events.to_vec()?);
        self.gensteps += gensteps.len() as u64;
        // It grows by steps, since later tracks may be far brighter.
        self.batch = (wanted * starts.len() / gensteps.len().max(1))
            .min(4 * self.batch)
            .clamp(BATCH[0], BATCH[1]);
        let (firsts, mut periods) = (light.firsts.to_vec()?, Vec::<Period>::new());
        for (track, &epoch) in epochs.iter().enumerate() {
            let end =
                if track + 1 < epochs.len() { firsts[track + 1] as usize } else { gensteps.len() };
            let own = firsts[track] as usize..end;
            if periods.last().is_none_or(|last| last.epoch != epoch) {
                periods.push(Period { epoch, ..Period::default() });
            }
            let period = periods.last_mut().expect("there is one by now");
            period.gensteps.extend_from_slice(&gensteps[own.clone()]);
            period.events.extend_from_slice(&events[own]);
        }
        Ok(Some(periods))
    }
}

/// A free start with its time counted from an epoch, and that epoch in ns.
fn within_epoch<R: Real>(start: &Start<f64>) -> Option<(Start<R>, f64)> {
    /// Within this many ns, a sum in `f32` is good to well under a picosecond.
    const SPAN: f64 = 256.0;
    let (position, time, momentum, charge) = start.as_free()?;
    let epoch = if time.is_finite() { (time / NS / SPAN).trunc() * SPAN } else { 0.0 };
    Some((Start::free(start.id(), position, time - epoch * NS, momentum, charge).cast(), epoch))
}
