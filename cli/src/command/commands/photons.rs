//! `navray photons`: moves optical photons through a detector and writes what became of them.

mod channels;
mod numbering;
mod output;
mod physics;
mod replay;
mod source;
mod summary;
mod tracks;

use std::num::NonZeroU32;
use std::path::PathBuf;
use std::time::Instant;

use clap::Args;

use self::channels::ChannelArguments;
use self::output::OutputArguments;
pub use self::physics::Photocathode;
use self::physics::PhysicsArguments;
use self::source::SourceArguments;
use self::tracks::TrackArguments;
use crate::command::options::{Common, in_precision};
use crate::command::progress::Progress;
use crate::command::shard::Shard;
use crate::command::summary::Summary;
use crate::core::Real;
use crate::navigation::Status;
use crate::optics::files::OpticsFile;
use crate::optics::{PhotonGeometry, Settings, Simulation, builtin};

#[derive(Args)]
pub struct Arguments {
    /// A GDML file, a mesh scene (.json), or tank, the built-in example
    #[arg(default_value = builtin::TANK)]
    geometry: PathBuf,
    /// Add to a GDML geometry's optical properties, surfaces and sensors, or replace them
    #[arg(long, value_name = "FILE.yaml")]
    optics: Option<PathBuf>,
    /// Print every point of the photon in this row, as in the whole run, and do no more
    #[arg(long, value_name = "INDEX", conflicts_with = "files")]
    replay: Option<u64>,
    /// The most photons in one launch; results do not depend on it [default: what suits the device]
    #[arg(long, value_name = "N")]
    batch_size: Option<NonZeroU32>,
    /// Take only the Ith of N equal parts of the photons, from 0; joined, the parts' rows are the whole run's
    #[arg(long, value_name = "I/N", conflicts_with = "replay")]
    shard: Option<Shard>,
    #[command(flatten)]
    source: SourceArguments,
    #[command(flatten)]
    tracks: TrackArguments,
    #[command(flatten)]
    physics: PhysicsArguments,
    #[command(flatten)]
    output: OutputArguments,
    #[command(flatten)]
    readout: ChannelArguments,
}

pub fn run(arguments: &Arguments, common: &Common) -> anyhow::Result<Summary> {
    in_precision!(common, simulate(arguments, common))
}

fn simulate<R: Real>(arguments: &Arguments, common: &Common) -> anyhow::Result<Summary> {
    let Arguments { geometry, tracks, physics, output, readout, .. } = arguments;
    tracks.check()?;
    let is_example = geometry.as_os_str() == builtin::TANK;
    let source = (!tracks.are_given()).then(|| arguments.source.open(is_example)).transpose()?;
    let optics = arguments.optics.as_ref().map(OpticsFile::read).transpose()?;
    let (mut geometry, device) = (PhotonGeometry::open(geometry)?, common.open_device()?);
    optics.iter().try_for_each(|optics| optics.apply(&mut geometry))?;
    let setup = physics.setup::<R>(&device, &geometry)?;
    let (source, tracked) = match source {
        Some(source) => (source, None),
        None => (tracks.run(&geometry, &setup, arguments.source.first_event, common.seed))
            .map(|(source, tracked)| (source, Some(tracked)))?,
    };

    let rows = arguments.shard.map_or(source.rows(), |shard| shard.rows(source.len()));
    let source = source.only(rows);
    let mut settings = Settings::default();
    settings.transport = physics.transport(common.seed);
    settings.batch_size = arguments.batch_size;
    let others = [readout.channels.as_deref(), tracks.gensteps_out.as_deref()];
    let mut files = output.create(source.len(), &mut settings, &others)?;
    files.add_sensors(setup.sensors())?;
    let events = || match &tracked {
        Some(tracked) => Ok(tracked.events.clone()),
        None => arguments.source.event_range(),
    };
    let mut channels = readout.create(&setup, events, common.seed)?;

    let mut warnings = [setup.warnings(), tracked.as_ref().map_or(&[], |it| &it.warnings)].concat();
    let simulation = Simulation::new(&setup, settings);
    let heading = |warnings: &[String]| {
        Summary::on(&device, common.precision)
            .with("rules", setup.tables().rules().name())
            .with_text("warnings", warnings, warnings.join("\n"))
    };
    if let Some(row) = arguments.replay {
        return Ok(replay::with_points(heading(&warnings), row, &simulation.replay(source, row)?));
    }

    let (start, progress) = (Instant::now(), Progress::new("photons", Some(source.len())));
    let (mut is_first, mut shown) = (true, 0);
    let show = |ended| {
        progress.advance(ended - std::mem::replace(&mut shown, ended));
        Ok(())
    };
    let totals = simulation.stream_watched(source, show, |batch| {
        if std::mem::take(&mut is_first) {
            warnings.extend(setup.birth_warnings(batch.photons)?);
        }
        files.append(&batch)?;
        channels.iter_mut().try_for_each(|channels| channels.add(batch.photons))?;
        anyhow::Ok(())
    })?;
    if let trapped @ 1.. = totals.tally.status(Status::PathLimit) {
        warnings.push(format!(
            "{trapped} photons were trapped for over a million interactions, and have the status \
             path_limit; an absorption length would end them sooner, and --max-steps sets another limit"
        ));
    }
    let wants_hits = settings.hits.is_some() || channels.is_some();
    if wants_hits && totals.hits == 0 && setup.sensors().is_empty() {
        let name = geometry.name();
        warnings.push(format!("{name} has no sensor: that takes a surface with an efficiency"));
    }
    let mut summary = summary::with_totals(heading(&warnings), &totals, &settings);
    if let Some(channels) = channels {
        summary = channels.finish(summary)?;
    }
    if let Some(tracked) = tracked {
        summary = tracked.finish(summary)?;
    }
    files.finish()?;
    Ok(output.name_files(summary.with_time(start.elapsed(), totals.tally.photons())))
}
