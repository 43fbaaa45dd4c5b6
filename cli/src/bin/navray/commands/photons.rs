//! `navray photons`: moves optical photons through a detector and writes what became of them.

mod output;
mod physics;
mod replay;
mod source;
mod summary;

use std::num::NonZeroU32;
use std::path::PathBuf;
use std::time::Instant;

use clap::Args;
use navray::core::Real;
use navray::optics::{PhotonGeometry, Settings, Simulation, builtin};

use self::output::OutputArguments;
use self::physics::PhysicsArguments;
use self::source::SourceArguments;
use crate::options::{Common, in_precision};
use crate::progress::Progress;
use crate::summary::Summary;

#[derive(Args)]
pub struct Arguments {
    /// A GDML file, a mesh scene (.json), or tank, the built-in example
    #[arg(default_value = builtin::TANK)]
    geometry: PathBuf,
    /// Print every point of the photon in this row, as in the whole run, and do no more
    #[arg(long, value_name = "INDEX", conflicts_with = "files")]
    replay: Option<u64>,
    /// The most photons in one launch; results do not depend on it [default: what suits the device]
    #[arg(long, value_name = "N")]
    batch_size: Option<NonZeroU32>,
    #[command(flatten)]
    source: SourceArguments,
    #[command(flatten)]
    physics: PhysicsArguments,
    #[command(flatten)]
    output: OutputArguments,
}

pub fn run(arguments: &Arguments, common: &Common) -> anyhow::Result<Summary> {
    in_precision!(common, simulate(arguments, common))
}

fn simulate<R: Real>(arguments: &Arguments, common: &Common) -> anyhow::Result<Summary> {
    let Arguments { geometry, physics, output, .. } = arguments;
    let source = arguments.source.open(geometry.as_os_str() == builtin::TANK)?;
    let mut settings = Settings::default();
    settings.transport = physics.transport(common.seed);
    settings.batch_size = arguments.batch_size;
    let mut files = output.create(source.len(), &mut settings)?;

    let (geometry, device) = (PhotonGeometry::open(geometry)?, common.open_device()?);
    let setup = physics.setup::<R>(&device, &geometry)?;
    files.add_sensors(setup.sensors())?;
    let simulation = Simulation::new(&setup, settings);
    let summary = Summary::on(&device, common.precision)
        .with("rules", setup.tables().rules().name())
        .with_text("warnings", setup.warnings(), setup.warnings().join("\n"));
    if let Some(row) = arguments.replay {
        return Ok(replay::with_points(summary, row, &simulation.replay(source, row)?));
    }

    let (start, progress) = (Instant::now(), Progress::new("photons", Some(source.len())));
    let totals = simulation.stream(source, |batch| {
        files.append(&batch)?;
        progress.advance(batch.photons.len() as u64);
        anyhow::Ok(())
    })?;
    files.finish()?;
    let summary = summary::with_totals(summary, &totals, &settings);
    Ok(output.name_files(summary.with_time(start.elapsed(), totals.tally.photons())))
}
