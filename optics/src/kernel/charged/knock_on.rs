//! Knock-on electrons, by the cross sections in the Particle Data Group's "Passage of particles
//! through matter": that of a heavy particle, Møller's and Bhabha's.

use navray_core::algebra::add_scaled;
use navray_core::units::ELECTRON_MASS;
use navray_core::{Random, Real};
use navray_navigation::{Actor, Particle, Track};
use navray_solids::tree::WorldView;

use super::counts::{MAX_MEAN, poisson};
use super::media::Media;
use super::radiator::Moment;
use crate::kernel::source::frame::Frame;

/// The most by which Møller's cross section exceeds Rutherford's, ξ / T².
const MOLLER_BOUND: f64 = 2.25;

/// Draws the electrons that each step of a track knocks on.
#[derive(Clone, Copy)]
pub(super) struct KnockOns<'a, R: Real> {
    world: WorldView<'a, R>,
    media: Media<'a, R>,
    random: Random,
    start: Moment<R>,
    /// The last step's length, and the least and the most energy of its electrons in GeV.
    distance: R,
    energies: [f64; 2],
    /// Collisions by Rutherford's cross section that are still to be kept or rejected.
    candidates: u32,
}

impl<'a, R: Real> KnockOns<'a, R> {
    #[inline(always)]
    pub fn new(world: WorldView<'a, R>, media: Media<'a, R>, random: Random) -> Self {
        let start = Moment::at_rest();
        Self { world, media, random, start, distance: R::ZERO, energies: [1.0; 2], candidates: 0 }
    }

    /// The next electron of the step that `track` has just taken.
    #[inline(always)]
    pub fn next(&mut self, track: &Track<R>, electron: Particle<R>) -> Option<Track<R>> {
        while self.candidates > 0 {
            self.candidates -= 1;
            let [share, height, place, turns] = self.random.uniform_four::<f64>();
            let [least, most] = self.energies;
            let kinetic = least * most / (most - share * (most - least));
            if height < self.acceptance(track, kinetic) {
                return Some(self.electron(track, electron, kinetic, [R::of(place), R::of(turns)]));
            }
        }
        None
    }

    /// The cross section over the one that the candidates were drawn by.
    #[inline(always)]
    fn acceptance(&self, track: &Track<R>, kinetic: f64) -> f64 {
        let beta_squared = 1.0 / (self.start.inverse_beta * self.start.inverse_beta);
        if !track.particle().is_electron() {
            return 1.0 - beta_squared * kinetic / self.energies[1];
        }
        let (x, gamma) = (kinetic / self.start.kinetic, 1.0 + self.start.kinetic / ELECTRON_MASS);
        if track.qop() < R::ZERO {
            let (g, rest) = ((2.0 * gamma - 1.0) / (gamma * gamma), 1.0 - x);
            let exchange = 1.0 - g + (1.0 - g * rest) / (rest * rest);
            return (1.0 - g * x + x * x * exchange) / MOLLER_BOUND;
        }
        let y = 1.0 / (1.0 + gamma);
        let z = 1.0 - 2.0 * y;
        let (b1, b2, b4) = (2.0 - y * y, z * (3.0 + y * y), z * z * z);
        1.0 - beta_squared * x * (b1 - x * (b2 - x * (b4 + z * z - x * b4)))
    }

    /// One from a free electron at rest, at a `place` along the step.
    #[inline(always)]
    fn electron(
        &self,
        track: &Track<R>,
        electron: Particle<R>,
        kinetic: f64,
        [place, turns]: [R; 2],
    ) -> Track<R> {
        let (start, mass) = (&self.start, track.particle().mass.to_f64());
        let momentum = Real::sqrt(kinetic * (kinetic + 2.0 * ELECTRON_MASS));
        let energy = start.kinetic + mass;
        let cos = kinetic * (energy + ELECTRON_MASS) * start.inverse_beta / (momentum * energy);
        let direction = Frame::along(start.direction).tilted(R::of(Real::min(cos, 1.0)), turns);
        let position = add_scaled(start.position, place, track.position() - start.position);
        let time = start.time + place * self.distance * R::of(start.inverse_beta);
        Track::new(electron, position, direction, R::of(-1.0 / momentum), time)
    }
}

impl<R: Real> Actor<R> for KnockOns<'_, R> {
    #[inline(always)]
    fn before_step(&mut self, track: &mut Track<R>) {
        self.start = Moment::of(track);
    }

    #[inline(always)]
    fn after_step(&mut self, track: &mut Track<R>, distance: R) {
        let (particle, start) = (track.particle(), &self.start);
        if !(distance > R::ZERO && particle.charge > R::ZERO) {
            return;
        }
        let (mass, charge) = (particle.mass.to_f64(), particle.charge.to_f64());
        let (most, bound) = match (particle.is_electron(), track.qop() < R::ZERO) {
            (true, true) => (0.5 * start.kinetic, MOLLER_BOUND),
            (true, false) => (start.kinetic, 1.0),
            (false, _) => {
                let s =
                    mass * mass + ELECTRON_MASS * (ELECTRON_MASS + 2.0 * (start.kinetic + mass));
                (2.0 * ELECTRON_MASS * start.kinetic * (start.kinetic + 2.0 * mass) / s, 1.0)
            }
        };
        let material = self.world.material(track.volume());
        let least = self.media.yields.at(material).electron_cut;
        if most > least {
            let strength = charge * start.inverse_beta;
            let xi = (self.media.bulk.at(material).xi_per_mm * distance).to_f64();
            let mean = bound * xi * strength * strength * (1.0 / least - 1.0 / most);
            self.candidates = poisson(Real::min(mean, MAX_MEAN), &mut self.random);
            (self.distance, self.energies) = (distance, [least, most]);
        }
    }
}
