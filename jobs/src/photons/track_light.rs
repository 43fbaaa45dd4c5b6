//! The gensteps of files of charged tracks.

use std::path::Path;

use anyhow::{Context, Result};
use navray_core::Real;
use navray_core::units::NS;
use navray_navigation::files::TrackReader;
use navray_navigation::{Start, Tally};
use navray_optics::PhotonGeometry;
use navray_optics::charged::{Showers, Tracker};

use super::charged::TrackOptions;
use super::light::{GenstepMaker, Period, has_pipe};
use super::numbering::Numbering;
use super::simulation::Simulation;
use crate::faults::too_many_faults;
use crate::precision::Either;
use crate::summary::Summary;
use crate::{either, map_either};

/// The fewest tracks of one launch, and the most.
const BATCH: [usize; 2] = [32, 1 << 14];
/// The gensteps that a launch aims at, on a CPU and on a GPU.
const GENSTEPS: [usize; 2] = [1 << 16, 1 << 20];

/// Moves tracks as their light is needed.
pub struct TrackSteps<'a> {
    options: &'a TrackOptions,
    tracker: Either<Tracker<'a, f32>, Tracker<'a, f64>>,
    seed: u64,
    first_event: u32,
    /// Whether the files have a column of events that counts.
    has_own_events: bool,
    wanted_gensteps: usize,
    pass: Pass<'a>,
    /// A pass that makes no photons, and only finds out whether the whole run's showers are too
    /// bright. It begins once those so far are, so that a refusal need not wait for the photons.
    scout: Option<Pass<'a>>,
    is_cleared: bool,
}

/// How far the tracks have been read.
struct Pass<'a> {
    paths: std::slice::Iter<'a, std::path::PathBuf>,
    open: Option<OpenFile<'a>>,
    numbering: Numbering,
    batch: usize,
    tally: Tally,
    showers: Showers,
}

struct OpenFile<'a> {
    path: &'a Path,
    reader: TrackReader,
    /// The event of all its tracks, if they get one together.
    event: Option<u32>,
}

impl<'a> TrackSteps<'a> {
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
        Ok(Self {
            options,
            tracker,
            seed: simulation.settings.transport.seed,
            first_event,
            has_own_events: pass.open.as_ref().is_some_and(|file| file.event.is_none())
                && !options.event_per_track,
            wanted_gensteps: GENSTEPS[usize::from(simulation.device().is_gpu())],
            pass,
            scout: None,
            is_cleared: false,
        })
    }
}

impl GenstepMaker for TrackSteps<'_> {
    fn warnings(&self) -> &[String] {
        either!(&self.tracker, |tracker| tracker.warnings())
    }

    fn events_rise(&self) -> bool {
        !self.has_own_events
    }

    fn has_events(&self) -> bool {
        let options = self.options;
        self.has_own_events
            || options.event_per_track
            || options.tracks.len() > 1
            || self.first_event > 0
    }

    fn next(&mut self) -> Result<Option<Vec<Period>>> {
        let Self { options, seed, wanted_gensteps, .. } = *self;
        let in_doubt = !self.is_cleared && self.pass.showers.check().is_err();
        if in_doubt && self.scout.is_none() && !has_pipe(&options.tracks) {
            self.scout = Some(Pass::begin(options, self.first_event)?);
        }
        let pass = self.scout.as_mut().unwrap_or(&mut self.pass);
        let periods =
            either!(&self.tracker, |tracker| pass.run(options, tracker, seed, wanted_gensteps))?;
        if periods.is_none() {
            pass.showers.check().with_context(|| options.tracks[0].display().to_string())?;
            self.is_cleared = true;
        }
        if self.scout.is_none() {
            return Ok(periods);
        }
        self.scout.take_if(|_| self.is_cleared);
        Ok(Some(Vec::new()))
    }

    fn restart(&mut self) -> Result<()> {
        Pass::begin(self.options, self.first_event).map(|pass| self.pass = pass)
    }

    fn failure(&self) -> Option<String> {
        too_many_faults("tracks", self.pass.tally.statuses())
    }

    fn describe(&self, summary: Summary) -> Summary {
        let Pass { tally, showers, .. } = &self.pass;
        let statuses = tally.statuses().map(|(status, count)| (status.name(), count));
        let (path, missing) = (tally.mean_path(), showers.missing_share());
        let remark = format!("about {:.1}% of the light, which is left out", 100.0 * missing);
        summary
            .with("tracks", tally.tracks())
            .with_counts("track_statuses", statuses)
            .with_text("mean_path_mm", path, format_args!("{path:.2}"))
            .with_text("shower_share", missing, if missing < 1e-3 { "" } else { &remark })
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
            showers: Showers::default(),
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
        self.showers.add(&light)?;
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
            period.track_ids.resize(period.events.len(), starts[track].id().cast_signed());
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
