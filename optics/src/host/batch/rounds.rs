//! Moves photons in launches that each end soon, and ends the light that is trapped.
//!
//! A paused photon goes on with the same bits, so the clock may choose the length of a round.

use std::time::Instant;

use navray_core::Real;
use navray_core::units::NS;

use super::photons::Photons;
use crate::host::error::PhotonError;
use crate::host::setup::Setup;
use crate::kernel::batch::kernels::EndTrapped;
use crate::kernel::photon::history::History;
use crate::kernel::transport::TransportSettings;
use crate::kernel::transport::records::Records;

/// The interactions after which a photon is first tested for being trapped. Light in a cavity may
/// wander long before it finds a small sensor, and nothing but a long wait tells that it will not.
const FIRST_CHECKPOINT: u32 = 1 << 20;
/// Here every photon ends. A counter of random numbers could not go much further.
const LAST_CHECKPOINT: u32 = 1 << 30;
/// In mm/ns. Light in a guide gets ahead hundreds of times as fast.
const LEAST_SPEED: f64 = 1e-3 * NS;
/// Far below the limit on the steps of one launch, which must not end a photon by the clock's choice.
const LONGEST_STRIDE: u32 = 1 << 16;
/// How long a round should take, in seconds.
const ROUND_TIME: f64 = 0.25;

/// How far the photons of a batch have been moved.
pub(crate) struct Rounds<R: Real> {
    settings: TransportSettings,
    /// The interactions that every photon under way has had.
    reached: u32,
    /// The interactions that the next round adds.
    stride: u32,
    /// The photons halfway to the next checkpoint.
    halfway: Option<Photons<R>>,
    /// Whether so few are under way that the host moves them.
    has_stragglers: bool,
}

impl<R: Real> Rounds<R> {
    pub fn new(settings: TransportSettings, photons: &Photons<R>) -> Self {
        // A GPU should finish most detectors' light in one launch, with no wait for the host. But a
        // round lasts as long as its longest life, which only a large batch can hide.
        let on_gpu = (photons.len() / 1000).clamp(256, 4096) as u32;
        let stride = if photons.device().is_gpu() { on_gpu } else { 16 };
        Self { settings, reached: 0, stride, halfway: None, has_stragglers: false }
    }

    /// Queues one round.
    pub fn enqueue(
        &mut self,
        setup: &Setup<R>,
        photons: &mut Photons<R>,
        records: Records<'_>,
    ) -> Result<(), PhotonError> {
        let stream = photons.device().clone();
        let checkpoint =
            (self.reached.min(LAST_CHECKPOINT) + 1).next_power_of_two().max(FIRST_CHECKPOINT / 2);
        let has_limit = self.settings.max_interactions != TransportSettings::NO_LIMIT;
        let end = if has_limit { self.settings.max_interactions } else { checkpoint };
        self.reached = self.reached.saturating_add(self.stride).min(end);
        let settings = TransportSettings { max_interactions: self.reached, ..self.settings };
        if self.has_stragglers {
            photons.move_stragglers(setup, &settings)?;
        } else {
            setup.enqueue_transport(&stream, photons.view_mut(), &settings, records)?;
        }
        if has_limit || self.reached < checkpoint {
            return Ok(());
        }
        if let Some(earlier) = &self.halfway {
            let kernel = EndTrapped {
                earlier: earlier.view(),
                photons: photons.view_mut(),
                least_speed: if checkpoint < LAST_CHECKPOINT { LEAST_SPEED } else { f64::INFINITY },
                checkpoint,
            };
            stream.enqueue(&kernel, earlier.len() as u32)?;
        }
        self.halfway = Some(photons.slice(0..photons.len())?);
        Ok(())
    }

    /// Whether photons that are under way have further to go.
    pub fn may_go_on(&self) -> bool {
        self.reached < self.settings.max_interactions
    }

    /// Runs rounds until no photon can go on. After each, `watch` is told how many have ended.
    pub fn finish<E: From<PhotonError>>(
        &mut self,
        setup: &Setup<R>,
        photons: &mut Photons<R>,
        records: Records<'_>,
        mut watch: impl FnMut(u64) -> Result<(), E>,
    ) -> Result<(), E> {
        loop {
            let start = Instant::now();
            self.enqueue(setup, photons, records)?;
            if !self.may_go_on() {
                return Ok(photons.device().wait().map_err(PhotonError::from)?);
            }
            let alive = photons.enqueue_tally().and_then(|tally| tally.alive());
            let alive = alive.map_err(PhotonError::from)?;
            if alive == 0 {
                return Ok(());
            }
            watch(photons.len() as u64 - alive)?;
            let is_recorded = self.reached < History::CAPACITY.max(records.points_per_photon);
            self.has_stragglers = !is_recorded && setup.are_stragglers(alive);
            // A GPU's rounds stay short enough for the host to take over in good time.
            let most = if photons.device().is_gpu() && !self.has_stragglers {
                self.reached
            } else {
                LONGEST_STRIDE
            };
            let growth = (ROUND_TIME / start.elapsed().as_secs_f64()).min(16.0);
            self.stride =
                ((growth * f64::from(self.stride)) as u32).min(most).clamp(4, LONGEST_STRIDE);
        }
    }
}

impl<R: Real> Photons<R> {
    /// Moves each photon until it ends, or has `settings.max_interactions` flags beyond its first.
    /// A later call with a higher limit goes on, and gives the bits of one call with that limit.
    pub fn propagate(
        &mut self,
        setup: &Setup<R>,
        settings: &TransportSettings,
    ) -> Result<(), PhotonError> {
        self.propagate_watched(setup, settings, |_| Ok(()))
    }

    /// The same, but now and then `watch` is told how many photons have ended. Its error stops the
    /// work, and leaves the others paused.
    pub fn propagate_watched<E: From<PhotonError>>(
        &mut self,
        setup: &Setup<R>,
        settings: &TransportSettings,
        watch: impl FnMut(u64) -> Result<(), E>,
    ) -> Result<(), E> {
        Rounds::new(*settings, self).finish(setup, self, Records::NOTHING, watch)
    }
}
