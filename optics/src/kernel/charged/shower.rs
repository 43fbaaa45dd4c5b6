//! Estimates the light that a track's radiated energy would make, were its shower simulated.

use navray_core::Real;
use navray_core::algebra::{Vector3, add_scaled, norm_l1, unit};
use navray_core::units::ELECTRON_MASS;
use navray_navigation::{Actor, Particle, Status, Track};
use navray_solids::tree::WorldView;

use super::media::Media;
use super::radiator::radiation;

/// The b of a shower's longitudinal profile (b t)^(a - 1) exp(-b t), with t in radiation lengths.
const PROFILE_RATE: f64 = 0.5;
/// A heavy particle radiates about this times ln γ (mₑ/m)² E in a radiation length, with its pairs.
const HEAVY_RADIATION: f64 = 0.55;
/// A shower is followed until it has this share of its energy left.
const NEGLIGIBLE: f64 = 0.01;

/// Carries what a track has radiated along with it. That energy passes through two stages, so each
/// part is left with the profile of a = 2, and makes the light of the materials that it is left in.
#[derive(Clone, Copy)]
pub(super) struct Shower<'a, R: Real> {
    world: WorldView<'a, R>,
    media: Media<'a, R>,
    /// In GeV: all that was radiated, and what is in each stage.
    radiated: f64,
    stages: [f64; 2],
    /// The sum of the radiated momenta.
    heading: Vector3<R>,
    pub photons: f64,
}

impl<'a, R: Real> Shower<'a, R> {
    #[inline(always)]
    pub fn new(world: WorldView<'a, R>, media: Media<'a, R>) -> Self {
        let heading = Vector3::zeros();
        Self { world, media, radiated: 0.0, stages: [0.0; 2], heading, photons: 0.0 }
    }

    #[inline(always)]
    fn is_spent(&self) -> bool {
        !(self.stages[0] + self.stages[1] > NEGLIGIBLE * self.radiated)
    }

    /// A neutral track that takes the shower on from where its own has stopped.
    #[inline(always)]
    pub fn beyond(&self, track: &Track<R>, neutral: Particle<R>) -> Option<Track<R>> {
        if track.status() != Status::Stopped || self.is_spent() {
            return None;
        }
        let heading = unit(self.heading * norm_l1(self.heading).moderate_recip());
        Some(Track::new(neutral, track.position(), heading, R::ONE, track.time()))
    }

    /// Takes `stages` through `depth` radiation lengths.
    #[inline(always)]
    fn develop([first, second]: [f64; 2], depth: f64) -> [f64; 2] {
        let kept = Real::exp(-PROFILE_RATE * depth);
        [first * kept, (second + first * PROFILE_RATE * depth) * kept]
    }
}

impl<R: Real> Actor<R> for Shower<'_, R> {
    #[inline(always)]
    fn before_step(&mut self, track: &mut Track<R>) {
        if track.particle().charge == R::ZERO && self.radiated > 0.0 && self.is_spent() {
            track.stop(Status::Stopped);
        }
    }

    #[inline(always)]
    fn after_step(&mut self, track: &mut Track<R>, distance: R) {
        let (material, particle) = (self.world.material(track.volume()), track.particle());
        let medium = self.media.bulk.at(material);
        let depth = (medium.inverse_x0 * distance).to_f64();
        let mut radiated = (radiation(&medium, particle, track.qop()) * distance).to_f64();
        if !particle.is_electron() && particle.charge > R::ZERO {
            let (mass, momentum) = (particle.mass.to_f64(), track.momentum().to_f64());
            let ratio = (particle.charge * particle.charge).to_f64() * ELECTRON_MASS / mass;
            let log = Real::max(Real::ln(momentum / mass), 0.0);
            radiated = HEAVY_RADIATION * log * ratio * ratio * momentum * depth;
        }
        if !(radiated + self.radiated > 0.0) {
            return;
        }
        let before = self.stages[0] + self.stages[1] + radiated;
        let (old, new) =
            (Self::develop(self.stages, depth), Self::develop([radiated, 0.0], 0.5 * depth));
        self.stages = [old[0] + new[0], old[1] + new[1]];
        let left = before - self.stages[0] - self.stages[1];
        self.photons += left * self.media.yields.at(material).shower_photons;
        self.radiated += radiated;
        self.heading = add_scaled(self.heading, R::of(radiated), track.direction());
    }
}
