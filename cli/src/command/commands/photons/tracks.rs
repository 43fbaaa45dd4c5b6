//! The options that make light from charged tracks.

use std::collections::HashSet;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use clap::{Args, ValueEnum};

use crate::command::field::FieldArguments;
use crate::command::summary::Summary;
use crate::command::tracks::check_species;
use crate::core::Real;
use crate::navigation::files::TrackReader;
use crate::navigation::interaction::Straggling;
use crate::navigation::{MaterialEffects, Particle, Tally};
use crate::optics::charged::{TrackSettings, Tracker};
use crate::optics::files::npy;
use crate::optics::{PhotonGeometry, Setup, Source};

/// The tracks of one launch.
const BATCH: usize = 1 << 14;

#[derive(Args)]
#[command(next_help_heading = "Charged tracks (there are no secondaries)")]
pub struct TrackArguments {
    /// Make the light of free tracks: track_id,x,y,z,t,px,py,pz,q in mm and GeV
    #[arg(long, value_name = "FILE.csv", group = "source", conflicts_with_all = ["beam", "events"])]
    tracks: Vec<PathBuf>,
    /// Make each track an event, in place of each file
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
        let (tracker, particle) =
            (Tracker::new(geometry, setup, &settings)?, Particle::from_pdg(settings.particle)?);
        let (mut gensteps, mut genstep_events) = (Vec::new(), Vec::new());
        let (mut tally, mut next_event) = (Tally::default(), first_event);
        let mut new_event = || {
            next_event = next_event.checked_add(1).context("the event numbers have run out")?;
            anyhow::Ok(next_event - 1)
        };
        for path in &self.tracks {
            let mut reader = TrackReader::open(path)?;
            let common = (!self.event_per_track).then(&mut new_event).transpose()?;
            let (mut ids, mut own_event) = (HashSet::new(), None);
            while let Some(tracks) =
                Some(reader.read::<R>(BATCH)?).filter(|it| !it.starts.is_empty())
            {
                let starts = &tracks.starts;
                check_species(&tracks, particle).with_context(|| {
                    format!("{}: light is made for one --particle at a time", path.display())
                })?;
                ensure!(
                    common.is_none()
                        || tracks
                            .events
                            .iter()
                            .all(|&event| *own_event.get_or_insert(event) == event),
                    "{}: these tracks are of several events; give a file for each, or use --event-per-track",
                    path.display()
                );
                let is_free = starts[0].as_free().is_some();
                ensure!(
                    is_free,
                    "{}: these tracks are bound to surfaces; give free ones",
                    path.display()
                );
                // Within an event, a track's id is what gives it random numbers of its own.
                if let Some(twin) =
                    starts.iter().find(|start| common.is_some() && !ids.insert(start.id()))
                {
                    bail!(
                        "{}: track_id {} comes twice in one event; give each track its own, or use --event-per-track",
                        path.display(),
                        twin.id()
                    );
                }
                let events = starts.iter().map(|_| common.map_or_else(&mut new_event, Ok));
                let light = tracker.run(starts, &events.collect::<Result<Vec<_>, _>>()?, seed)?;
                tally.add(starts, &light.outcomes.to_vec()?);
                gensteps.extend(light.gensteps.to_vec()?);
                genstep_events.extend(light.events.to_vec()?);
            }
        }
        let mut file = None;
        if let Some(path) = self.gensteps_out.as_deref() {
            let mut writer = npy::Writer::create(path, Some(gensteps.len() as u64), &[6, 4])?;
            writer.append(&gensteps)?;
            file = Some((path, writer));
        }
        let (events, warnings) = (first_event..next_event, tracker.warnings().to_vec());
        let tracked = Tracked { events, warnings, tally, gensteps: gensteps.len(), file };
        Ok((Source::gensteps(gensteps).with_events(genstep_events)?, tracked))
    }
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
