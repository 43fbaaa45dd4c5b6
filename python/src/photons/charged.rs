//! The light of charged tracks.

use navray::core::Real;
use navray::jobs::options_from_json;
use navray::jobs::photons::Motion;
use navray::optics::charged::Showers;
use navray::optics::{PhotonGeometry, Setup};
use pyo3::prelude::*;

use super::sources::EVENTS;
use super::{Geometry, Simulation};
use crate::device::{check_signals, hosted};
use crate::dlpack::{Array, Memory};
use crate::error::Result;
use crate::tracks::{Field, TrackArrays};
use navray::jobs::either;

/// The tracks between two looks for a Ctrl-C.
const CHUNK: usize = 1 << 12;

/// The attributes of `navray.photons.Tracker`.
#[derive(FromPyObject)]
pub struct Settings {
    #[pyo3(attribute("_options"))]
    options: String,
    field: Option<Field>,
}

/// Gensteps, their events and the tracks' outcomes; then warnings.
type Light = ([Memory; 3], Vec<String>);

#[pyfunction]
pub fn radiate(
    py: Python<'_>,
    simulation: &Simulation,
    geometry: &Geometry,
    settings: Settings,
    tracks: TrackArrays,
    events: Array,
) -> Result<Light> {
    hosted(py, simulation.threads(), || {
        let mut motion: Motion = options_from_json(&settings.options)?;
        motion.field.source = settings.field.map(Field::build).transpose()?;
        let (events, seed) = (events.host(EVENTS)?, simulation.job.settings.transport.seed);
        either!(&simulation.job.setup, |setup| {
            run(&geometry.0, setup, &motion, &tracks, &events, seed)
        })
    })
}

fn run<R: Real>(
    geometry: &PhotonGeometry,
    setup: &Setup<R>,
    motion: &Motion,
    tracks: &TrackArrays,
    events: &[u32],
    seed: u64,
) -> Result<Light> {
    let (tracker, mut tracks) = (motion.tracker(geometry, setup)?, tracks.open(None)?);
    let (mut gensteps, mut genstep_events, mut outcomes) = (Vec::new(), Vec::new(), Vec::new());
    let mut showers = Showers::default();
    for events in events.chunks(CHUNK) {
        check_signals()?;
        let batch = tracks.next::<R>(CHUNK);
        motion.check(&batch)?;
        let light = tracker.run(&batch.starts, events, seed)?;
        showers.add(&light)?;
        gensteps.extend(light.gensteps.to_vec()?);
        genstep_events.extend(light.events.to_vec()?);
        outcomes.extend(light.outcomes.to_vec()?);
    }
    showers.check()?;
    Ok(([gensteps.into(), genstep_events.into(), outcomes.into()], tracker.warnings().to_vec()))
}
