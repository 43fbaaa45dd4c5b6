//! Launches tracks, and holds their light.

use navray_core::units::ELECTRON_MASS;
use navray_core::{Real, View, ViewMut};
use navray_device::{Buffer, DeviceError};
use navray_geometry::WorldExtent;
use navray_navigation::field::{DeviceField, NotCovered};
use navray_navigation::interaction::Straggling;
use navray_navigation::stepper::RungeKutta;
use navray_navigation::{MaterialEffects, Outcome, Particle, Start, UnknownParticle};
use navray_solids::tree::DeviceWorld;

use super::pack::DeviceMedia;
use super::settings::TrackSettings;
use crate::host::batch::photons::Photons;
use crate::host::error::PhotonError;
use crate::host::geometry::PhotonGeometry;
use crate::host::model::OpticalModel;
use crate::host::setup::{Setup, SetupError};
use crate::kernel::charged::kernel::{Outputs, Radiate};
use crate::kernel::charged::media::Media;
use crate::kernel::source::genstep::Genstep;

/// Why tracks cannot be run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum TrackError {
    #[error("{0}: tracks need GDML geometry, since a mesh scene has no densities")]
    NoWorld(String),
    #[error("the setup and the optical model must be those of the geometry {0}")]
    OtherGeometry(String),
    #[error("the {name} is {found} mm, but must be finite and at least {least} mm")]
    Length { name: &'static str, found: f64, least: f64 },
    #[error("there are {events} event numbers for {tracks} tracks; give one for each, or none")]
    EventCount { events: usize, tracks: usize },
    #[error(transparent)]
    Particle(#[from] UnknownParticle),
    #[error(transparent)]
    Field(#[from] NotCovered),
    #[error(transparent)]
    Setup(#[from] SetupError),
    #[error(transparent)]
    Device(#[from] DeviceError),
}

/// Moves charged tracks through the geometry of a [`Setup`], on its device.
pub struct Tracker<'a, R: Real> {
    world: &'a DeviceWorld<R>,
    media: DeviceMedia<R>,
    field: DeviceField<R>,
    particle: Particle<R>,
    positive_pdg: i32,
    material: MaterialEffects,
    primaries_only: bool,
    sagitta: R,
    path_limit: R,
}

impl<'a, R: Real> Tracker<'a, R> {
    /// A tracker in `geometry`, which `setup` was made of.
    pub fn new(
        geometry: &PhotonGeometry,
        setup: &'a Setup<R>,
        settings: &TrackSettings,
    ) -> Result<Self, TrackError> {
        Self::with_model(geometry, &geometry.model(setup.tables().rules())?, setup, settings)
    }

    /// The same for a setup that was made [with a model](Setup::with_model).
    pub fn with_model(
        geometry: &PhotonGeometry,
        model: &OpticalModel,
        setup: &'a Setup<R>,
        settings: &TrackSettings,
    ) -> Result<Self, TrackError> {
        let (PhotonGeometry::World(host), Some(world)) = (geometry, setup.geometry().world())
        else {
            return Err(TrackError::NoWorld(geometry.name().into()));
        };
        if [model.materials().len(), setup.tables().material_count() as usize]
            != [host.substances.len(); 2]
        {
            return Err(TrackError::OtherGeometry(geometry.name().into()));
        }
        let length = |name, found: f64, least| match found >= least && found.is_finite() {
            true => Ok(R::of(found)),
            false => Err(TrackError::Length { name, found, least }),
        };
        let path_limit = settings.path_limit.unwrap_or(10.0 * world.view().span().to_f64());
        let bounds = host.volumes[host.top].solid.bounds();
        let extent =
            WorldExtent::of_box([0, 1, 2].map(|axis| [bounds.low[axis], bounds.high[axis]]));
        Ok(Self {
            world,
            particle: Particle::from_pdg(settings.particle)?,
            positive_pdg: settings.positive_pdg(),
            material: settings.material,
            primaries_only: settings.primaries_only,
            sagitta: length("sagitta", settings.sagitta, 1e-6)?,
            path_limit: length("path limit", path_limit, 0.0)?,
            media: DeviceMedia::new(world.device(), host, model, settings)?,
            field: settings.field.throughout(&extent)?.upload(world.device())?,
        })
    }

    /// The materials that make less light than their properties suggest.
    pub fn warnings(&self) -> &[String] {
        &self.media.warnings
    }

    /// Its materials, for a kernel of your own.
    pub fn media(&self) -> Media<'_, R> {
        self.media.view()
    }

    /// Moves free tracks until they end. `events` has one number for each, or none for event 0.
    ///
    /// A track's random numbers depend on `seed`, its event and its id. The tracks run twice: once
    /// to count their gensteps, and once to write them, into a buffer of exactly that size. Only
    /// the total comes back to the host.
    pub fn run(
        &self,
        starts: &[Start<R>],
        events: &[u32],
        seed: u64,
    ) -> Result<TrackLight<R>, TrackError> {
        let (device, tracks) = (self.world.device(), starts.len());
        if !events.is_empty() && events.len() != tracks {
            return Err(TrackError::EventCount { events: events.len(), tracks });
        }
        let (starts, events) = (device.upload(starts)?, device.upload(events)?);
        let straggling = match self.material {
            MaterialEffects::Simulated(straggling) => Some(straggling),
            _ => None,
        };
        let enqueue = |outputs: Outputs<'_, R>| {
            let kernel = Radiate {
                world: self.world.view(),
                media: self.media.view(),
                stepper: RungeKutta::new(self.field.view()),
                starts: starts.view(),
                events: events.view(),
                outputs,
                particle: self.particle,
                secondaries: [Particle::new(ELECTRON_MASS, 1.0), Particle::new(0.0, 0.0)],
                sagitta: self.sagitta,
                path_limit: self.path_limit,
                seed,
                positive_pdg: self.positive_pdg,
                straggling: straggling.unwrap_or(Straggling::None),
                material: self.material != MaterialEffects::Off,
                simulate: straggling.is_some(),
                primaries_only: self.primaries_only,
            };
            device.enqueue(&kernel, tracks as u32)
        };
        let none = Outputs {
            outcomes: ViewMut::EMPTY,
            counts: ViewMut::EMPTY,
            photons: ViewMut::EMPTY,
            firsts: View::EMPTY,
            gensteps: ViewMut::EMPTY,
            genstep_events: ViewMut::EMPTY,
        };

        let (mut outcomes, mut counts) = (device.buffer(tracks)?, device.buffer(tracks)?);
        let mut photon_counts = device.buffer(tracks)?;
        let photons = photon_counts.view_mut();
        enqueue(Outputs {
            outcomes: outcomes.view_mut(),
            counts: counts.view_mut(),
            photons,
            ..none
        })?;
        let sums = counts.enqueue_prefix_sums()?;
        let total = sums.total()? as usize;
        let (mut gensteps, mut events) = (device.buffer(total)?, device.buffer(total)?);
        if total > 0 {
            let (gensteps, genstep_events) = (gensteps.view_mut(), events.view_mut());
            enqueue(Outputs { firsts: sums.before.view(), gensteps, genstep_events, ..none })?;
        }
        Ok(TrackLight { gensteps, events, outcomes, firsts: sums.before, photon_counts })
    }
}

/// What some tracks made, on their device.
#[non_exhaustive]
pub struct TrackLight<R: Real> {
    /// By track, and along each. Every one has photons.
    pub gensteps: Buffer<Genstep>,
    /// The event of each genstep.
    pub events: Buffer<u32>,
    /// Where each track's gensteps begin.
    pub firsts: Buffer<u64>,
    /// How each track ended.
    pub outcomes: Buffer<Outcome<R>>,
    /// Each track's photons, and about how many its shower would add; see [`Showers`](crate::charged::Showers).
    pub photon_counts: Buffer<[f64; 2]>,
}

impl<R: Real> TrackLight<R> {
    /// The gensteps' photons, newborn. The tracks must have been in the order of their events, with
    /// all of an event's in one run: a photon's random numbers follow from its place in its event.
    pub fn photons(&self, setup: &Setup<R>, seed: u64) -> Result<Photons<R>, PhotonError> {
        Photons::from_device_gensteps(setup, self.gensteps.view(), self.events.view(), seed)
    }
}
