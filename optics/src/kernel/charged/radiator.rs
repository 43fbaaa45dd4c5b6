//! The actor that slows a track and turns its steps into gensteps.

use navray_core::algebra::Vector3;
use navray_core::units::NS;
use navray_core::{Random, Real, ViewMut};
use navray_geometry::material::Medium;
use navray_navigation::actor::BulkEffects;
use navray_navigation::interaction::{effects, stopping_power};
use navray_navigation::{Actor, Status, Track};
use navray_solids::tree::WorldView;

use super::counts::{MAX_MEAN, poisson, widened_poisson};
use super::media::{COMPONENTS, LightYield, Media};
use crate::kernel::photon::state::EV_NM;
use crate::kernel::source::genstep::{CerenkovLight, ChargedStep, Genstep, ScintillationLight};

/// A track at one end of a step.
#[derive(Clone, Copy)]
struct Moment<R: Real> {
    position: Vector3<R>,
    direction: Vector3<R>,
    qop: R,
    time: R,
    inverse_beta: f64,
    /// In GeV, and in `f64` because a step's loss is a small difference of two of these.
    kinetic: f64,
}

impl<R: Real> Moment<R> {
    #[inline(always)]
    fn of(track: &Track<R>) -> Self {
        let (particle, qop) = (track.particle(), track.qop());
        let momentum = particle.charge.to_f64() / qop.abs().to_f64();
        let mass_over_p = particle.mass.to_f64() / momentum;
        let inverse_beta = Real::sqrt(1.0 + mass_over_p * mass_over_p);
        Self {
            position: track.position(),
            direction: track.direction(),
            qop,
            time: track.time(),
            inverse_beta,
            kinetic: momentum / (inverse_beta + mass_over_p),
        }
    }
}

#[inline(always)]
fn narrow<R: Real>(vector: Vector3<R>) -> [f32; 3] {
    [vector.x.to_f64() as f32, vector.y.to_f64() as f32, vector.z.to_f64() as f32]
}

/// Gives a forward track in a tree of volumes the effects of their material, and writes a genstep
/// for each kind of light that a step makes. Its navigator is a [`ChordNavigator`](crate::charged::ChordNavigator).
pub struct Radiator<'a, R: Real> {
    world: WorldView<'a, R>,
    media: Media<'a, R>,
    bulk: Option<BulkEffects<R>>,
    random: Random,
    start: Moment<R>,
    pdg: i32,
    row: ViewMut<'a, Genstep>,
    gensteps: u32,
}

impl<'a, R: Real> Radiator<'a, R> {
    /// Without `bulk` the track loses no energy, and so does not scintillate. `random` draws the
    /// counts, and its item and `pdg` label the gensteps, which go to `row` until that is full.
    #[inline(always)]
    pub fn new(
        world: WorldView<'a, R>,
        media: Media<'a, R>,
        bulk: Option<BulkEffects<R>>,
        random: Random,
        pdg: i32,
        row: ViewMut<'a, Genstep>,
    ) -> Self {
        let (position, direction) = (Vector3::zeros(), Vector3::z());
        let start = Moment {
            position,
            direction,
            qop: R::ONE,
            time: R::ZERO,
            inverse_beta: 1.0,
            kinetic: 0.0,
        };
        Self { world, media, bulk, random, start, pdg, row, gensteps: 0 }
    }

    /// How many gensteps it has made, which is the capacity that its row needs.
    #[inline(always)]
    pub fn gensteps(&self) -> u32 {
        self.gensteps
    }

    #[inline(always)]
    fn write(&mut self, mut genstep: Genstep) {
        if genstep.photons > 0 {
            genstep.track = self.random.item() as u32;
            if self.gensteps < self.row.len() {
                self.row.set(self.gensteps, genstep);
            }
            self.gensteps += 1;
        }
    }

    /// Where the step began, and when in ns.
    #[inline(always)]
    fn origin(&self) -> ([f32; 3], f32) {
        (narrow(self.start.position), (self.start.time.to_f64() / NS) as f32)
    }

    /// The step of `distance` mm that has led to `track`, before it is deflected.
    #[inline(always)]
    fn step(&self, track: &Track<R>, distance: R) -> ChargedStep {
        // The difference of two positions would lose the direction of a short step.
        let displacement = (self.start.direction + track.direction()) * (R::HALF * distance);
        ChargedStep {
            displacement: narrow(displacement),
            length: distance.to_f64() as f32,
            pdg: self.pdg,
            charge: track.particle().charge.copysign(track.qop()).to_f64() as f32,
            weight: 1.0,
            speed: (NS / self.start.inverse_beta) as f32,
        }
    }

    #[inline(always)]
    fn cerenkov(
        &mut self,
        track: &mut Track<R>,
        light_yield: &LightYield,
        step: ChargedStep,
        end: &Moment<R>,
    ) {
        let (first, last) = (self.start.inverse_beta, end.inverse_beta);
        let inverse_beta = 2.0 * first * last / (first + last);
        let (cone, strength) =
            (self.media.cone(light_yield, inverse_beta), f64::from(step.charge * step.charge));
        if !(cone.photons_per_mm > 0.0) {
            return;
        }
        let ends = [
            self.media.cone(light_yield, first).photons_per_mm,
            self.media.cone(light_yield, last).photons_per_mm,
        ];
        // Simpson's rule.
        let per_mm = strength * (ends[0] + 4.0 * cone.photons_per_mm + ends[1]) / 6.0;
        let photons = poisson(bounded(per_mm * f64::from(step.length), track), &mut self.random);
        let widest_cos = inverse_beta / light_yield.indices[1];
        let light = CerenkovLight {
            inverse_beta: inverse_beta as f32,
            wavelengths: [(EV_NM / cone.energies[1]) as f32, (EV_NM / cone.energies[0]) as f32],
            widest_cos: widest_cos as f32,
            widest_sin_squared: ((1.0 - widest_cos) * (1.0 + widest_cos)) as f32,
            yields: [(strength * ends[0]) as f32, (strength * ends[1]) as f32],
            end_speed: (NS / last) as f32,
        };
        let (position, time) = self.origin();
        self.write(Genstep::cerenkov(photons, position, time, step, light));
    }

    /// The light of a loss of `loss` GeV. What an electron radiates is not left in the material.
    #[inline(always)]
    fn scintillate(
        &mut self,
        track: &mut Track<R>,
        light_yield: &LightYield,
        medium: &Medium<R>,
        step: ChargedStep,
        loss: f64,
    ) {
        if !(light_yield.photons[0] + light_yield.photons[1] + light_yield.photons[2] > 0.0
            && medium.xi_per_mm > R::ZERO)
        {
            return;
        }
        let (particle, qop) = (track.particle(), R::HALF * (self.start.qop + track.qop()));
        let ionisation = effects(medium, particle, qop, R::ONE).energy_loss.to_f64();
        let deposit = loss * ionisation / stopping_power(medium, particle, qop).to_f64();
        // Birks's law, with the mean stopping power.
        let visible = Real::max(deposit, 0.0) / (1.0 + light_yield.birks * ionisation);
        let (position, time) = self.origin();
        for k in 0..COMPONENTS {
            let mean = bounded(light_yield.photons[k] * visible, track);
            let photons = widened_poisson(mean, light_yield.resolution_scale, &mut self.random);
            let light = ScintillationLight::new(k as u32, light_yield.decay_times[k] as f32);
            self.write(Genstep::scintillation(photons, position, time, step, light));
        }
    }
}

/// A mean number of photons that a genstep cannot hold ends the track as failed.
#[inline(always)]
fn bounded<R: Real>(mean: f64, track: &mut Track<R>) -> f64 {
    if mean > MAX_MEAN {
        track.stop(Status::StepFailed);
    }
    Real::min(mean, MAX_MEAN)
}

impl<R: Real> Actor<R> for Radiator<'_, R> {
    #[inline(always)]
    fn before_step(&mut self, track: &mut Track<R>) {
        if !track.is_alive() || track.particle().charge == R::ZERO {
            return;
        }
        self.start = Moment::of(track);
        let Some(bulk) = &self.bulk else { return };
        let material = self.world.material(track.volume());
        let medium = self.media.bulk.at(material);
        bulk.prepare(track, Some(medium));
        if track.status() == Status::Stopped {
            let (light_yield, step) = (self.media.yields.at(material), self.step(track, R::ZERO));
            self.scintillate(track, &light_yield, &medium, step, self.start.kinetic);
        }
    }

    #[inline(always)]
    fn after_step(&mut self, track: &mut Track<R>, distance: R) {
        if !(distance > R::ZERO && track.is_alive()) || track.particle().charge == R::ZERO {
            return;
        }
        let material = self.world.material(track.volume());
        let (medium, light_yield) = (self.media.bulk.at(material), self.media.yields.at(material));
        let mut step = self.step(track, distance);
        if let Some(bulk) = &mut self.bulk {
            bulk.apply(track, Some(medium), distance);
        }
        let end = Moment::of(track);
        let left = if track.status() == Status::Stopped { 0.0 } else { end.kinetic };
        self.cerenkov(track, &light_yield, step, &end);
        step.speed = 0.5 * (step.speed + (NS / end.inverse_beta) as f32);
        self.scintillate(track, &light_yield, &medium, step, self.start.kinetic - left);
    }
}
