//! The light of charged tracks.

use navray::core::Real;
use navray::navigation::MaterialEffects;
use navray::navigation::interaction::Straggling;
use navray::optics::charged::{TrackSettings, Tracker};
use navray::optics::{PhotonGeometry, Setup};
use pyo3::prelude::*;

use super::sources::EVENTS;
use super::{Geometry, Simulation};
use crate::device::{check_signals, detached};
use crate::dlpack::{Array, Memory};
use crate::error::{Error, Result, choose};
use crate::precision::either;
use crate::tracks::{Field, TrackArrays};

/// The tracks between two looks for a Ctrl-C.
const CHUNK: usize = 1 << 12;

/// The attributes of `navray.photons.Tracker`.
#[derive(FromPyObject)]
pub struct Settings {
    particle: i32,
    #[pyo3(attribute("_field"))]
    field: Field,
    material: String,
    cerenkov: bool,
    scintillation: bool,
    sagitta: f64,
    path_limit: Option<f64>,
}

impl Settings {
    fn build(self) -> Result<TrackSettings> {
        let effects = [
            ("off", MaterialEffects::Off),
            ("mean", MaterialEffects::Mean),
            ("scatter", MaterialEffects::Simulated(Straggling::None)),
            ("landau", MaterialEffects::Simulated(Straggling::Landau)),
        ];
        let mut settings = TrackSettings::default();
        settings.field = self.field.build()?;
        settings.material = choose("material", &self.material, &effects)?;
        (settings.particle, settings.cerenkov) = (self.particle, self.cerenkov);
        (settings.scintillation, settings.sagitta) = (self.scintillation, self.sagitta);
        settings.path_limit = self.path_limit;
        Ok(settings)
    }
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
    detached(py, || {
        let (settings, events) = (settings.build()?, events.host(EVENTS)?);
        let seed = simulation.settings.transport.seed;
        either!(&*simulation.setup, |setup| {
            run(&geometry.0, setup, &settings, &tracks, &events, seed)
        })
    })
}

fn run<R: Real>(
    geometry: &PhotonGeometry,
    setup: &Setup<R>,
    settings: &TrackSettings,
    tracks: &TrackArrays,
    events: &[u32],
    seed: u64,
) -> Result<Light> {
    let (tracker, mut tracks) = (Tracker::new(geometry, setup, settings)?, tracks.open(None)?);
    let (mut gensteps, mut genstep_events, mut outcomes) = (Vec::new(), Vec::new(), Vec::new());
    for events in events.chunks(CHUNK) {
        check_signals()?;
        let starts = tracks.next::<R>(CHUNK).starts;
        if starts.iter().any(|start| start.as_free().is_none()) {
            return Err(Error::input("these tracks are bound to surfaces; give free ones"));
        }
        let light = tracker.run(&starts, events, seed)?;
        gensteps.extend(light.gensteps.to_vec()?);
        genstep_events.extend(light.events.to_vec()?);
        outcomes.extend(light.outcomes.to_vec()?);
    }
    Ok(([gensteps.into(), genstep_events.into(), outcomes.into()], tracker.warnings().to_vec()))
}
