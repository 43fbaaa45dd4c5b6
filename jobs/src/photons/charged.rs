//! Light from files of charged tracks.

use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;
use navray_core::Real;
use navray_core::units::NS;
use navray_io::npy;
use navray_navigation::files::TrackReader;
use navray_navigation::{Start, Tally};
use navray_optics::{Genstep, PhotonGeometry, Setup, Source};
use serde::{Deserialize, Serialize};

use super::motion::Motion;
use super::numbering::Numbering;
use crate::files::Files;
use crate::observer::Observer;
use crate::summary::Summary;
use crate::written::one_or_more;

/// The tracks of one launch.
const BATCH: usize = 1 << 14;

/// Charged tracks as the source of light.
#[derive(Args, Clone, Debug, Default, Serialize, Deserialize)]
#[command(about = None, long_about = None, next_help_heading = "Charged tracks (there are no secondaries)")]
#[serde(default)]
#[non_exhaustive]
pub struct TrackOptions {
    /// Make the light of free tracks: track_id,x,y,z,t,px,py,pz,q in mm and GeV
    #[arg(long, value_name = "FILE")]
    #[serde(deserialize_with = "one_or_more")]
    pub tracks: Vec<PathBuf>,
    /// Make each track an event, in place of each file or of its column of events
    #[arg(long)]
    pub event_per_track: bool,
    /// How they move.
    #[command(flatten)]
    #[serde(flatten)]
    pub motion: Motion,
    /// Write their gensteps in Opticks's layout
    #[arg(long, value_name = "FILE.npy")]
    pub gensteps_out: Option<PathBuf>,
}

/// What became of the tracks.
pub struct Tracked<'a> {
    pub events: Range<u32>,
    pub warnings: Vec<String>,
    tally: Tally,
    gensteps: usize,
    file: Option<(&'a Path, npy::Writer<f32>)>,
}

impl TrackOptions {
    pub(super) fn are_given(&self) -> bool {
        !self.tracks.is_empty()
    }

    pub(super) fn files(&self, files: &mut Files) {
        self.motion.field.files(files);
        files.read(&self.tracks).write(&self.gensteps_out);
    }

    /// Refuses options that would do nothing.
    pub(super) fn check(&self) -> Result<()> {
        let is_plain = !self.event_per_track && self.gensteps_out.is_none();
        ensure!(
            self.are_given() || (is_plain && self.motion.is_default()?),
            "the options of charged tracks need --tracks"
        );
        Ok(())
    }

    /// Runs all the tracks. Their gensteps come to the host, so that any number of photons can stream.
    pub(super) fn run<R: Real>(
        &self,
        geometry: &PhotonGeometry,
        setup: &Setup<R>,
        first_event: u32,
        seed: u64,
        observer: &mut dyn Observer,
    ) -> Result<(Source<'static>, Tracked<'_>)> {
        let tracker = self.motion.tracker(geometry, setup)?;
        let (mut periods, mut tally) = (Vec::<Period>::new(), Tally::default());
        let mut numbering = Numbering::counting_from(first_event);
        observer.begin("tracks", None);
        for path in &self.tracks {
            let mut reader = TrackReader::open(path)?;
            let name = || path.display().to_string();
            let are_own = reader.carried().events && !self.event_per_track;
            let common = numbering.begin_file(are_own, self.event_per_track).with_context(name)?;
            while let Some(tracks) =
                Some(reader.read::<f64>(BATCH)?).filter(|it| !it.starts.is_empty())
            {
                self.motion.check(&tracks).with_context(name)?;
                let (starts, epochs): (Vec<_>, Vec<_>) =
                    tracks.starts.iter().filter_map(within_epoch::<R>).unzip();
                let events = numbering.of(&tracks, common).with_context(name)?;
                let light = tracker.run(&starts, &events, seed)?;
                observer.advance(starts.len() as u64)?;
                tally.add(&starts, &light.outcomes.to_vec()?);

                let (gensteps, events) = (light.gensteps.to_vec()?, light.events.to_vec()?);
                let firsts = light.firsts.to_vec()?;
                for (track, &epoch) in epochs.iter().enumerate() {
                    let end = if track + 1 < epochs.len() {
                        firsts[track + 1] as usize
                    } else {
                        gensteps.len()
                    };
                    let own = firsts[track] as usize..end;
                    if periods.last().is_none_or(|last| last.epoch != epoch) {
                        periods.push(Period { epoch, ..Period::default() });
                    }
                    let period = periods.last_mut().expect("there is one by now");
                    period.gensteps.extend_from_slice(&gensteps[own.clone()]);
                    period.events.extend_from_slice(&events[own]);
                }
            }
        }
        let gensteps = periods.iter().map(|period| period.gensteps.len()).sum();
        let mut file = None;
        if let Some(path) = self.gensteps_out.as_deref() {
            let mut writer = npy::Writer::create(path, Some(gensteps as u64), &[6, 4])?;
            for Period { epoch, gensteps, .. } in &periods {
                let mut rows = gensteps.clone();
                rows.iter_mut().for_each(|row| row.time = (f64::from(row.time) + epoch) as f32);
                writer.append(&rows)?;
            }
            file = Some((path, writer));
        }
        let (events, warnings) = (numbering.events, tracker.warnings().to_vec());
        let tracked = Tracked { events, warnings, tally, gensteps, file };
        let mut source = Source::default();
        for Period { epoch, gensteps, events } in periods {
            source = source.chain(Source::gensteps_after(gensteps, epoch).with_events(events)?);
        }
        Ok((source, tracked))
    }
}

/// The light of consecutive tracks whose times count from one epoch, in ns.
#[derive(Default)]
struct Period {
    epoch: f64,
    gensteps: Vec<Genstep>,
    events: Vec<u32>,
}

/// A free start with its time counted from an epoch, and that epoch in ns.
fn within_epoch<R: Real>(start: &Start<f64>) -> Option<(Start<R>, f64)> {
    /// Within this many ns, a sum in `f32` is good to well under a picosecond.
    const SPAN: f64 = 256.0;
    let (position, time, momentum, charge) = start.as_free()?;
    let epoch = if time.is_finite() { (time / NS / SPAN).trunc() * SPAN } else { 0.0 };
    Some((Start::free(start.id(), position, time - epoch * NS, momentum, charge).cast(), epoch))
}

impl Tracked<'_> {
    pub fn finish(self, summary: Summary) -> Result<Summary> {
        let statuses = self.tally.statuses().map(|(status, count)| (status.name(), count));
        let (summary, path) = (summary.with("tracks", self.tally.tracks()), self.tally.mean_path());
        let summary = summary
            .with_counts("track_statuses", statuses)
            .with_text("mean_path_mm", path, format_args!("{path:.2}"))
            .with("gensteps", self.gensteps);
        let Some((path, writer)) = self.file else { return Ok(summary) };
        writer.finish()?;
        Ok(summary.with_output("gensteps_out", Some(path)))
    }
}
