//! The options that make light from charged tracks.

use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use clap::{Args, ValueEnum};

use super::numbering::Numbering;
use crate::command::field::FieldArguments;
use crate::command::summary::Summary;
use crate::command::tracks::check_species;
use crate::core::Real;
use crate::core::units::NS;
use crate::navigation::files::TrackReader;
use crate::navigation::interaction::Straggling;
use crate::navigation::{MaterialEffects, Particle, Start, Tally};
use crate::optics::charged::{TrackError, TrackSettings, Tracker};
use crate::optics::files::npy;
use crate::optics::source::Genstep;
use crate::optics::{PhotonGeometry, Setup, Source};

/// The tracks of one launch.
const BATCH: usize = 1 << 14;

#[derive(Args)]
#[command(next_help_heading = "Charged tracks (there are no secondaries)")]
pub struct TrackArguments {
    /// Make the light of free tracks: track_id,x,y,z,t,px,py,pz,q in mm and GeV
    #[arg(long, value_name = "FILE.csv", group = "source", conflicts_with_all = ["beam", "events"])]
    tracks: Vec<PathBuf>,
    /// Make each track an event, in place of each file or of its column of events
    #[arg(long)]
    event_per_track: bool,
    /// The particle's PDG code; a track's charge comes from the track [default: 13]
    #[arg(long, value_name = "PDG")]
    particle: Option<i32>,
    #[command(flatten)]
    field: FieldArguments,
    /// What material does to them [default: scatter]
    #[arg(long, value_name = "EFFECTS")]
    material: Option<Effects>,
    /// Make no Cerenkov light
    #[arg(long)]
    no_cerenkov: bool,
    /// Make no scintillation light
    #[arg(long)]
    no_scintillation: bool,
    /// The most that a step strays from a straight line [default: 0.001]
    #[arg(long, value_name = "MM")]
    sagitta: Option<f64>,
    /// End a track after this path [default: ten times the world's size]
    #[arg(long, value_name = "MM")]
    path_limit: Option<f64>,
    /// Write their gensteps in Opticks's layout
    #[arg(long, value_name = "FILE.npy", group = "files")]
    pub gensteps_out: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Effects {
    /// Nothing
    Off,
    /// The mean energy loss
    Mean,
    /// The mean loss, and multiple scattering
    Scatter,
    /// Landau's loss, which suits thin layers, and multiple scattering
    Landau,
}

/// What became of the tracks.
pub struct Tracked<'a> {
    pub events: Range<u32>,
    pub warnings: Vec<String>,
    tally: Tally,
    gensteps: usize,
    file: Option<(&'a Path, npy::Writer<f32>)>,
}

impl TrackArguments {
    pub fn are_given(&self) -> bool {
        !self.tracks.is_empty()
    }

    /// Refuses options that would do nothing.
    pub fn check(&self) -> anyhow::Result<()> {
        let is_plain = !self.event_per_track && self.gensteps_out.is_none();
        ensure!(
            self.are_given() || (is_plain && self.settings()? == TrackSettings::default()),
            "the options of charged tracks need --tracks"
        );
        Ok(())
    }

    fn settings(&self) -> anyhow::Result<TrackSettings> {
        let mut settings = TrackSettings::default();
        settings.particle = self.particle.unwrap_or(settings.particle);
        settings.field = self.field.open()?;
        settings.material = match self.material {
            Some(Effects::Off) => MaterialEffects::Off,
            Some(Effects::Mean) => MaterialEffects::Mean,
            Some(Effects::Scatter) | None => MaterialEffects::Simulated(Straggling::None),
            Some(Effects::Landau) => MaterialEffects::Simulated(Straggling::Landau),
        };
        (settings.cerenkov, settings.scintillation) = (!self.no_cerenkov, !self.no_scintillation);
        settings.sagitta = self.sagitta.unwrap_or(settings.sagitta);
        settings.path_limit = self.path_limit;
        Ok(settings)
    }

    /// Runs all the tracks. Their gensteps come to the host, so that any number of photons can stream.
    pub fn run<R: Real>(
        &self,
        geometry: &PhotonGeometry,
        setup: &Setup<R>,
        first_event: u32,
        seed: u64,
    ) -> anyhow::Result<(Source<'static>, Tracked<'_>)> {
        let settings = self.settings()?;
        let tracker = match Tracker::new(geometry, setup, &settings) {
            Err(TrackError::Field(cause)) => return Err(self.field.refusal(cause).into()),
            other => other?,
        };
        let particle = Particle::from_pdg(settings.particle)?;
        let (mut spells, mut tally) = (Vec::<Spell>::new(), Tally::default());
        let mut numbering = Numbering::counting_from(first_event);
        for path in &self.tracks {
            let mut reader = TrackReader::open(path)?;
            let name = || path.display().to_string();
            let are_own = reader.carried().events && !self.event_per_track;
            let common = numbering.begin_file(are_own, self.event_per_track).with_context(name)?;
            while let Some(tracks) =
                Some(reader.read::<f64>(BATCH)?).filter(|it| !it.starts.is_empty())
            {
                check_species(&tracks, particle).with_context(|| {
                    format!("{}: light is made for one --particle at a time", path.display())
                })?;
                let split = tracks
                    .starts
                    .iter()
                    .map(within_epoch::<R>)
                    .collect::<Option<(Vec<_>, Vec<_>)>>();
                let (starts, epochs) = split.with_context(|| {
                    format!(
                        "{}: these tracks are bound to surfaces; give free ones",
                        path.display()
                    )
                })?;
                let events = numbering.of(&tracks, common).with_context(name)?;
                let light = tracker.run(&starts, &events, seed)?;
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
                    if spells.last().is_none_or(|last| last.epoch != epoch) {
                        spells.push(Spell { epoch, ..Spell::default() });
                    }
                    let spell = spells.last_mut().expect("there is one by now");
                    spell.gensteps.extend_from_slice(&gensteps[own.clone()]);
                    spell.events.extend_from_slice(&events[own]);
                }
            }
        }
        let gensteps = spells.iter().map(|spell| spell.gensteps.len()).sum();
        let mut file = None;
        if let Some(path) = self.gensteps_out.as_deref() {
            let mut writer = npy::Writer::create(path, Some(gensteps as u64), &[6, 4])?;
            for Spell { epoch, gensteps, .. } in &spells {
                let mut rows = gensteps.clone();
                rows.iter_mut().for_each(|row| row.time = (f64::from(row.time) + epoch) as f32);
                writer.append(&rows)?;
            }
            file = Some((path, writer));
        }
        let (events, warnings) = (numbering.events, tracker.warnings().to_vec());
        let tracked = Tracked { events, warnings, tally, gensteps, file };
        let mut source = Source::default();
        for Spell { epoch, gensteps, events } in spells {
            source = source.chain(Source::gensteps_after(gensteps, epoch).with_events(events)?);
        }
        Ok((source, tracked))
    }
}

/// The light of consecutive tracks whose times count from one epoch, in ns.
#[derive(Default)]
struct Spell {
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
    pub fn finish(self, summary: Summary) -> anyhow::Result<Summary> {
        let statuses = self.tally.statuses().map(|(status, count)| (status.name(), count));
        let (summary, path) = (summary.with("tracks", self.tally.tracks()), self.tally.mean_path());
        let summary = super::summary::with_counts(summary, "track_statuses", statuses)
            .with_text("mean_path_mm", path, format_args!("{path:.2}"))
            .with("gensteps", self.gensteps);
        let Some((path, writer)) = self.file else { return Ok(summary) };
        writer.finish()?;
        Ok(summary.with_output("gensteps_out", Some(path)))
    }
}
